import type { Shape, Vec } from "@tactus/client/walls";
import { Item, Team, type Buggy, type Pickup, type Rocket, type Soldier } from "./gen/shooter/v1/shooter_pb.js";
import { at, soldierRadius } from "./step.js";

export type Context = CanvasRenderingContext2D;

const ink = "#0b0e14";

export const colourOf = (team: Team): string => ({ [Team.UNSPECIFIED]: "#aab3c2", [Team.RED]: "#ff6b5e", [Team.BLUE]: "#4db2ff" })[team];

export function disc(c: Context, { x, y }: Vec, radius: number, colour: string): void {
  c.beginPath();
  c.arc(x, y, radius, 0, 7);
  c.fillStyle = colour;
  c.fill();
}

function slab(c: Context, x: number, y: number, width: number, height: number, round: number, colour: string): void {
  c.beginPath();
  c.roundRect(x, y, width, height, round);
  c.fillStyle = colour;
  c.fill();
}

export function label(c: Context, text: string, { x, y }: Vec, colour: string, size: number): void {
  Object.assign(c, { font: `600 ${size}px system-ui, sans-serif`, textAlign: "center", lineJoin: "round", lineWidth: 3, strokeStyle: ink, fillStyle: colour });
  c.strokeText(text, x, y);
  c.fillText(text, x, y);
}

function placed(c: Context, { x, y }: Vec, angle: number, draw: () => void): void {
  c.save();
  c.translate(x, y);
  c.rotate(angle);
  draw();
  c.restore();
}

const centre = { x: 0, y: 0 };

export function outline(shapes: readonly Shape[]): Path2D {
  const path = new Path2D();
  for (const { points, radius } of shapes) {
    points.forEach(({ x, y }, i) => {
      if (i === 0) path.moveTo(x + radius, y);
      if (radius > 0) path.arc(x, y, radius, 0, 2 * Math.PI);
      else path.lineTo(x, y);
    });
    path.closePath();
  }
  return path;
}

export function drawSoldier(c: Context, s: Soldier, isMe: boolean): void {
  placed(c, at(s), s.aim, () => {
    if (s.driving) c.scale(0.8, 0.8);
    slab(c, 4, -4.5, 23, 9, 3, ink);
    slab(c, 6, -2.5, 19, 5, 2, "#dde3ec");
    disc(c, centre, soldierRadius + 2, isMe ? "#fff" : ink);
    disc(c, centre, soldierRadius - 0.5, colourOf(s.team));
    disc(c, centre, 8.5, "#0005");
    slab(c, 3, -5, 5, 10, 2.5, "#eaf6ff");
  });
}

/** Only a player's own team has a health, which is a share from 0 to 1. */
export function drawTag(c: Context, s: Soldier, health: number, isMe: boolean): void {
  const { x, y } = at(s);
  const top = y - (s.driving ? 38 : 27);
  if (!isMe) label(c, s.name.slice(0, 20), { x, y: top - (health > 0 ? 4 : -2) }, colourOf(s.team), 12);
  if (health === 0) return;
  slab(c, x - 18, top, 36, 6, 3, ink);
  slab(c, x - 17, top + 1, 34 * health, 4, 2, health > 0.35 ? "#7ee29b" : "#ffc15e");
}

export function drawBuggy(c: Context, b: Buggy): void {
  placed(c, at(b), b.heading, () => {
    for (const x of [-23, 8]) for (const y of [-22, 13]) slab(c, x, y, 16, 9, 3, ink);
    slab(c, -27, -17, 55, 34, 10, ink);
    slab(c, -25, -15, 51, 30, 8, colourOf(b.team));
    slab(c, -14, -11, 25, 22, 6, "#0008");
    slab(c, -28, -16, 6, 32, 2, "#2b3242");
    for (const y of [-11, 5]) slab(c, 21, y, 4, 6, 2, "#fff6d8");
  });
}

function missile(c: Context, colour: string): void {
  slab(c, -11, -6, 6, 12, 2, colour);
  slab(c, -9, -3.5, 20, 7, 3.5, "#eef2f8");
  slab(c, 5, -3.5, 6, 7, 3.5, colour);
}

export function drawRocket(c: Context, r: Rocket): void {
  placed(c, at(r), r.heading, () => {
    disc(c, { x: -14, y: 0 }, 4 + Math.random() * 3, "#ffb347");
    missile(c, colourOf(r.team));
  });
}

export function drawPickup(c: Context, p: Pickup, now: number): void {
  const isRocket = p.item === Item.ROCKET;
  const colour = isRocket ? "#ffb347" : "#7ee29b";
  placed(c, at(p), isRocket ? -0.8 : 0, () => {
    disc(c, centre, 21 + 2 * Math.sin(now / 250), `${colour}30`);
    disc(c, centre, 16, "#151a24");
    if (isRocket) {
      missile(c, colour);
    } else {
      slab(c, -9, -3, 18, 6, 2, colour);
      slab(c, -3, -9, 6, 18, 2, colour);
    }
  });
}

export function drawMarker(c: Context, place: Vec, now: number): void {
  const pulse = (now % 1000) / 1000;
  placed(c, place, Math.PI / 4, () => {
    c.globalAlpha = 0.5 * (1 - pulse);
    disc(c, centre, 10 + 30 * pulse, "#ffe15e");
    c.globalAlpha = 1;
    slab(c, -9, -9, 18, 18, 3, "#ffe15e");
    disc(c, centre, 4, ink);
  });
}
