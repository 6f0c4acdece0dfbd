import { expect, test, vi } from "vitest";
import { arena, FakeServer, joined, play, useVirtualTime } from "./fake-server.js";
import { MoveSchema, NoteSchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

test.for([10, 30, 60, 144])("at %i frames a second, 60 inputs go each second", async (fps) => {
  const { server, client } = await joined();
  client.sampleInputs(MoveSchema, () => ({ dx: 1 }));
  client.update();
  await play(client, 5000, fps);
  expect(server.inputs.map(({ number }) => number)).toEqual(Array.from({ length: 301 }, (_, i) => i + 1));
});

test("frames at the input rate get one input each", async () => {
  const { client } = await joined();
  let samples = 0;
  client.sampleInputs(MoveSchema, () => {
    samples++;
    return undefined;
  });
  await play(client, 2000, 60, () => expect(samples--).toBe(1));
  expect(client.stats().inputs).toBe(0);
});

test("time in the background is let go, not made up for", async () => {
  const { server, client } = await joined();
  client.sampleInputs(MoveSchema, () => ({ dx: 1 }));
  client.update();
  await vi.advanceTimersByTimeAsync(60_000);
  client.update();
  expect(server.inputs).toHaveLength(2);
});

test.for([
  [true, 4],
  [false, 1],
] as const)("with datagrams %s, an input goes %i times", async ([hasDatagrams, times]) => {
  const { server, client } = await joined([], new FakeServer(hasDatagrams));
  client.update();
  client.sendInput(MoveSchema, { dx: 1 });
  await play(client, 1000);
  expect(server.reports.map(({ inputs }) => inputs.length)).toEqual(Array(times).fill(1));
});

test("the newest input rides with every ack until it is applied", async () => {
  const { server, client } = await joined();
  client.update();
  client.sendInput(MoveSchema, { dx: 1 });
  for (const applied of [0, 1]) {
    await play(client, 1000);
    server.snapshot(2 + applied, [], applied);
    expect([server.reports.at(-1)?.inputs.length, client.stats().pendingInputs]).toEqual([1 - applied, 1 - applied]);
  }
});

test("large inputs are split over datagrams", async () => {
  const { server, client } = await joined();
  let count = 0;
  server.control({ case: "view", value: { ...arena, inputType: NoteSchema.typeName } });
  client.sampleInputs(NoteSchema, () => ({ number: ++count, text: "x".repeat(128) }));
  await play(client, 1000, 5);
  expect(server.inputs).toHaveLength(count);
  expect(Math.max(...server.reports.map(({ inputs }) => inputs.length))).toBeLessThanOrEqual(1100 / 128);
});

test("an input outside a world, or of the wrong type, says so", async () => {
  const { client } = await joined();
  expect(() => client.sendInput(MoveSchema, {})).toThrow("call join and then update");
  client.sampleInputs(NoteSchema, () => ({}));
  expect(client.update()?.reason).toBe("The input is a tactus.test.v1.Note, but the world takes tactus.test.v1.Move");
});
