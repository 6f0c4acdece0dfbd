import type { Point } from "../scene.js";

/** A part of the map. */
export interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** A canvas's context, with the few shapes that everything is made of. */
export class Pen {
  readonly context: CanvasRenderingContext2D;

  constructor(readonly canvas = document.createElement("canvas")) {
    const context = canvas.getContext("2d", { alpha: false });
    if (!context) throw new Error("This browser cannot draw on a canvas");
    this.context = context;
  }

  /** Gives the canvas one pixel for each of the screen's. */
  fitScreen(): void {
    const { canvas } = this;
    const [width, height] = [Math.round(canvas.clientWidth * devicePixelRatio), Math.round(canvas.clientHeight * devicePixelRatio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  }

  /** Draws with the origin moved, and then puts every setting back. */
  at({ x, y }: Point, draw: () => void, scale = 1): void {
    this.context.save();
    this.context.transform(scale, 0, 0, scale, x, y);
    draw();
    this.context.restore();
  }

  circle(x: number, y: number, radius: number, fill: string, stroke?: string, width?: number): void {
    this.oval(x, y, radius, radius, fill, stroke, width);
  }

  oval(x: number, y: number, across: number, down: number, fill: string, stroke?: string, width?: number): void {
    this.context.beginPath();
    this.context.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
    this.finish(fill, stroke, width);
  }

  box(x: number, y: number, width: number, height: number, fill: string, corners: number | number[] = 0): void {
    this.context.beginPath();
    this.context.roundRect(x, y, width, height, corners);
    this.finish(fill);
  }

  /** Draws a path as SVG would write it. */
  shape(path: Path2D, fill: string, stroke?: string, width = 1): void {
    const { context } = this;
    if (fill) Object.assign(context, { fillStyle: fill }).fill(path);
    if (stroke) Object.assign(context, { strokeStyle: stroke, lineWidth: width }).stroke(path);
  }

  /** Draws centred text, with an outline that shows on any ground. */
  text(text: string, x: number, y: number, color: string, size: number): void {
    const style = { font: `600 ${size}px system-ui, sans-serif`, textAlign: "center", lineJoin: "round", lineWidth: size / 4 };
    Object.assign(this.context, style, { strokeStyle: "#141b2bd0", fillStyle: color });
    this.context.strokeText(text, x, y);
    this.context.fillText(text, x, y);
  }

  /** Fills and strokes the present path. An empty style is left out. */
  finish(fill: string, stroke?: string, width = 1): void {
    if (fill) Object.assign(this.context, { fillStyle: fill }).fill();
    if (stroke) Object.assign(this.context, { strokeStyle: stroke, lineWidth: width }).stroke();
  }
}

/** Returns a number from 0 up to 1 that looks random, and is the same for the same seeds. */
export function noise(...seeds: number[]): number {
  let hash = 0x9e3779b9;
  for (const seed of seeds) {
    hash = Math.imul(hash ^ seed, 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35);
  }
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}

export function pick<T>(choices: readonly [T, ...T[]], ...seeds: number[]): T {
  return choices[Math.floor(noise(...seeds) * choices.length)] ?? choices[0];
}
