import { expect, test, vi } from "vitest";
import { FakeNetwork } from "./fake-network.js";
import { eachTick, FakeServer, joined, play, steps, useVirtualTime } from "./fake-server.js";

useVirtualTime();

const failureOf = (call: Promise<unknown>) => call.then(() => expect.unreachable(), (error: unknown) => error);
const joinsOf = ({ controls }: FakeServer) => controls.filter((control) => control.case === "join").length;

test.for([true, false])("a body is drawn evenly while snapshots thin out and come back; datagrams: %s", async (hasDatagrams) => {
  const { server, client, bodies } = await joined([{ id: 1, x: 1 }], new FakeServer(hasDatagrams));
  const announcements = new Map([[100, 2], [150, 3], [200, 4], [350, 1]]);
  const strideAt = (tick: number) => (tick < 110 || tick >= 350 ? 1 : Math.min(4, 2 + Math.floor((tick - 110) / 50)));
  let sent = 1;
  eachTick((tick) => {
    const stride = announcements.get(tick);
    if (stride) server.control({ case: "pace", value: { stride } });
    if (tick - sent >= strideAt(tick)) server.snapshot((sent = tick), [{ id: 1, x: tick }]);
  });
  const drawn: number[] = [];
  await play(client, 13_000, 100, () => drawn.push(bodies.smooth(1)?.x ?? NaN));
  const moves = steps(drawn.slice(100));
  expect(Math.min(...moves)).toBeGreaterThan(0.44);
  expect(Math.max(...moves)).toBeLessThan(0.52);
  expect(sent - (drawn.at(-1) ?? NaN)).toBeLessThan(1.5);
});

test("connect backs off from a busy server, and gives up with its code", async () => {
  const network = new FakeNetwork();
  const times: number[] = [];
  network.greet = () => {
    times.push(performance.now());
    return "busy";
  };
  const failure = failureOf(network.connect());
  await vi.advanceTimersByTimeAsync(20_000);
  expect(await failure).toMatchObject({ code: "busy" });
  const pauses = steps(times);
  expect(new Set(pauses).size).toBeGreaterThan(4);
  for (const [i, pause] of pauses.entries()) {
    const longest = Math.min(1000 * 2 ** i, 4000);
    expect(pause).toBeGreaterThanOrEqual(longest / 2);
    expect(pause).toBeLessThanOrEqual(longest);
  }
});

async function busy() {
  const server = new FakeServer();
  server.refusal = "busy";
  return { server, client: await server.connect() };
}

test("a join outlasts a server that is busy for a while", async () => {
  const { server, client } = await busy();
  const joining = client.join("arena");
  await vi.advanceTimersByTimeAsync(3000);
  server.refusal = undefined;
  await vi.advanceTimersByTimeAsync(6000);
  await joining;
  expect(joinsOf(server)).toBeLessThan(6);
});

test("a join gives up on one that stays busy", async () => {
  const { server, client } = await busy();
  const failure = failureOf(client.join("arena"));
  await vi.advanceTimersByTimeAsync(15_000);
  expect(await failure).toMatchObject({ code: "busy" });
  expect(joinsOf(server)).toBeGreaterThan(4);
});

test.for(["leave", "cancel"])("a %s ends a join that waits to try again", async (how) => {
  const { server, client } = await busy();
  const cancel = new AbortController();
  const failure = failureOf(client.join("arena", cancel));
  await vi.advanceTimersByTimeAsync(100);
  if (how === "leave") client.leave().catch(() => undefined);
  else cancel.abort();
  expect(await failure).toMatchObject(how === "leave" ? { code: "busy" } : { name: "AbortError" });
  await vi.advanceTimersByTimeAsync(5000);
  expect(joinsOf(server)).toBe(1);
});
