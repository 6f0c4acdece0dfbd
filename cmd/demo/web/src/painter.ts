import type { Effects } from "./effects.js";
import type { Body, Layout } from "./gen/arena/v1/arena_pb.js";
import { colorOf, fullHealth, viewRadius, type Point, type Scene } from "./scene.js";
import { bodyRadius } from "./step.js";

const gridStep = 100;

/** Draws scenes on a canvas, at the size and pixel density that it has at that moment. */
export class Painter {
  readonly #context: CanvasRenderingContext2D;

  constructor(canvas: HTMLCanvasElement) {
    const context = canvas.getContext("2d");
    if (!context) throw new Error("This browser cannot draw on a canvas");
    this.#context = context;
  }

  paint(scene: Scene, effects: Effects): void {
    const context = this.#context;
    this.#clear();
    if (!scene.layout) return;
    const scale = this.#aimCamera(scene.layout, scene.me);
    context.lineCap = context.lineJoin = "round";
    context.textAlign = "center";

    this.#floor(scene.layout);
    for (const [id, body] of scene.bodies) if (body.health === 0) this.#wreck(body, colorOf(scene, id));
    const living = [...scene.bodies].filter(([, body]) => body.health > 0);
    for (const [id, body] of living) this.#body(body, colorOf(scene, id));
    // Names stay legible however far out the camera is.
    context.font = `600 ${Math.max(13, 10 / scale)}px system-ui, sans-serif`;
    for (const [id, body] of living) this.#label(body, colorOf(scene, id));
    context.save();
    context.beginPath();
    context.rect(0, 0, scene.layout.size, scene.layout.size);
    context.clip(); // beams end at the walls
    effects.paint(context);
    context.restore();
  }

  #clear(): void {
    const context = this.#context;
    const { canvas } = context;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.resetTransform();
    context.fillStyle = "#070b16";
    context.fillRect(0, 0, width, height);
  }

  /**
   * Centres on the player, with the window's corners at the edge of what the server shows it.
   * A watcher gets the whole arena. It returns the CSS pixels to a unit.
   */
  #aimCamera({ size }: Layout, me: Point | undefined): number {
    const { width, height } = this.#context.canvas;
    const zoom = me ? Math.hypot(width, height) / (2 * viewRadius) : Math.min(width, height) / (1.04 * size);
    const { x, y } = me ?? { x: size / 2, y: size / 2 };
    this.#context.setTransform(zoom, 0, 0, zoom, width / 2 - x * zoom, height / 2 - y * zoom);
    return zoom / devicePixelRatio;
  }

  #floor({ size, pillars }: Layout): void {
    const context = this.#context;
    context.fillStyle = "#0f1830";
    context.fillRect(0, 0, size, size);
    context.fillStyle = "#1a2646";
    for (let at = gridStep; at < size; at += gridStep) {
      context.fillRect(at - 0.75, 0, 1.5, size);
      context.fillRect(0, at - 0.75, size, 1.5);
    }
    const middle = { x: size / 2, y: size / 2 };
    this.#circle(middle, 200, "#6cb6ff0a", "#24355f", 3);
    this.#circle(middle, 50, "#6cb6ff0a", "#24355f", 3);

    for (const pillar of pillars) {
      this.#circle({ x: pillar.x + 5, y: pillar.y + 9 }, pillar.radius + 2, "#0006");
      this.#circle(pillar, pillar.radius - 1.5, "#1f2d52", "#47609f", 3);
      this.#circle(pillar, pillar.radius * 0.62, "#263763", "#33487e", 2);
    }
    for (const [style, width] of [["#6cb6ff22", 22], ["#6cb6ff", 4]] as const) {
      context.strokeStyle = style;
      context.lineWidth = width;
      context.strokeRect(-2, -2, size + 4, size + 4);
    }
  }

  #body(body: Body, color: string): void {
    const context = this.#context;
    const centre = { x: 0, y: 0 };
    context.save();
    context.translate(body.x, body.y);
    context.rotate(body.aim);
    if (body.drone) {
      context.beginPath();
      for (const [x, y] of [[1.2, 0], [-0.8, 0.9], [-0.4, 0], [-0.8, -0.9]] as const) context.lineTo(x * bodyRadius, y * bodyRadius);
      context.closePath();
      this.#finish("#3a3320", color, 2.5);
    } else {
      this.#circle(centre, bodyRadius + 6, `${color}22`);
      this.#circle(centre, bodyRadius - 1.5, "#0b1222", color, 3);
      context.beginPath();
      context.roundRect(0, -3.5, bodyRadius + 9, 7, 2);
      this.#finish(color);
      this.#circle(centre, 8, color);
    }
    if (body.shielded) this.#circle(centre, bodyRadius + 12, "#ffffff14", "#ffffff99", 1.5);
    context.restore();
  }

  #wreck(body: Body, color: string): void {
    this.#context.setLineDash([3, 7]);
    this.#circle(body, bodyRadius - 2, "#0005", `${color}66`, 2);
    this.#context.setLineDash([]);
  }

  #label({ x, y, name, drone, health }: Body, color: string): void {
    const context = this.#context;
    const [width, top] = [40, y - bodyRadius - 20];
    if (drone && health === fullHealth) return;
    context.fillStyle = "#2a3757";
    context.fillRect(x - width / 2, top, width, 4);
    context.fillStyle = color;
    context.fillRect(x - width / 2, top, (width * health) / fullHealth, 4);
    context.fillStyle = "#e6ecfa";
    if (!drone) context.fillText(name, x, top - 6);
  }

  #circle({ x, y }: Point, radius: number, fill: string, stroke?: string, width?: number): void {
    this.#context.beginPath();
    this.#context.arc(x, y, radius, 0, 2 * Math.PI);
    this.#finish(fill, stroke, width);
  }

  #finish(fill: string, stroke?: string, width = 1): void {
    const context = this.#context;
    context.fillStyle = fill;
    context.fill();
    if (!stroke) return;
    context.strokeStyle = stroke;
    context.lineWidth = width;
    context.stroke();
  }
}
