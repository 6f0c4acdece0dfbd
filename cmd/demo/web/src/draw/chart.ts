import type { Layout } from "../gen/demo/v1/world_pb.js";
import { colors, type Point, type Scene } from "../scene.js";
import { drawArenaGround } from "./arena.js";
import { Pen } from "./pen.js";
import { drawScenery } from "./scenery.js";
import { drawTownGround } from "./town-ground.js";

/** The side of the chart, in the units that its marks are measured in. */
const side = 320;

/** A whole map on a small square canvas, with marks for what matters. */
export class Chart {
  readonly #pen: Pen;
  readonly #backdrop = new Pen();
  #drawn = "";

  constructor(canvas: HTMLCanvasElement) {
    this.#pen = new Pen(canvas);
  }

  paint(scene: Scene, layout: Layout, friends: (Point & { name: string })[]): void {
    const pen = this.#pen;
    pen.fitScreen();
    const pixels = pen.canvas.width;
    if (pixels === 0) return;
    pen.context.resetTransform();
    pen.context.drawImage(this.#backdropOf(layout, scene.inTown, pixels), 0, 0);
    pen.context.scale(pixels / side, pixels / side);

    const scale = side / layout.size;
    const mark = ({ x, y }: Point, radius: number, color: string) => pen.circle(x * scale, y * scale, radius, color, "#141b2b", 1.2);
    for (const coin of scene.coins) mark(coin, 3, colors.gold);
    for (const beacon of scene.beacons) mark(beacon, 8, beacon.progress < 1 ? colors.beacon : "#5b6d9c");
    for (const body of scene.bodies.values()) if (body.health > 0) mark(body, 2.5, body.drone ? colors.drone : "#fff");
    for (const friend of friends) {
      mark(friend, 4.5, colors.party);
      pen.text(friend.name, friend.x * scale, Math.max(friend.y * scale - 8, 10), colors.party, 11);
    }
    if (scene.me) mark(scene.me, 5.5, colors.me);
  }

  #backdropOf(layout: Layout, inTown: boolean, pixels: number): HTMLCanvasElement {
    const pen = this.#backdrop;
    const key = `${layout.name} ${pixels}`;
    if (key === this.#drawn) return pen.canvas;
    this.#drawn = key;
    pen.canvas.width = pen.canvas.height = pixels;
    pen.context.scale(pixels / layout.size, pixels / layout.size);
    (inTown ? drawTownGround : drawArenaGround)(pen, layout, { left: 0, top: 0, right: layout.size, bottom: layout.size });
    if (inTown) for (const pillar of layout.pillars) drawScenery(pen, pillar, 0);
    return pen.canvas;
  }
}
