import type { Body } from "../gen/demo/v1/world_pb.js";
import { pick, type Pen } from "./pen.js";

const fringe = new Path2D("M-12.5-17A12.5 13 0 1 1 12.5-17Q7-24 2-24Q-6-20-12.5-17Z");

/** Draws someone in town, who looks the same to everyone, by name. A ring marks the player and its party. */
export function drawPerson(pen: Pen, body: Body, ring: string | undefined): void {
  const seeds = Array.from(body.name, (letter) => letter.codePointAt(0) ?? 0);
  const skin = pick(["#ffdcb8", "#f0bf94", "#cf9668", "#9c6a48"], 1, ...seeds);
  const hair = pick(["#4a3226", "#23202b", "#b5622e", "#e6c060", "#d9d9e3"], 2, ...seeds);
  const tunic = body.townsfolk ? "#9a7b57" : pick(["#e4572e", "#3d7fd9", "#8e5bd1", "#e2559b", "#16a394", "#eda525", "#44506e"], 3, ...seeds);
  const [facingX, facingY] = [Math.cos(body.aim), Math.sin(body.aim)];
  // The stride follows the position, so feet move only while their owner does.
  const stride = 2.5 * Math.sin(body.x / 13 + body.y / 7);

  pen.at(body, () => {
    if (body.away) pen.context.globalAlpha = 0.45;
    pen.oval(0, 13, ring ? 20 : 15, ring ? 9 : 6, "#1d3a2438", ring, 3);
    for (const side of [-1, 1]) {
      pen.oval(5 * side, 12 + side * stride, 4.5, 4, "#43322a");
      pen.circle(12 * side, 2 - side * stride, 3.5, skin);
    }
    pen.box(-10.5, -9, 21, 20, tunic, [8, 8, 4, 4]);
    if (body.townsfolk) pen.box(-6, -2, 12, 13, "#f5ecd8", 3);
    else pen.box(-10.5, 3, 21, 3, "#0004");

    const backTurned = facingY < -0.8;
    pen.circle(0, -17, 12, backTurned ? hair : skin);
    pen.shape(fringe, hair);
    if (!backTurned) for (const side of [-4, 4]) pen.oval(side + 3.5 * facingX, -14.5, 1.5, 2.2, "#2b2230");
    if (!body.townsfolk) return;
    pen.oval(0, -24, 17, 5.5, "#e8c877");
    pen.box(-8, -34, 16, 11, "#d9b25a", [7, 7, 2, 2]);
  });
}
