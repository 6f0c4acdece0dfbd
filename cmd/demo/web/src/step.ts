// The twin of motion/step.go. Both must pass motion/testdata/steps.json to the last bit,
// so the arithmetic keeps to the same order.

import type { Body, Controls, Layout } from "./gen/demo/v1/world_pb.js";

export const bodyRadius = 18;
const speed = 280; // units a second

const reloadSeconds = 0.14;
const energyPerShot = 0.2;
const energyPerSecond = 0.5;

/** Applies one input to a body, as the server will. */
export function step(layout: Layout, body: Body, controls: Controls, seconds: number): void {
  if (body.health === 0) return;
  if (Math.abs(controls.aim) <= 2 * Math.PI) body.aim = controls.aim;
  walk(body, axis(controls.dx), axis(controls.dy), seconds);
  collide(layout, body);
  runGun(body, controls.fire, seconds);
}

function axis(value: number): number {
  return Number.isNaN(value) ? 0 : clamp(value, -1, 1);
}

function walk(body: Body, dx: number, dy: number, seconds: number): void {
  const stride = (speed * seconds) / Math.max(length(dx, dy), 1);
  body.x += dx * stride;
  body.y += dy * stride;
}

function collide(layout: Layout, body: Body): void {
  for (const pillar of layout.pillars) {
    const [dx, dy] = [body.x - pillar.x, body.y - pillar.y];
    const [apart, least] = [length(dx, dy), pillar.radius + bodyRadius];
    if (apart > 0 && apart < least) {
      body.x = pillar.x + (dx * least) / apart;
      body.y = pillar.y + (dy * least) / apart;
    }
  }
  body.x = clamp(body.x, bodyRadius, layout.size - bodyRadius);
  body.y = clamp(body.y, bodyRadius, layout.size - bodyRadius);
}

function runGun(body: Body, trigger: boolean, seconds: number): void {
  body.reload = Math.max(body.reload - seconds, 0);
  body.energy = Math.min(body.energy + energyPerSecond * seconds, 1);
  if (!trigger || body.reload > 0 || body.energy < energyPerShot) return;
  body.reload = reloadSeconds;
  body.energy -= energyPerShot;
  body.shots++;
}

function length(x: number, y: number): number {
  return Math.sqrt(x * x + y * y);
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
