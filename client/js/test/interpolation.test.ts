import { expect, test, vi } from "vitest";
import { decodePacket } from "../src/wire/packet.js";
import { eachTick, FakeServer, joined, play, steps, useVirtualTime, type BodyEntry } from "./fake-server.js";
import { NoteSchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

/** Watches a body of which the server says, at each tick, what `at` returns. Without an entry, every tenth tick goes empty. */
async function watch(at: (tick: number) => Omit<BodyEntry, "id"> | undefined, server = new FakeServer()) {
  const { client, bodies } = await joined([{ id: 1, x: 1, ...at(1) }], server);
  const link = { carry: (send: () => void) => send() };
  eachTick((tick) => {
    const entry = at(tick);
    if (entry || tick % 10 === 0) link.carry(() => server.snapshot(tick, entry ? [{ id: 1, ...entry }] : []));
  });
  async function draw(milliseconds: number, field: "x" | "heading" = "x"): Promise<number[]> {
    const drawn: number[] = [];
    await play(client, milliseconds, 200, () => drawn.push(bodies.smooth(1)?.[field] ?? NaN));
    return drawn;
  }
  /** How many ticks the picture is behind the server, for a body whose x is the tick. */
  const delay = async () => 1 + (performance.now() + 5) / 20 - ((await draw(5))[0] ?? NaN);
  return { server, client, link, draw, delay };
}

const steady = (tick: number) => ({ x: tick });

test("a steady body moves evenly between snapshots, just over one behind", async () => {
  const { draw, delay } = await watch(steady);
  await draw(1000);
  for (const step of steps(await draw(500))) expect(step).toBeCloseTo(0.25);
  expect(await delay()).toBeCloseTo(1.25);
});

test("an angle takes the shorter arc", async () => {
  const { draw } = await watch((tick) => ({ x: 0, heading: tick % 2 ? 3 : -3 }));
  const headings = (await draw(500, "heading")).map(Math.abs);
  expect(Math.min(...headings)).toBeCloseTo(3);
  expect(Math.max(...headings)).toBeGreaterThan(3.1);
});

test("after an idle spell a body sets off from where it stood, at its own speed", async () => {
  const { draw } = await watch((tick) => (tick > 100 ? { x: tick - 99, hold: (tick - 100) * 2 } : undefined));
  const moves = steps(await draw(2500));
  expect(Math.max(...moves)).toBeCloseTo(0.25);
  expect(moves.slice(0, 400)).toEqual(Array(400).fill(0));
});

test("a teleport is never drawn on its way", async () => {
  const { draw } = await watch((tick) => (tick < 50 ? { x: 1 } : { x: 500, hold: (tick - 50) * 2 + 1 }));
  expect(new Set(await draw(2000))).toEqual(new Set([1, 500]));
});

test("the delay grows to cover jitter, and shrinks when it ends, without a jump", async () => {
  const { link, draw, delay } = await watch(steady, new FakeServer(false));
  await draw(1000);
  let held: (() => void)[] = [];
  link.carry = (send) => {
    if (held.push(send) < 5) return;
    for (const release of held) release();
    held = [];
  };
  await draw(2000);
  for (const step of steps(await draw(1000))) expect(step).toBeCloseTo(0.25);
  expect(await delay()).toBeCloseTo(5.25);

  link.carry = (send) => send();
  expect(Math.max(...steps(await draw(6000)))).toBeCloseTo(0.25 * 1.03);
  expect(await delay()).toBeCloseTo(1.25);
});

test("the delay covers the gap before a snapshot whose changes have come first", async () => {
  const { server, link, draw, delay } = await watch(steady);
  let tick = 1;
  link.carry = (send) => {
    if (++tick % 3 !== 0) return;
    server.changes(tick, []);
    send();
  };
  await draw(3000);
  expect(await delay()).toBeCloseTo(3.25);
});

test("a body whose change of owner comes late makes up the distance gradually", async () => {
  const { server, client, bodies } = await joined([{ id: 1, x: 1, mine: true }, { id: 2, x: 1 }]);
  eachTick((tick) => {
    if (tick === 50) server.changes(40, [{ id: 1, x: 40 }]);
    const body = tick < 40 ? [{ id: 1, x: tick, mine: true }] : tick >= 50 ? [{ id: 1, x: tick, age: tick - 40 }] : [];
    server.snapshot(tick, [...body, { id: 2, x: tick }]);
  });
  const drawn: number[] = [];
  await play(client, 3000, 200, () => drawn.push(bodies.smooth(1)?.x ?? NaN));
  expect(Math.max(...steps(drawn))).toBeLessThan(0.4);
  expect(bodies.smooth(1)?.x).toBeCloseTo(bodies.smooth(2)?.x ?? NaN);
});

test("at 150 ms and 5% loss, a steady body almost never stands still", async () => {
  const { client, draw } = await watch(steady);
  client.conditions = { rtt: 150, loss: 0.05 };
  await draw(3000);
  const moves = steps(await draw(10_000));
  expect(moves.filter((step) => step < 0.2).length / moves.length).toBeLessThan(0.01);
  expect(Math.min(...moves)).toBeGreaterThanOrEqual(0);
});

test.for(["hidden", "frozen"])("a tab that was %s is up to date on its first frame", async (state) => {
  const { link, draw, delay } = await watch(steady);
  await draw(1000);
  const held: (() => void)[] = [];
  if (state === "frozen") link.carry = (send) => held.push(send);
  await vi.advanceTimersByTimeAsync(5000);
  for (const release of held) release();
  expect(await delay()).toBeCloseTo(1.25);
});

test("a lasting rise in latency is followed", async () => {
  const { client, draw, delay } = await watch(steady);
  await draw(1000);
  client.conditions = { rtt: 800 };
  await draw(1000);
  expect(await delay()).toBeCloseTo(21.25);
});

test("a packet says which moment was drawn, or the newest tick if nothing is smoothed", async () => {
  const { server, client, draw } = await watch(steady);
  const seen = () => {
    client.send(NoteSchema);
    return decodePacket(2, server.messages.at(-1)?.subarray(1) ?? expect.unreachable()).seen / 256;
  };
  const drawn = await draw(1010);
  expect(seen()).toBeCloseTo(drawn.at(-1) ?? NaN);
  await play(client, 100);
  expect(seen()).toBe(client.stats().tick);
});

test("the round trip and the world's time allow for latency", async () => {
  const { client } = await watch(steady);
  client.conditions = { rtt: 200 };
  await play(client, 4000);
  expect(client.stats().rtt).toBe(200);
  expect(client.worldTime).toBeCloseTo(20 + performance.now());
});
