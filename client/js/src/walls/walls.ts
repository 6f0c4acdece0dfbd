import { entry, gap, offset, passesRightOf, type Edge } from "./edge.js";
import { edgesOf, faultOf, maxCoordinate, maxPoints, type Shape } from "./shape.js";
import { Tree, type Bounded, type Probe } from "./tree.js";
import { add, dot, finite, length, scale, sub, unit, zero, type Vec } from "./vec.js";

/** The radius of a ray. With it, nothing slips between two walls that share a corner. */
const thinnest = 1 / (1 << 20);
/** How many walls one move may slide along, and one body be pushed out of. */
const maxTurns = 8;

const usable = (radius: number): number => (radius > thinnest ? Math.min(radius, maxCoordinate) : thinnest);
/** How deep a path may cut a wall and not be stopped, so that a body passes the seams of a flat wall. */
const graze = (radius: number): number => radius / 1024;

/** Where a path meets a wall. */
export interface Hit {
  /** The circle's centre, on the near side of the wall. */
  readonly at: Vec;
  /** Of length 1, out of the wall. */
  readonly normal: Vec;
  readonly distance: number;
  /** Its index in `shapes`. */
  readonly shape: number;
}

interface Side extends Edge, Bounded {
  readonly shape: number;
  readonly radius: number;
  /** Breaks ties, so that the side chosen does not depend on the order of a search. */
  readonly order: number;
}

interface Outline extends Bounded {
  readonly shape: number;
  readonly solid: boolean;
  readonly sides: Tree<Side>;
}

/** A set of shapes that never changes. Every result has the same bits as that of Go's walls.Map. */
export class Walls {
  /** Copies of the shapes in the order given, as for drawing. */
  readonly shapes: readonly Shape[];
  private readonly tree: Tree<Outline>;

  /** The shapes may touch and overlap. It throws a RangeError for one that is not valid. */
  constructor(shapes: readonly Shape[]) {
    if (shapes.reduce((sum, s) => sum + s.points.length, 0) > maxPoints) {
      throw new RangeError(`walls: the shapes have more than ${maxPoints} points`);
    }
    this.shapes = shapes.map((s) => ({ ...s, points: s.points.map(({ x, y }) => ({ x, y })) }));
    let order = 0;
    const outlines = this.shapes.map((s, shape): Outline => {
      const fault = faultOf(s);
      if (fault) throw new RangeError(`walls: shape ${shape}: ${fault}`);
      const { radius, solid } = s;
      const sides = new Tree<Side>(
        edgesOf(s).map(({ a, b }) => {
          const low = { x: Math.min(a.x, b.x) - radius, y: Math.min(a.y, b.y) - radius };
          const high = { x: Math.max(a.x, b.x) + radius, y: Math.max(a.y, b.y) + radius };
          return { a, b, low, high, shape, radius, order: order++ };
        }),
      );
      return { low: sides.low, high: sides.high, shape, solid, sides };
    });
    this.tree = new Tree(outlines);
  }

  /** Whether a circle is clear of every wall. It may touch one, as `slide` leaves it. */
  fits(at: Vec, radius: number): boolean {
    radius = usable(radius);
    return finite(at) && this.enclosing(at) < 0 && length(this.overlap(at, radius)) <= 2 * graze(radius);
  }

  /**
   * The first wall that a circle meets on a straight move. A radius of zero makes it a ray.
   * A path that starts inside a solid shape hits it at once. One that is not finite hits nothing.
   */
  cast(from: Vec, by: Vec, radius = 0): Hit | undefined {
    if (!finite(from) || !finite(by)) return undefined;
    const shape = this.enclosing(from);
    if (shape >= 0) return { at: { x: from.x, y: from.y }, normal: unit(sub(zero, by)), distance: 0, shape };
    return this.sweep(from, by, usable(radius));
  }

  /** Whether no wall lies between two points. */
  sees(from: Vec, to: Vec): boolean {
    return finite(from) && finite(to) && !this.cast(from, sub(to, from));
  }

  /**
   * Where a circle ends that tries a move and slides along what it meets. However long the move, it passes
   * through no wall. A move that is not finite counts as none. A circle that overlaps a wall is first pushed
   * out. One whose centre has been put inside a solid shape moves freely, so that it can leave.
   */
  slide(from: Vec, by: Vec, radius: number): Vec {
    if (!finite(by)) by = zero;
    if (!finite(from) || this.enclosing(from) >= 0) return add(from, by);
    radius = usable(radius);
    for (let turn = 0; turn < maxTurns; turn++) {
      const out = this.overlap(from, radius);
      if (length(out) <= graze(radius) / 2) break;
      from = this.follow(from, out, radius);
    }
    return this.follow(from, by, radius);
  }

  private follow(at: Vec, wish: Vec, radius: number): Vec {
    let [move, lastNormal] = [wish, zero];
    for (let turn = 0; turn < maxTurns; turn++) {
      const hit = this.sweep(at, move, radius);
      if (!hit) return add(at, move);
      at = hit.at;
      wish = scale(wish, 1 - hit.distance / length(move));
      move = sub(wish, scale(hit.normal, Math.min(dot(wish, hit.normal), 0)));
      if (dot(move, lastNormal) < 0) break; // in a corner
      lastNormal = hit.normal;
    }
    return at;
  }

  /** Finds the first side that a circle would cut deeper than a graze, and deeper than it already does. */
  private sweep(from: Vec, by: Vec, radius: number): Hit | undefined {
    const probe: Probe = { from, direction: unit(by), length: length(by), radius };
    if (probe.length === 0) return undefined;
    const path = { a: from, b: add(from, by) };
    let best: { side: Side; away: number } | undefined;
    this.search(probe, (side) => {
      const reach = radius + side.radius;
      const away = length(offset(side, from));
      const distance = away > reach ? entry(side, from, probe.direction, reach) : 0;
      if (!(distance <= probe.length)) return;
      if (best && distance === probe.length && (away - best.away || side.order - best.side.order) > 0) return;
      if (gap(side, path) < Math.min(reach - graze(radius), away * (1 - thinnest))) {
        best = { side, away };
        probe.length = distance;
      }
    });
    if (!best) return undefined;
    const at = add(from, scale(probe.direction, probe.length));
    return { at, normal: unit(offset(best.side, at)), distance: probe.length, shape: best.side.shape };
  }

  /** The move that takes a circle out of the side that it is deepest in. */
  private overlap(at: Vec, radius: number): Vec {
    let deepest = { depth: 0, order: -1, out: zero };
    this.search({ from: at, direction: zero, length: 0, radius }, (side) => {
      const away = offset(side, at);
      const depth = radius + side.radius - length(away);
      if ((depth - deepest.depth || deepest.order - side.order) > 0) {
        deepest = { depth, order: side.order, out: scale(length(away) === 0 ? { x: 1, y: 0 } : unit(away), depth) };
      }
    });
    return deepest.out;
  }

  /** The first solid shape that a point is inside, or -1. */
  private enclosing(at: Vec): number {
    let first = -1;
    this.tree.search({ from: at, direction: zero, length: 0, radius: 0 }, ({ shape, solid, sides }) => {
      if (!solid || (first >= 0 && first < shape)) return;
      let crossings = 0;
      sides.search({ from: at, direction: { x: 1, y: 0 }, length: Infinity, radius: 0 }, (side) => {
        if (passesRightOf(side, at)) crossings++;
      });
      if (crossings % 2 === 1) first = shape;
    });
    return first;
  }

  private search(probe: Probe, visit: (side: Side) => void): void {
    this.tree.search(probe, ({ sides }) => sides.search(probe, visit));
  }
}
