import { createRegistry } from "@bufbuild/protobuf";
import { expect, test, vi } from "vitest";
import { SessionError } from "../src/index.js";
import { Kind } from "../src/wire/message.js";
import { encodePacket, typeOf } from "../src/wire/packet.js";
import { FakeNetwork } from "./fake-network.js";
import { FakeServer, joined, useVirtualTime } from "./fake-server.js";
import { NoteSchema, ScoreSchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

test("the game's versions go both ways", async () => {
  const network = new FakeNetwork();
  network.greet = () => ({ gameVersion: "1.5" });
  const client = await network.connect({ gameVersion: "1.4" });
  expect([network.hellos[0]?.gameVersion, client.serverGameVersion]).toEqual(["1.4", "1.5"]);
});

test("a server of another version is refused, and nothing is left running", async () => {
  const server = new FakeServer();
  server.version = 1;
  await expect(server.connect()).rejects.toMatchObject({
    code: "wrong_version",
    reason: "Wrong protocol version: the client speaks 2 and the server speaks 1",
  });
  expect([server.hungUp, vi.getTimerCount()]).toEqual([true, 0]);
});

test("a server that pings but never welcomes times out", async () => {
  const server = new FakeServer();
  server.mute = true;
  setInterval(() => server.send(Uint8Array.of(Kind.ping, 1)), 1000);
  const failure = server.connect().catch((error: unknown) => error);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(await failure).toMatchObject({ code: "timeout" });
});

test.for([
  [39_999, "p1"],
  [40_001, "timeout"],
] as const)("a server that asks for 30 s to check a login, and welcomes after %i ms, gives %s", async ([time, outcome]) => {
  const server = new FakeServer();
  server.mute = true;
  setInterval(() => server.send(Uint8Array.of(Kind.ping, 1)), 1000);
  const connecting = server.connect().then(({ identity }) => identity.id, (error: unknown) => (error as { code: string }).code);
  await vi.advanceTimersByTimeAsync(0);
  expect(server.controls).toMatchObject([{ case: "hello", value: { version: 2 } }]);
  server.control({ case: "wait", value: { milliseconds: 30_000n } });
  await vi.advanceTimersByTimeAsync(time);
  server.control({ case: "welcome", value: { version: 2, playerId: "p1" } });
  expect(await connecting).toBe(outcome);
});

test.for([
  ["a corrupt snapshot", [Kind.snapshot, 1, 1, 2, 0, 0x16, 1, 3, 0], "Malformed snapshot: it is cut short"],
  ["a corrupt control message", [Kind.control, 0x0a, 9], "Malformed control message"],
  ["a packet without a type", [Kind.packet, 1], "Malformed packet"],
  ["a ping without a stamp", [Kind.ping], "Malformed ping"],
  ["an unknown kind", [99], "kind 99 is not expected here"],
] as const)("%s ends the session with a reason that the server hears too", async ([, message, reason]) => {
  const { server, client } = await joined();
  const running = client.run();
  server.send(Uint8Array.from(message));
  const cause = await running;
  expect(cause).toBeInstanceOf(SessionError);
  expect(cause.reason).toContain(reason);
  expect(server.controls.at(-1)).toMatchObject({ case: "close", value: { code: "protocol_error", reason: cause.reason } });
});

test("a packet that does not decode ends the session, and update returns why", async () => {
  const { server, client } = await joined();
  client.handle(NoteSchema, () => expect.unreachable());
  server.send(encodePacket({ type: typeOf(NoteSchema.typeName), seen: 0, payload: Uint8Array.of(0x12, 9) }));
  server.packet(ScoreSchema, {});
  expect(client.update()?.reason).toContain("Malformed tactus.test.v1.Note");

  const later = vi.fn();
  client.handle(ScoreSchema, later);
  expect([client.update(), later.mock.calls]).toEqual([client.error, []]);
});

test("without reconnecting, 3 s of silence ends the client, and fails a waiting request", async () => {
  const server = new FakeServer();
  const client = await server.connect({ reconnectTimeout: 0 });
  server.mute = true;
  const failure = client.join("arena").catch((error: unknown) => error);
  await vi.advanceTimersByTimeAsync(2999);
  expect(client.error).toBeUndefined();
  await vi.advanceTimersByTimeAsync(1);
  expect(await failure).toMatchObject({ code: "lost" });
  await expect(client.leave()).rejects.toBe(client.error);
});

test("packets that came before the end are handled before the reason is returned", async () => {
  const { server, client } = await joined();
  const handler = vi.fn();
  client.handle(NoteSchema, handler);
  server.packet(NoteSchema, { text: "bye" });
  server.control({ case: "close", value: { code: "kicked", reason: "Out" } });
  server.listener.end();
  expect(await client.run()).toMatchObject({ code: "kicked", message: "Out" });
  expect(handler).toHaveBeenCalledOnce();
  expect([server.hungUp, vi.getTimerCount()]).toEqual([true, 0]);
});

test("close waits up to 2 s for the server to hang up, and later packets go nowhere", async () => {
  const { server, client } = await joined();
  const closing = client.close();
  client.send(NoteSchema);
  await vi.advanceTimersByTimeAsync(1999);
  expect(server.hungUp).toBe(false);
  await vi.advanceTimersByTimeAsync(1);
  await closing;
  expect([server.hungUp, server.messages, client.error?.code]).toEqual([true, [], "closed"]);
});

test("a cancelled join gives up the seat that it may get", async () => {
  const server = new FakeServer();
  const client = await server.connect();
  server.mute = true;
  const cancel = new AbortController();
  const joining = client.join("arena", cancel);
  cancel.abort(new Error("changed my mind"));
  await expect(joining).rejects.toThrow("changed my mind");
  expect(server.controls.map((control) => control.case)).toEqual(["hello", "receipt", "join", "leave"]);
});

test("an overtaken unreliable packet is dropped, and a handler of all packets sees the rest", async () => {
  const { server, client } = await joined();
  const seen: unknown[] = [];
  client.handleAll(createRegistry(ScoreSchema), (packet) => seen.push(packet.$typeName));
  client.handle(ScoreSchema, ({ points }) => seen.push(points));
  for (const sequence of [1, 3, 2, 3]) server.packet(ScoreSchema, { points: sequence }, sequence);
  server.packet(NoteSchema, {});
  client.update();
  expect(seen).toEqual([ScoreSchema.typeName, 1, ScoreSchema.typeName, 3]);
});

test("a packet over the server's limit is refused at once, and the session goes on", async () => {
  const { client } = await joined();
  expect(() => client.send(NoteSchema, { text: "x".repeat(1000) })).toThrow("Packet too large: 1003 bytes, and the limit is 1000");
  expect(client.error).toBeUndefined();
});

test("a backlog drops unreliable packets first, and the connection at 64 MiB", async () => {
  const { server, client } = await joined([], new FakeServer(false));
  server.backlog = 1 << 20;
  client.sendUnreliable(NoteSchema);
  client.send(NoteSchema);
  expect(server.messages.map(([kind]) => kind)).toEqual([Kind.packet]);
  server.backlog = 64 << 20;
  client.send(NoteSchema);
  expect(server.controls.at(-1)).toMatchObject({ case: "close", value: { code: "overflow" } });
});

test("a handler's exception rejects run, and loses neither the session nor later packets", async () => {
  const { server, client } = await joined();
  const handler = vi.fn().mockImplementationOnce(() => {
    throw new Error("bug in the game");
  });
  client.handle(NoteSchema, handler);
  server.packet(NoteSchema, {});
  server.packet(NoteSchema, {});
  const failure = client.run().catch((error: unknown) => error);
  await vi.advanceTimersByTimeAsync(100);
  expect(await failure).toEqual(new Error("bug in the game"));
  expect(handler).toHaveBeenCalledTimes(1);
  expect(client.update()).toBeUndefined();
  expect(handler).toHaveBeenCalledTimes(2);
});

test("run makes 60 frames a second where there are no animation frames", async () => {
  const { client } = await joined();
  const frame = vi.fn();
  void client.run(frame);
  await vi.advanceTimersByTimeAsync(2005);
  expect(frame).toHaveBeenCalledTimes(120);
});

test("a tab without frames or timers answers pings, acknowledges, and holds about 1 MiB of packets", async () => {
  const { server, client, bodies } = await joined([{ id: 1, x: 0 }]);
  let handled = 0;
  client.handle(NoteSchema, ({ number }) => expect(number).toBe(handled++));
  client.update();
  vi.clearAllTimers();
  for (let i = 0; i < 600; i++) {
    await vi.advanceTimersByTimeAsync(1000);
    server.send(Uint8Array.of(Kind.ping, 1));
    server.snapshot(2 + i * 50, [{ id: 1, x: i }]);
    server.packet(NoteSchema, { number: i, text: "x".repeat(10_000) });
    expect(i - handled).toBeLessThan(105);
  }
  expect([server.messages.length, server.reports.at(-1)?.newest]).toEqual([600, 600]);
  expect(client.update()).toBeUndefined();
  expect([handled, bodies.get(1)?.x]).toEqual([600, 599]);
});

test("an ack waits 25 ms for company, but not behind 16 datagrams", async () => {
  const { server, client } = await joined();
  for (let i = 0; i < 20; i++) server.snapshot(2, []);
  await vi.advanceTimersByTimeAsync(25);
  client.update();
  expect(server.reports.map(({ newest }) => newest)).toEqual([1, 17, 20]);
});
