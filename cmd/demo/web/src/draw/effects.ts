import type { Body } from "../gen/demo/v1/world_pb.js";
import { colorOf, colors, trace, type Point, type Scene } from "../scene.js";
import { bodyRadius } from "../step.js";
import type { Pen } from "./pen.js";

interface Effect {
  start: number;
  milliseconds: number;
  /** Progress runs from 0 to 1. */
  paint: (pen: Pen, progress: number) => void;
}

/** Beams, sparks and numbers. Most are found by comparing a frame's bodies with the last one's. */
export class Effects {
  #running: Effect[] = [];
  #previous: ReadonlyMap<number, Body> = new Map();
  #now = 0;

  update(scene: Scene, now: number): void {
    // What happened while the tab was hidden is not shown late.
    if (now - this.#now > 1000) this.#previous = new Map();
    this.#now = now;
    this.#running = this.#running.filter(({ start, milliseconds }) => now < start + milliseconds);

    for (const [id, body] of scene.bodies) {
      const before = this.#previous.get(id);
      if (!before) continue;
      const color = colorOf(scene, id);
      // The player's own shot is predicted, so the server has yet to say where it ends.
      const impact = body.shots > before.shots && (id === scene.myId ? trace(scene, body) : body.impact);
      if (impact) this.#add(220, beam(body, impact, color));
      if (body.health < before.health) this.#add(body.health ? 260 : 700, sparks(body, color, body.health ? 42 : 110));
    }
    this.#previous = scene.bodies;
  }

  showDamage(victim: Point | undefined, damage: number): void {
    if (victim) this.#add(650, risingText({ x: victim.x + 2.4 * bodyRadius, y: victim.y }, `−${damage}`, "#fff"));
  }

  showGold(at: Point | undefined, gold: number): void {
    if (at) this.#add(1300, risingText({ x: at.x, y: at.y - 3.5 * bodyRadius }, `+${gold} gold`, colors.gold));
  }

  paint(pen: Pen): void {
    const { context } = pen;
    for (const { start, milliseconds, paint } of this.#running) {
      const progress = (this.#now - start) / milliseconds;
      context.globalAlpha = 1 - progress ** 2;
      paint(pen, progress);
    }
    context.globalAlpha = 1;
  }

  #add(milliseconds: number, paint: Effect["paint"]): void {
    this.#running.push({ start: this.#now, milliseconds, paint });
  }
}

function beam({ x, y }: Point, to: Point, color: string): Effect["paint"] {
  const aim = Math.atan2(to.y - y, to.x - x);
  const muzzle = Math.min(bodyRadius + 8, Math.hypot(to.y - y, to.x - x));
  return ({ context }, progress) => {
    context.beginPath();
    context.moveTo(x + muzzle * Math.cos(aim), y + muzzle * Math.sin(aim));
    context.lineTo(to.x, to.y);
    for (const [style, width] of [[`${color}38`, 11], [color, 4], ["#fff", 1.5]] as const) {
      context.strokeStyle = style;
      context.lineWidth = width * (1 - 0.7 * progress);
      context.stroke();
    }
  };
}

function sparks({ x, y }: Point, color: string, reach: number): Effect["paint"] {
  const rays = Array.from({ length: reach / 5 }, () => ({ angle: 2 * Math.PI * Math.random(), far: reach * (0.6 + 0.4 * Math.random()) }));
  return ({ context }, progress) => {
    context.beginPath();
    for (const { angle, far } of rays) {
      const head = far * (0.4 + 0.6 * Math.sqrt(progress));
      const tail = head - 0.25 * far * (1 - progress);
      context.moveTo(x + tail * Math.cos(angle), y + tail * Math.sin(angle));
      context.lineTo(x + head * Math.cos(angle), y + head * Math.sin(angle));
    }
    context.strokeStyle = color;
    context.lineWidth = 2.5;
    context.stroke();
  };
}

function risingText({ x, y }: Point, text: string, color: string): Effect["paint"] {
  return (pen, progress) => pen.text(text, x, y - 40 * progress, color, 18);
}
