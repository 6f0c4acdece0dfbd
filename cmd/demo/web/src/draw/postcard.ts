import { create } from "@bufbuild/protobuf";
import { LayoutSchema, Look } from "../gen/demo/v1/world_pb.js";
import { emptyScene, viewRadius } from "../scene.js";
import type { Painter } from "./painter.js";

/** Draws a made-up town, to go behind the name form. */
export function paintPostcard(painter: Painter): void {
  const quarter = [
    { x: 450, y: 210, radius: 78, look: Look.HOUSE },
    { x: 200, y: 440, radius: 78, look: Look.HOUSE },
    { x: 270, y: 250, radius: 30, look: Look.TREE },
    { x: 570, y: 120, radius: 34, look: Look.TREE },
  ];
  const pillars = [-1, 1].flatMap((across) => [-1, 1].flatMap((down) => quarter.map((p) => ({ ...p, x: 1000 + across * p.x, y: 1000 + down * p.y }))));
  const layout = create(LayoutSchema, { size: 2000, pillars });
  painter.paint({ ...emptyScene, inTown: true }, layout, { x: 1000, y: 1000 }, Math.hypot(innerWidth, innerHeight) / (2 * viewRadius));
}
