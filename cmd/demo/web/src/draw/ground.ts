import type { Layout } from "../gen/demo/v1/world_pb.js";
import { drawArenaGround } from "./arena.js";
import type { Camera } from "./camera.js";
import { Pen } from "./pen.js";
import { drawTownGround } from "./town-ground.js";

const tilePixels = 256;

/** The ground never changes, so it is drawn once, in tiles, which each frame only copies. It keeps those in view. */
export class Ground {
  #tiles = new Map<string, HTMLCanvasElement>();

  paint({ context, canvas }: Pen, { zoom, origin }: Camera, layout: Layout, inTown: boolean): void {
    const shown = new Map<string, HTMLCanvasElement>();
    const first = (offset: number) => Math.floor(-offset / tilePixels) * tilePixels;
    context.resetTransform();
    for (let y = first(origin.y); y + origin.y < canvas.height; y += tilePixels) {
      for (let x = first(origin.x); x + origin.x < canvas.width; x += tilePixels) {
        const key = `${layout.name} ${zoom} ${x} ${y}`;
        const tile = this.#tiles.get(key) ?? drawTile(layout, inTown, zoom, x, y);
        shown.set(key, tile);
        context.drawImage(tile, x + origin.x, y + origin.y);
      }
    }
    this.#tiles = shown;
  }
}

function drawTile(layout: Layout, inTown: boolean, zoom: number, x: number, y: number): HTMLCanvasElement {
  const pen = new Pen();
  pen.canvas.width = pen.canvas.height = tilePixels;
  pen.context.setTransform(zoom, 0, 0, zoom, -x, -y);
  const area = { left: x / zoom, top: y / zoom, right: (x + tilePixels) / zoom, bottom: (y + tilePixels) / zoom };
  (inTown ? drawTownGround : drawArenaGround)(pen, layout, area);
  return pen.canvas;
}
