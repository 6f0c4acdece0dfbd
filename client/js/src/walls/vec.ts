/** A point or a displacement. An entity with fields x and y is one. */
export interface Vec {
  readonly x: number;
  readonly y: number;
}

export const zero: Vec = { x: 0, y: 0 };

export const add = (v: Vec, w: Vec): Vec => ({ x: v.x + w.x, y: v.y + w.y });
export const sub = (v: Vec, w: Vec): Vec => ({ x: v.x - w.x, y: v.y - w.y });
export const scale = (v: Vec, k: number): Vec => ({ x: v.x * k, y: v.y * k });
export const dot = (v: Vec, w: Vec): number => v.x * w.x + v.y * w.y;
/** Positive if w is turned from v as the y axis is from the x axis. */
export const cross = (v: Vec, w: Vec): number => v.x * w.y - v.y * w.x;
/** Use it in a step in place of Math.hypot, which differs between runtimes. */
export const length = (v: Vec): number => Math.sqrt(dot(v, v));
export const finite = (v: Vec): boolean => Number.isFinite(dot(v, v));
export const same = (v: Vec, w: Vec): boolean => v.x === w.x && v.y === w.y;

/** Returns v with a length of 1, or zero if its length is zero or not finite. */
export function unit(v: Vec): Vec {
  const size = length(v);
  return size > 0 && size < Infinity ? { x: v.x / size, y: v.y / size } : zero;
}

/**
 * Returns the unit vector at an angle in degrees, from the x axis towards the y axis, or zero for an angle
 * that is not finite. Use it in a step in place of sine and cosine, which differ between runtimes.
 */
export function direction(degrees: number): Vec {
  if (!Number.isFinite(degrees)) return zero;
  degrees %= 360;
  const quarters = Math.floor(degrees / 90 + 0.5);
  const x = (degrees - quarters * 90) * (Math.PI / 180);
  const square = x * x;
  let [sin, cos] = [1, 1];
  for (let n = 16; n > 0; n -= 2) {
    sin = 1 - (sin * square) / (n * (n + 1));
    cos = 1 - (cos * square) / (n * (n - 1));
  }
  let v = { x: cos, y: sin * x };
  for (let turns = quarters & 3; turns > 0; turns--) v = { x: 0 - v.y, y: v.x };
  return v;
}
