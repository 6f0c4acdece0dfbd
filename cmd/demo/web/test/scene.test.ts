import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { BeaconSchema, BodySchema, Outcome, ProgressSchema } from "../src/gen/demo/v1/world_pb.js";
import { emptyScene, nextGoal, type Scene } from "../src/scene.js";

const here = { x: 0, y: 0 };
const beacon = (x: number, progress: number) => create(BeaconSchema, { x, progress });
const bodies = [{ x: 10, health: 100 }, { x: 20, drone: true }, { x: 90, drone: true, health: 100 }, { x: 30, drone: true, health: 20 }];
const mission: Scene = {
  ...emptyScene,
  bodies: new Map(bodies.map((body, index) => [index + 1, create(BodySchema, body)])),
  progress: create(ProgressSchema, { mission: { kills: 8 } }),
};

test("the next goal is the nearest beacon that is not taken", () => {
  expect(nextGoal({ ...mission, beacons: [beacon(900, 0), beacon(100, 1), beacon(500, 0.5)] }, here)?.x).toBe(500);
});

test("with every beacon taken, it is the nearest living drone", () => {
  expect(nextGoal({ ...mission, beacons: [beacon(100, 1)] }, here)?.x).toBe(30);
});

test("a mission that is over has no goal", () => {
  expect(nextGoal({ ...mission, progress: create(ProgressSchema, { mission: {}, outcome: Outcome.LOST }) }, here)).toBeUndefined();
});
