import { add, cross, dot, length, scale, sub, unit, type Vec } from "./vec.js";

/** A segment, which may have no length. */
export interface Edge {
  readonly a: Vec;
  readonly b: Vec;
}

/** The way from the edge's nearest point to p. */
export function offset(e: Edge, p: Vec): Vec {
  const along = sub(e.b, e.a);
  const from = sub(p, e.a);
  const ahead = dot(from, along);
  const whole = dot(along, along);
  if (ahead <= 0) return from;
  if (ahead >= whole) return sub(p, e.b);
  return scale({ x: 0 - along.y, y: along.x }, cross(along, from) / whole);
}

/** Whether the ends of f lie on opposite sides of e's line. */
function parts(e: Edge, f: Edge): boolean {
  const along = sub(e.b, e.a);
  return cross(along, sub(f.a, e.a)) < 0 !== cross(along, sub(f.b, e.a)) < 0;
}

/** The least distance between two edges. */
export function gap(e: Edge, f: Edge): number {
  if (parts(e, f) && parts(f, e)) return 0;
  return Math.min(length(offset(e, f.a)), length(offset(e, f.b)), length(offset(f, e.a)), length(offset(f, e.b)));
}

/** How far a point that is further than reach from the edge goes in a unit direction before it is within reach. */
export function entry(e: Edge, from: Vec, direction: Vec, reach: number): number {
  const first = Math.min(discEntry(sub(e.a, from), direction, reach), discEntry(sub(e.b, from), direction, reach));
  const along = unit(sub(e.b, e.a));
  const start = sub(from, e.a);
  const height = cross(along, start);
  const closing = height < 0 ? -cross(direction, along) : cross(direction, along);
  if (closing > 0) {
    const distance = Math.max(Math.abs(height) - reach, 0) / closing;
    const at = dot(add(start, scale(direction, distance)), along);
    if (at >= 0 && at <= length(sub(e.b, e.a))) return Math.min(first, distance);
  }
  return first;
}

function discEntry(centre: Vec, direction: Vec, radius: number): number {
  const ahead = dot(centre, direction);
  const aside = Math.abs(cross(centre, direction));
  return ahead <= 0 || aside > radius ? Infinity : Math.max(ahead - Math.sqrt((radius - aside) * (radius + aside)), 0);
}

/** Whether the edge crosses the level of p, at a greater x. */
export function passesRightOf(e: Edge, p: Vec): boolean {
  return e.a.y > p.y !== e.b.y > p.y && cross(sub(e.b, e.a), sub(p, e.a)) > 0 === e.b.y > e.a.y;
}
