import type { Point } from "../scene.js";

/** Which part of the map a canvas shows. */
export class Camera {
  /** The canvas's pixels to a unit. */
  readonly zoom: number;
  /** The pixel at which the map's corner is. It is a whole one, so that the ground stays sharp. */
  readonly origin: Point;
  readonly #canvas: HTMLCanvasElement;

  /** The scale is in CSS pixels to a unit. */
  constructor(
    canvas: HTMLCanvasElement,
    centre: Point,
    readonly scale: number,
  ) {
    this.#canvas = canvas;
    this.zoom = scale * devicePixelRatio;
    this.origin = { x: Math.round(canvas.width / 2 - centre.x * this.zoom), y: Math.round(canvas.height / 2 - centre.y * this.zoom) };
  }

  /** Returns where a point is drawn, in CSS pixels. */
  project({ x, y }: Point): Point {
    return { x: (this.origin.x + x * this.zoom) / devicePixelRatio, y: (this.origin.y + y * this.zoom) / devicePixelRatio };
  }

  /** Reports whether anything within reach of a point is on the canvas. */
  sees(point: Point, reach: number): boolean {
    const [x, y, margin] = [this.origin.x + point.x * this.zoom, this.origin.y + point.y * this.zoom, reach * this.zoom];
    return x > -margin && y > -margin && x < this.#canvas.width + margin && y < this.#canvas.height + margin;
  }
}
