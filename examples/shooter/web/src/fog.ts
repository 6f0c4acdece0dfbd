import { add, direction, length, scale, sub, unit, type Vec, type Walls } from "@tactus/client/walls";

const rim = Array.from({ length: 40 }, (_, i) => direction(i * 9));

/** Returns the outline of what can be seen from a place. The fog is only paint: the server sends no enemy that is under it. */
export function lightFrom(walls: Walls, eye: Vec, sight: number): Path2D {
  const angles: number[] = [];
  for (const { points, radius } of walls.shapes) {
    for (const corner of points) {
      const way = sub(corner, eye);
      if (length(way) > sight + radius) continue;
      const [angle, half] = [Math.atan2(way.y, way.x), Math.asin(Math.min(radius / length(way), 1)) || 0];
      angles.push(angle - half - 0.001, angle + half + 0.001);
      if (radius > 0) angles.push(angle - half + 0.001, angle + half - 0.001);
    }
  }
  const ways = [...rim, ...angles.map((angle) => ({ x: Math.cos(angle), y: Math.sin(angle) }))];
  const path = new Path2D();
  for (const way of ways.sort((a, b) => Math.atan2(a.y, a.x) - Math.atan2(b.y, b.x))) {
    const by = scale(unit(way), sight);
    const { x, y } = walls.cast(eye, by)?.at ?? add(eye, by);
    path.lineTo(x, y);
  }
  return path;
}
