import type { Edge } from "./edge.js";
import type { Vec } from "./vec.js";

export const maxPoints = 1 << 20;
export const maxCoordinate = 1 << 24;

/** A wall: all that lies within radius of a chain of points. */
export interface Shape {
  readonly points: readonly Vec[];
  /** Joins the last point to the first, and fills what they enclose. It need not be convex. */
  readonly solid: boolean;
  readonly radius: number;
}

/** A solid shape with three or more corners, in either order. */
export const polygon = (corners: readonly Vec[]): Shape => ({ points: corners, solid: true, radius: 0 });

/** A wall of no thickness through the points. To fence an area in, end with the first point. */
export const line = (points: readonly Vec[]): Shape => ({ points, solid: false, radius: 0 });

/** A disc. */
export const circle = (x: number, y: number, radius: number): Shape => ({ points: [{ x, y }], solid: false, radius });

/** A solid rectangle whose least corner is x, y. */
export function box(x: number, y: number, width: number, height: number): Shape {
  return polygon([{ x, y }, { x: x + width, y }, { x: x + width, y: y + height }, { x, y: y + height }]);
}

/** Says why a shape cannot be a wall. */
export function faultOf({ points, solid, radius }: Shape): string | undefined {
  if (points.length === 0) return "it has no points";
  if (solid && points.length < 3) return `it is solid, which takes 3 points, and has ${points.length}`;
  if (!(radius >= 0 && radius <= maxCoordinate)) return `its radius is ${radius}, and must be from 0 to ${maxCoordinate}`;
  const far = points.find((p) => !(Math.abs(p.x) <= maxCoordinate && Math.abs(p.y) <= maxCoordinate));
  return far && `it has a point at (${far.x}, ${far.y}), and coordinates must be within ${maxCoordinate} of zero`;
}

export function edgesOf({ points, solid }: Shape): Edge[] {
  const edges = points.map((a, i) => ({ a, b: points[(i + 1) % points.length] ?? a }));
  return solid || edges.length === 1 ? edges : edges.slice(0, -1);
}
