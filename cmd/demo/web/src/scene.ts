import type { Body, Layout } from "./gen/arena/v1/arena_pb.js";
import { bodyRadius } from "./step.js";

/** As in package arena. */
export const fullHealth = 100;
export const viewRadius = 750;
const range = 520;

export interface Point {
  x: number;
  y: number;
}

/** What one frame shows. */
export interface Scene {
  /** Undefined between worlds. */
  layout: Layout | undefined;
  bodies: ReadonlyMap<number, Body>;
  /** Zero and undefined for a watcher. */
  myId: number;
  me: Body | undefined;
}

/** Returns where a body's shot would end. It is only for show: the server judges the shot. */
export function trace({ layout, bodies }: Scene, shooter: Body): Point {
  const [dx, dy] = [Math.cos(shooter.aim), Math.sin(shooter.aim)];
  let reach = range;
  const stopAt = ({ x, y }: Point, radius: number) => {
    const ahead = (x - shooter.x) * dx + (y - shooter.y) * dy;
    const aside = (x - shooter.x) * dy - (y - shooter.y) * dx;
    if (ahead >= 0 && Math.abs(aside) <= radius) reach = Math.min(reach, Math.max(ahead - Math.sqrt(radius ** 2 - aside ** 2), 0));
  };
  for (const pillar of layout?.pillars ?? []) stopAt(pillar, pillar.radius);
  for (const body of bodies.values()) if (body !== shooter && body.health > 0) stopAt(body, bodyRadius);
  return { x: shooter.x + dx * reach, y: shooter.y + dy * reach };
}

const playerColors = ["#ff7285", "#c792ff", "#6cb6ff", "#ff9de2", "#b4e86b", "#ff9466", "#8f9bff"];

export function colorOf(scene: Scene, id: number): string {
  if (id === scene.myId) return "#4de3c1";
  return scene.bodies.get(id)?.drone ? "#f2c14e" : (playerColors[id % playerColors.length] ?? "#fff");
}
