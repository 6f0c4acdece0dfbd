import { expect, test, vi } from "vitest";
import { isWithdrawn, type Client } from "../src/index.js";
import { FakeNetwork, FakeTab } from "./fake-network.js";
import { useVirtualTime, type FakeServer } from "./fake-server.js";
import { NoteSchema, ScoreSchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

const notSent = "(the request was not sent, and had no effect)";
const sent = "(the request was sent, and may have had its effect)";

const failureOf = (call: Promise<unknown>) => call.then(() => expect.unreachable(), (error: unknown) => error);
const buy = (client: Client, timeout: number) => failureOf(client.request(NoteSchema, ScoreSchema, {}, { timeout }));
const asked = ({ controls }: FakeServer) => controls.map((control) => control.case).filter((name) => name !== "hello" && name !== "receipt");

async function connected() {
  const network = new FakeNetwork();
  const client = await network.connect();
  function cut(): void {
    network.state = "refusing";
    network.server.listener.end();
  }
  async function mend(): Promise<void> {
    network.state = "up";
    await vi.advanceTimersByTimeAsync(2000);
  }
  return { network, client, cut, mend };
}

test("what times out or is cancelled during an outage is withdrawn", async () => {
  const { network, client, cut, mend } = await connected();
  cut();
  client.send(NoteSchema, { number: 1 });
  const cancel = new AbortController();
  const calls = [client.join("arena", cancel), client.leave(cancel), client.list("arena", {}, cancel), client.flush(cancel)].map(failureOf);
  const late = buy(client, 500);
  client.send(NoteSchema, { number: 2 });
  cancel.abort();
  await vi.advanceTimersByTimeAsync(500);
  await mend();

  expect([asked(network.server), network.server.numbers]).toEqual([[], [1, 2]]);
  expect(await late).toMatchObject({ code: "timeout", message: `The server did not answer in time ${notSent}` });
  for (const error of await Promise.all(calls)) expect(error).toMatchObject({ name: "AbortError", cause: cancel.signal.reason as unknown });
  expect((await Promise.all([late, ...calls])).map(isWithdrawn)).toEqual([true, true, true, true, true]);
});

test.for([0, 1, 2])("a request that left may have had its effect, and is not sent again to a server that has %i frames", async (received) => {
  const { network, client, cut, mend } = await connected();
  client.send(NoteSchema, { number: 1 });
  const late = buy(client, 500);
  client.send(NoteSchema, { number: 2 });
  cut();
  await vi.advanceTimersByTimeAsync(500);
  expect([String(await late), isWithdrawn(await late)]).toEqual([expect.stringContaining(sent), false]);

  network.greet = () => ({ received: BigInt(received) });
  await mend();
  const { server } = network;
  expect([asked(server), server.numbers]).toEqual([[], received > 0 ? [2] : [1, 2]]);
  server.control({ case: "receipt", value: { received: BigInt(received + server.numbers.length) } });
  expect(client.update()).toBeUndefined();
});

test("a reloaded page does not send what the old one gave up", async () => {
  const tab = new FakeTab();
  const { network, client } = await connected();
  const late = buy(client, 500);
  client.send(NoteSchema, { number: 1 });
  await vi.advanceTimersByTimeAsync(500);
  await late;
  tab.reload();
  await network.connect();
  expect([network.hellos[1]?.resume?.token, asked(network.server), network.server.numbers]).toEqual(["resume-1", [], [1]]);
});

test("a lost session says which requests had left", async () => {
  const { network, client, cut, mend } = await connected();
  const early = buy(client, 60_000);
  cut();
  const late = buy(client, 60_000);
  network.forget();
  await mend();
  expect([await early, await late]).toMatchObject([{ code: "lost" }, { code: "lost" }]);
  expect([String(await early), String(await late)]).toEqual([expect.stringContaining(sent), expect.stringContaining(notSent)]);
});

test("a client that ends says which requests had left", async () => {
  const { client, cut } = await connected();
  const early = buy(client, Infinity);
  cut();
  const late = buy(client, Infinity);
  await vi.advanceTimersByTimeAsync(61_000);
  expect(await early).toBe(client.error);
  expect(await late).toMatchObject({ code: "lost", message: `Connection lost ${notSent}` });
  expect([isWithdrawn(await early), isWithdrawn(await late)]).toEqual([false, true]);
});

test("no more than a window goes ahead of the server's count, until the client closes", async () => {
  const network = new FakeNetwork();
  network.greet = () => ({ maxPacket: 100_000, window: 256 << 10 });
  const client = await network.connect();
  const { server } = network;
  for (let number = 1; number <= 10; number++) client.send(NoteSchema, { number, text: "a".repeat(60_000) });
  expect(server.numbers).toHaveLength(5);
  server.control({ case: "receipt", value: { received: 2n } });
  expect(server.numbers).toHaveLength(7);
  void client.close();
  expect(server.numbers).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
});
