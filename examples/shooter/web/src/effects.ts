import { add, direction, scale, type Vec } from "@tactus/client/walls";
import { disc, label, type Context } from "./sprites.js";

const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** Short-lived decoration. Each is drawn by how much of its life has passed, from 0 to 1. */
export class Effects {
  private all: { born: number; life: number; draw: (c: Context, age: number) => void }[] = [];
  private now = 0;
  private tremor = { at: 0, size: 0 };

  /** How far to shake the camera. */
  get shake(): Vec {
    return scale(direction(this.now * 7), calm.matches ? 0 : this.tremor.size * Math.exp((this.tremor.at - this.now) / 90));
  }

  advance(now: number): void {
    this.now = now;
    this.all = this.all.filter(({ born, life }) => now < born + life);
  }

  draw(c: Context): void {
    for (const { born, life, draw } of this.all) {
      const age = (this.now - born) / life;
      c.globalAlpha = 1 - age;
      draw(c, age);
    }
    c.globalAlpha = 1;
  }

  tracer(from: Vec, to: Vec): void {
    this.add(130, (c, age) => {
      c.beginPath();
      c.moveTo(from.x + (to.x - from.x) * age, from.y + (to.y - from.y) * age);
      c.lineTo(to.x, to.y);
      [c.strokeStyle, c.lineWidth] = ["#ffe9a8", 2];
      c.stroke();
      disc(c, from, 7 * (1 - age), "#fff6d8");
    });
  }

  puff(at: Vec, radius: number, colour: string): void {
    this.add(300, (c, age) => {
      c.globalAlpha *= 0.25;
      disc(c, at, radius + age * 4, colour);
    });
  }

  ring(at: Vec, radius: number, colour: string): void {
    this.add(380, (c, age) => {
      c.beginPath();
      c.arc(at.x, at.y, radius * Math.sqrt(age), 0, 7);
      [c.strokeStyle, c.lineWidth] = [colour, 4];
      c.stroke();
    });
  }

  burst(at: Vec, colour: string, count: number, speed: number): void {
    const ways = Array.from({ length: count }, () => scale(direction(Math.random() * 360), speed * (0.08 + Math.random() * 0.22)));
    this.add(speed * 2, (c, age) => {
      for (const way of ways) disc(c, add(at, scale(way, Math.sqrt(age))), 3 - 2 * age, colour);
    });
  }

  explosion(at: Vec, radius: number, away: number): void {
    this.add(320, (c, age) => {
      disc(c, at, radius * 0.75 * Math.sqrt(age), "#ff8a3c");
      disc(c, at, radius * 0.4 * (1 - age), "#fff3c4");
    });
    this.ring(at, radius, "#ffd28a");
    this.burst(at, "#ffc15e", 22, 340);
    if (away < 400) this.tremor = { at: this.now, size: (400 - away) / 40 };
  }

  number(at: Vec, damage: number): void {
    const x = at.x + Math.random() * 24 - 12;
    this.add(650, (c, age) => label(c, String(damage), { x, y: at.y - 34 - age * 26 }, "#fff", 17));
  }

  private add(life: number, draw: (c: Context, age: number) => void): void {
    this.all.push({ born: this.now, life, draw });
  }
}
