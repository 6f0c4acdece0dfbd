import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { reflect } from "@bufbuild/protobuf/reflect";
import { expect, test } from "vitest";
import { roundFloats } from "../src/replica/floats.js";
import { eachTick, joined, play, steps, useVirtualTime } from "./fake-server.js";
import { EverythingSchema, MoveSchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

const speed = 100;

async function predicting() {
  const { server, client, bodies } = await joined([{ id: 1, x: 1000, mine: true }]);
  const keys = { dx: 0 };
  client.sampleInputs(MoveSchema, () => keys);
  bodies.predict(MoveSchema, (body, move, seconds) => (body.x += move.dx * speed * seconds));

  const truth = { x: 1000, applied: 0, teleported: 0 };
  eachTick((tick) => {
    for (const { number, payload } of server.inputs.splice(0)) {
      if (number <= truth.applied) continue;
      truth.x = Math.fround(truth.x + fromBinary(MoveSchema, payload).dx * speed * 0.016666666);
      truth.applied = number;
    }
    const hold = truth.teleported ? (tick - truth.teleported) * 2 + 1 : undefined;
    server.snapshot(tick, [{ id: 1, x: truth.x, mine: true, hold }], truth.applied);
  });
  async function draw(milliseconds: number, fps = 60): Promise<number[]> {
    const drawn: number[] = [];
    await play(client, milliseconds, fps, () => drawn.push(bodies.smooth(1)?.x ?? NaN));
    return drawn;
  }
  await draw(100);
  return { client, bodies, keys, truth, draw };
}

test("at 150 ms and 5% loss, the body moves on the frame of its input and ends exactly where the server has it", async () => {
  const { client, bodies, keys, truth, draw } = await predicting();
  client.conditions = { rtt: 150, loss: 0.05 };
  await draw(500);
  keys.dx = 0.7;
  expect((await draw(17))[0]).toBeGreaterThan(1000);
  expect(bodies.mine()?.x).toBe(1000);
  await draw(3000);

  keys.dx = 0;
  const resting = (await draw(1000)).slice(2);
  expect(new Set(resting)).toEqual(new Set([truth.x])); // so there was never a correction
});

test.for([10, 60, 144])("at %i frames a second, the body moves evenly and equally fast", async (fps) => {
  const { client, keys, draw } = await predicting();
  client.conditions = { rtt: 100 };
  keys.dx = 1;
  await draw(1000, fps);
  const drawn = await draw(1000, fps);
  // A frame's time is rounded to a millisecond, in which the body moves 0.1.
  for (const step of steps(drawn)) expect(Math.abs(step - speed / fps)).toBeLessThan(0.11);
});

test("a correction fades in, and is complete", async () => {
  const { truth, draw } = await predicting();
  truth.x += 10;
  const drawn = await draw(1000);
  expect(Math.max(...steps([1000, ...drawn]))).toBeLessThan(2.5);
  expect(Math.min(...steps(drawn))).toBe(0);
  expect(drawn.at(-1)).toBe(1010);
});

test("a teleport is not faded", async () => {
  const { client, truth, draw } = await predicting();
  Object.assign(truth, { x: 5, teleported: client.stats().tick + 1 });
  expect(new Set([1000, ...(await draw(500))])).toEqual(new Set([1000, 5]));
});

test("prediction runs at most 256 inputs ahead of a server that applies none", async () => {
  const { server, client, bodies } = await joined([{ id: 1, x: 0, mine: true }]);
  bodies.predict(MoveSchema, (body) => body.x++);
  client.sampleInputs(MoveSchema, () => ({}));
  await play(client, 6000);
  server.snapshot(2, [{ id: 1, x: 0, mine: true, hold: 1 }]);
  client.update();
  expect(bodies.smooth(1)?.x).toBeCloseTo(256, 0);
});

test("floats are rounded as protobuf stores them, and doubles are not", () => {
  const thing = create(EverythingSchema, { x: 0.1, y: 0.1, exactFloat: 1 / 3, items: [{ name: "a" }], bag: { a: {} } });
  const stored = fromBinary(EverythingSchema, toBinary(EverythingSchema, thing));
  roundFloats(reflect(EverythingSchema, thing, false));
  expect(thing).toEqual(stored);
});
