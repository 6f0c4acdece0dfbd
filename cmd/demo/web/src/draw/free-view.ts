import type { Point } from "../scene.js";

/** How fast the keys move the view, in CSS pixels a second. */
const speed = 700;

/** Where a watcher looks. Dragging and the movement keys move it, and the wheel, + and - zoom. */
export class FreeView {
  /** Both are parts of the map's side, and start by showing all of it. */
  #centre = { x: 0.5, y: 0.5 };
  #span = 1.04;
  #movedAt = performance.now();

  constructor(canvas: HTMLCanvasElement) {
    canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => buttons && this.#pan(-movementX, -movementY));
    canvas.addEventListener("wheel", ({ deltaY }) => this.#zoom(Math.sign(deltaY)), { passive: true });
    addEventListener("keydown", ({ key }) => this.#zoom({ "+": -1, "=": -1, "-": 1 }[key] ?? 0));
  }

  /** Moves on by a frame, and returns the centre and the CSS pixels to a unit. */
  advance({ dx, dy }: { dx: number; dy: number }, size: number): [centre: Point, scale: number] {
    const now = performance.now();
    const stride = (speed * Math.min(now - this.#movedAt, 100)) / 1000;
    this.#movedAt = now;
    this.#pan(dx * stride, dy * stride);
    return [{ x: this.#centre.x * size, y: this.#centre.y * size }, this.#sidePixels() / size];
  }

  #sidePixels(): number {
    return Math.min(innerWidth, innerHeight) / this.#span;
  }

  #pan(across: number, down: number): void {
    const { x, y } = this.#centre;
    this.#centre = { x: clamp(x + across / this.#sidePixels(), 0, 1), y: clamp(y + down / this.#sidePixels(), 0, 1) };
  }

  #zoom(steps: number): void {
    this.#span = clamp(this.#span * 1.15 ** steps, 0.2, 1.04);
  }
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
