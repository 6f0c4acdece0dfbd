import { box, line, polygon, type Shape } from "../shape.js";
import { add, direction, dot, length, same, scale, type Vec } from "../vec.js";
import type { Fields } from "./fields.js";

/** Where the two unit vectors and the origin go. */
export class Transform {
  constructor(
    readonly x: Vec,
    readonly y: Vec,
    readonly origin: Vec = { x: 0, y: 0 },
  ) {}

  vector(v: Vec): Vec {
    return add(scale(this.x, v.x), scale(this.y, v.y));
  }

  point(p: Vec): Vec {
    return add(this.vector(p), this.origin);
  }

  moved(by: Vec): Transform {
    return new Transform(this.x, this.y, add(this.origin, by));
  }

  /** The transform that does inner first, and then this. */
  of(inner: Transform): Transform {
    return new Transform(this.vector(inner.x), this.vector(inner.y), this.point(inner.origin));
  }

  shape(s: Shape): Shape {
    return { ...s, points: s.points.map((p) => this.point(p)) };
  }

  /** What an ellipse covers on its way from a to b, along an axis. Unless it becomes a circle, a whole turn has 32 sides. */
  rounded(a: Vec, b: Vec, radii: Vec): Shape {
    const [x, y] = [scale(this.x, radii.x), scale(this.y, radii.y)];
    const radius = length(x);
    if (Math.abs(radius - length(y)) <= radius / 1e9 && Math.abs(dot(x, y)) <= dot(x, x) / 1e9) {
      return this.shape({ points: same(a, b) ? [a] : [a, b], solid: false, radius });
    }
    const half = (centre: Vec, angle: number): Vec[] =>
      Array.from({ length: same(a, b) ? 16 : 17 }, (_, i) => {
        const d = direction(angle + i * 11.25);
        return add(centre, { x: d.x * radii.x, y: d.y * radii.y });
      });
    const start = b.y > a.y ? 0 : -90;
    return this.shape(polygon([...half(b, start), ...half(a, start + 180)]));
  }
}

/** Turns an object about its origin, and puts that in its place. */
export function placement(object: Fields): Transform {
  const x = direction(object.number("rotation"));
  return new Transform(x, { x: 0 - x.y, y: x.x }, object.vec("x", "y"));
}

/** Says why an object makes no wall, or returns "". */
export function unusable(object: Fields): string {
  if (object.has("text")) return "text is no wall";
  if (object.flag("point")) return "a point is no wall";
  if (object.has("polygon") || object.has("polyline")) {
    return object.list("polygon").length < 2 && object.list("polyline").length < 2 ? "it has fewer than 2 points" : "";
  }
  return object.number("width") === 0 && object.number("height") === 0 ? "it has no size" : "";
}

export function shapeOf(object: Fields, place: Transform): Shape {
  const points = (name: string): Vec[] => object.list(name).map((p) => p.vec("x", "y"));
  const [corners, chain, size] = [points("polygon"), points("polyline"), object.vec("width", "height")];
  const middle = scale(size, 0.5);
  if (corners.length > 1) return place.shape({ points: corners, solid: corners.length > 2, radius: 0 });
  if (chain.length > 1) return place.shape(line(chain));
  if (object.flag("ellipse")) return place.rounded(middle, middle, middle);
  if (object.flag("capsule")) {
    const r = Math.min(middle.x, middle.y);
    return place.rounded({ x: r, y: r }, { x: size.x - r, y: size.y - r }, { x: r, y: r });
  }
  return place.shape(box(0, 0, size.x, size.y));
}
