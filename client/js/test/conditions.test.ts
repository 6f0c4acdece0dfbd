import { expect, test, vi } from "vitest";
import { Kind } from "../src/wire/message.js";
import { FakeServer, joined, play, useVirtualTime } from "./fake-server.js";
import { NoteSchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

test("loss drops its share of datagrams", async () => {
  const { server, client } = await joined();
  client.conditions = { loss: 0.2 };
  for (let i = 0; i < 2000; i++) client.sendUnreliable(NoteSchema);
  expect(server.messages.length / 2000).toBeCloseTo(0.8, 1);
});

test("on the stream loss is delay, and order is kept while the conditions change", async () => {
  const { server, client } = await joined([], new FakeServer(false));
  const numbers: number[] = [];
  client.handle(NoteSchema, ({ number }) => numbers.push(number));
  client.conditions = { rtt: 100, loss: 1 };
  server.packet(NoteSchema, { number: 1 });
  client.conditions = {};
  server.packet(NoteSchema, { number: 2 });
  await play(client, 190);
  expect(numbers).toEqual([]);
  await play(client, 10);
  expect(numbers).toEqual([1, 2]);
});

test("a close reason is not overtaken by the hang-up", async () => {
  const { server, client } = await joined();
  client.conditions = { rtt: 300 };
  server.control({ case: "close", value: { code: "shutdown" } });
  server.listener.end();
  await vi.advanceTimersByTimeAsync(150);
  expect([client.error?.code, vi.getTimerCount()]).toEqual(["shutdown", 0]);
});

test("pings are answered even when timers do not fire", async () => {
  const { server, client } = await joined();
  client.conditions = { rtt: 300 };
  for (let i = 0; i < 10; i++) {
    server.send(Uint8Array.of(Kind.ping, i));
    vi.spyOn(performance, "now").mockReturnValue(1000 * (i + 1));
  }
  expect(server.messages).toHaveLength(8);
});

test.for([{ loss: 5 }, { rtt: -1 }, { rtt: NaN }])("%o is refused, by name", async (conditions) => {
  await expect(new FakeServer().connect({ conditions })).rejects.toThrow(new RegExp(`^${Object.keys(conditions).join()} is`));
});
