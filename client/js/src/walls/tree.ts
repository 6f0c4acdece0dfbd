import type { Vec } from "./vec.js";

const leafSize = 4;
/** The depth from which a tree halves its items, however they lie. */
const maxUneven = 48;
/** Covers rounding, so that no result depends on how a tree is built. */
const margin = 1 / 1024;

export interface Bounded {
  readonly low: Vec;
  readonly high: Vec;
}

/** The area that a search covers: a circle on a straight path. A search may shorten it. */
export interface Probe {
  readonly from: Vec;
  readonly direction: Vec;
  readonly radius: number;
  length: number;
}

function touches(p: Probe, { low, high }: Bounded): boolean {
  const r = p.radius + margin;
  const [left, right] = [low.x - r - p.from.x, high.x + r - p.from.x];
  const [top, bottom] = [low.y - r - p.from.y, high.y + r - p.from.y];
  const enter = Math.max(0, entering(left, right, p.direction.x), entering(top, bottom, p.direction.y));
  return enter <= Math.min(p.length, -entering(left, right, -p.direction.x), -entering(top, bottom, -p.direction.y));
}

/** When a coordinate that starts at zero comes to be from low to high. */
function entering(low: number, high: number, rate: number): number {
  if (rate !== 0) return (rate > 0 ? low : high) / rate;
  return low <= 0 && high >= 0 ? -Infinity : Infinity;
}

/** A hierarchy of bounds. Unlike a grid, it suits long walls and small ones in one map. */
export class Tree<T extends Bounded> implements Bounded {
  readonly low = { x: Infinity, y: Infinity };
  readonly high = { x: -Infinity, y: -Infinity };
  private readonly items: readonly T[] = [];
  private readonly halves: readonly [Tree<T>, Tree<T>] | undefined;
  private readonly axis: "x" | "y" = "x";

  constructor(items: readonly T[], depth = 0) {
    for (const { low, high } of items) {
      this.low = { x: Math.min(this.low.x, low.x), y: Math.min(this.low.y, low.y) };
      this.high = { x: Math.max(this.high.x, high.x), y: Math.max(this.high.y, high.y) };
    }
    if (items.length <= leafSize) {
      this.items = items;
      return;
    }
    const [across, down] = [spread(items, "x"), spread(items, "y")];
    const { axis, middle } = down.size > across.size ? down : across;
    let lower = items.filter((item) => centre(item, axis) < middle);
    let upper = items.filter((item) => centre(item, axis) >= middle);
    if (lower.length === 0 || upper.length === 0 || depth >= maxUneven) {
      [lower, upper] = [items.slice(0, items.length >> 1), items.slice(items.length >> 1)];
    }
    this.axis = axis;
    this.halves = [new Tree(lower, depth + 1), new Tree(upper, depth + 1)];
  }

  /** Visits the items that the probe touches, the nearer ones mostly first. */
  search(probe: Probe, visit: (item: T) => void): void {
    if (!touches(probe, this)) return;
    for (const item of this.items) if (touches(probe, item)) visit(item);
    const backwards = probe.direction[this.axis] < 0;
    this.halves?.[backwards ? 1 : 0].search(probe, visit);
    this.halves?.[backwards ? 0 : 1].search(probe, visit);
  }
}

const centre = (item: Bounded, axis: "x" | "y"): number => (item.low[axis] + item.high[axis]) / 2;

function spread(items: readonly Bounded[], axis: "x" | "y"): { axis: "x" | "y"; size: number; middle: number } {
  let [least, most] = [Infinity, -Infinity];
  for (const item of items) {
    least = Math.min(least, centre(item, axis));
    most = Math.max(most, centre(item, axis));
  }
  return { axis, size: most - least, middle: (least + most) / 2 };
}
