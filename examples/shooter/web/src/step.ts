// The twin of game/step.go. test/step.test.ts holds it to the same bits.

import { owned, type Step } from "@tactus/client";
import { add, cross, direction, dot, scale, sub, unit, type Vec, type Walls } from "@tactus/client/walls";
import { BuggySchema, Item, RocketSchema, SoldierSchema, type Balance, type Buggy, type Input, type Soldier } from "./gen/shooter/v1/shooter_pb.js";

export const soldierRadius = 14;
export const buggyRadius = 24;
export const rocketRadius = 4;
export const reach = 60;

const soldiers = owned("soldiers", SoldierSchema);
const buggies = owned("buggies", BuggySchema);
const rockets = owned("rockets", RocketSchema);

const origin: Vec = { x: 0, y: 0 };
export const at = (entity: { at?: Vec | undefined }): Vec => ({ x: entity.at?.x ?? 0, y: entity.at?.y ?? 0 });
export const facing = (angle: number): Vec => direction(angle * 57.29577951308232);
const stored = ({ x, y }: Vec) => ({ $typeName: "shooter.v1.Vec" as const, x: Math.fround(x), y: Math.fround(y) });

/** Applies one input to all that the player owns, and reports whether it fired the rifle. */
export function step(walls: Walls, b: Balance, s: Step, input: Input): boolean {
  for (const [id, r] of rockets.all(s)) {
    const by = scale(facing(r.heading), b.rocketSpeed * s.seconds);
    const hit = walls.cast(at(r), by, rocketRadius);
    r.at = stored(hit?.at ?? add(at(r), by));
    r.age++;
    if (hit || r.age >= b.rocketTime) rockets.despawn(s, id);
  }
  const me = soldiers.mine(s);
  if (!me?.alive) return false;
  me.aim = input.aim;
  for (const wait of ["dashWait", "rifleWait", "rocketWait"] as const) me[wait] = Math.max(me[wait] - 1, 0);
  const wish = unit({ x: input.moveX, y: input.moveY });
  const buggy = buggies.mine(s);
  if (buggy) {
    drive(walls, b, buggy, wish, s.seconds);
    me.at = stored(at(buggy));
    me.dashing = false;
  } else {
    walk(walls, b, me, wish, input.dash, s.seconds);
  }
  const shot = input.fire && me.rifleWait === 0;
  if (shot) {
    me.rifleWait = b.rifleReload;
    me.shots++;
  }
  if (input.rocket && me.rocketWait === 0 && take(me, Item.ROCKET)) {
    me.rocketWait = b.rocketReload;
    rockets.spawn(s, { team: me.team, at: stored(at(me)), heading: me.aim });
  }
  if (input.heal && me.health < b.health) take(me, Item.MEDKIT);
  return shot;
}

function walk(walls: Walls, b: Balance, me: Soldier, wish: Vec, dash: boolean, dt: number): void {
  if (dash && me.dashWait === 0) me.dashWait = b.dashTime + b.dashReload;
  me.dashing = me.dashWait > b.dashReload;
  if (me.dashing && wish.x === 0 && wish.y === 0) wish = facing(me.aim);
  me.at = stored(walls.slide(at(me), scale(wish, (me.dashing ? b.dashSpeed : b.walkSpeed) * dt), soldierRadius));
}

function drive(walls: Walls, b: Balance, buggy: Buggy, wish: Vec, dt: number): void {
  const ahead = facing(buggy.heading);
  let turn = Math.min(Math.max(2 * cross(ahead, wish), -1), 1);
  if (dot(ahead, wish) < 0) turn = 1 / turn < 0 ? -1 : 1; // the sign, also of a zero
  buggy.heading = (buggy.heading + turn * b.buggyTurn * dt) % (2 * Math.PI);
  const thrust = scale(ahead, Math.max(dot(ahead, wish), 0) * b.buggyThrust * dt);
  const velocity = add(scale(buggy.velocity ?? origin, 1 - b.buggyDrag * dt), thrust);
  const to = walls.slide(at(buggy), scale(velocity, dt), buggyRadius);
  buggy.velocity = stored(scale(sub(to, at(buggy)), 1 / dt));
  buggy.at = stored(to);
}

function take(me: Soldier, item: Item): boolean {
  const stack = me.inventory.find((s) => s.item === item);
  if (!stack?.count) return false;
  stack.count--;
  return true;
}
