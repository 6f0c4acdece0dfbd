import { expect, test, vi } from "vitest";
import { SessionError, type ConnectOptions } from "../src/index.js";
import { Kind } from "../src/wire/message.js";
import { FakeNetwork, FakeTab } from "./fake-network.js";
import { arena, play, steps, useVirtualTime } from "./fake-server.js";
import { BodySchema, MoveSchema, NoteSchema, ScoreSchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

/** Returns a client in a world. The server has counted one frame of its, and sent two. */
async function seated(options: ConnectOptions = {}) {
  const network = new FakeNetwork();
  const client = await network.connect(options);
  const bodies = client.table("bodies", BodySchema);
  const joining = client.join("arena");
  await vi.advanceTimersByTimeAsync(0);
  network.server.changes(1, [{ id: 1, x: 0 }]);
  await joining;
  network.server.control({ case: "receipt", value: { received: 1n } });
  network.greet = () => ({ received: 1n, seated: true });
  client.update();

  const told: string[] = [];
  client.onDrop(({ code }) => told.push(`drop ${code}`));
  client.onReconnect((resumed) => told.push(resumed ? "resumed" : "new session"));
  client.onJoin(({ kind }) => told.push(`join ${kind}`));
  client.onLeave(({ code }) => told.push(`leave ${code}`));
  return { network, client, bodies, told };
}

test("after 3 s of silence the session resumes, and only what the server lacks is sent again", async () => {
  const { network, client, told } = await seated({ token: "secret" });
  network.server.mute = true;
  network.greet = () => ({ received: 2n });
  for (const number of [1, 2]) client.send(NoteSchema, { number });
  await play(client, 2990);
  expect([client.connected, told]).toEqual([true, []]);
  await play(client, 10);
  expect([client.connected, told, client.error]).toEqual([false, ["drop lost"], undefined]);
  client.send(NoteSchema, { number: 3 });

  await play(client, 100);
  expect([client.connected, client.transport, told]).toEqual([true, "websocket", ["drop lost", "resumed"]]);
  expect(network.hellos[1]).toMatchObject({ token: "", guestKey: "", resume: { playerId: "p1", token: "resume-1", received: 2n } });
  expect(network.server.controls[1]).toMatchObject({ case: "receipt", value: { received: 2n } });
  expect(network.server.numbers).toEqual([2, 3]);
});

test("receipts count packets and control messages, each second and after 32 KiB", async () => {
  const { network } = await seated();
  const { server } = network;
  const receipts = () => server.controls.flatMap((control) => (control.case === "receipt" ? [control.value.received] : []));
  server.packet(ScoreSchema, {}, 1);
  server.send(Uint8Array.of(Kind.control, 0xfa, 0x01, 0)); // of a newer kind
  await vi.advanceTimersByTimeAsync(2000);
  server.packet(NoteSchema, { text: "x".repeat(32 << 10) });
  expect(receipts()).toEqual([0n, 3n, 4n]);
});

test.for([0n, 2n])("a receipt for %s frames, when one was sent and counted, is malformed", async (received) => {
  const { network, client } = await seated();
  network.server.control({ case: "receipt", value: { received } });
  expect(client.error?.reason).toContain("Malformed receipt");
});

test("while dropped the tables stay and no inputs are sampled; the new view starts afresh", async () => {
  const { network, client, bodies, told } = await seated();
  const sample = vi.fn(() => ({ dx: 1 }));
  client.sampleInputs(MoveSchema, sample);
  network.server.packet(ScoreSchema, {}, 9);
  network.state = "refusing";
  network.server.listener.end();
  await play(client, 1000);
  expect([bodies.size, sample.mock.calls]).toEqual([1, []]);

  network.state = "up";
  await play(client, 2000);
  const scored = vi.fn();
  client.handle(ScoreSchema, scored);
  network.server.control({ case: "view", value: { ...arena, number: 2 } });
  network.server.changes(200, [{ id: 2, x: 0 }]);
  network.server.packet(ScoreSchema, {}, 1);
  await play(client, 10);
  expect(told).toEqual(["drop lost", "resumed", "join arena"]);
  expect([[...bodies].map(([id]) => id), network.server.inputs[0]?.number]).toEqual([[2], 1]);
  expect(scored).toHaveBeenCalledOnce();
});

test.for(["refusing", "hanging"] as const)("attempts on a %s network are jittered, at most 2 s apart, and end in time", async (state) => {
  const { network, client } = await seated({ reconnectTimeout: 30_000 });
  network.state = state;
  network.server.listener.end();
  await vi.advanceTimersByTimeAsync(29_999);
  expect(client.error).toBeUndefined();
  expect(network.attempts.filter(({ signal }) => signal && !signal.aborted)).toHaveLength(5);
  await vi.advanceTimersByTimeAsync(1);

  const gaps = steps(network.attempts.map(({ time }) => time));
  expect(gaps[0]).toBeLessThanOrEqual(100);
  expect(Math.max(...gaps)).toBeLessThanOrEqual(2000);
  expect(new Set(gaps).size).toBeGreaterThan(15);
  expect([client.error?.code, vi.getTimerCount(), network.attempts.at(-1)?.signal?.aborted]).toEqual(["lost", 0, true]);
  expect(client.error?.cause).toEqual(state === "refusing" ? new SessionError("unreachable", "Cannot connect") : undefined);
});

test.for(["online", "visibilitychange", "pageshow"])("the event %s brings an attempt at once", async (event) => {
  const tab = new FakeTab();
  const { network, client } = await seated();
  network.state = "hanging";
  network.server.listener.end();
  await vi.advanceTimersByTimeAsync(100);
  network.state = "up";
  tab.emit(event);
  await vi.advanceTimersByTimeAsync(0);
  expect(client.connected).toBe(true);
});

/** Has time pass with no timer firing. Those that are due then fire late. */
function freeze(milliseconds: number): void {
  const now = performance.now.bind(performance);
  performance.now = () => now() + milliseconds;
}

test("a page that was held up hears what is waiting before it judges the server", async () => {
  const { network, client } = await seated();
  network.server.mute = true;
  for (let i = 0; i < 3; i++) {
    freeze(60_000);
    await vi.advanceTimersToNextTimerAsync();
    network.server.send(Uint8Array.of(Kind.ping, 1));
  }
  expect(client.connected).toBe(true);

  for (let i = 0; i < 2; i++) {
    freeze(60_000);
    await vi.advanceTimersToNextTimerAsync();
  }
  expect(client.connected).toBe(false);
});

test.for([
  [true, ["drop lost", "new session"]],
  [false, ["drop lost", "new session", "leave lost"]],
] as const)("a session that cannot resume gives way to a new login (seated: %s)", async ([isSeated, want]) => {
  let tokens = 0;
  const { network, client, told } = await seated({ name: "Ann", token: () => Promise.resolve(`token-${++tokens}`) });
  const failure = client.request(NoteSchema, NoteSchema).catch((error: unknown) => error);
  network.forget("relogin", { seated: isSeated });
  network.server.listener.end();
  client.send(NoteSchema, { number: 1 });
  await play(client, 200);
  client.send(NoteSchema, { number: 2 });

  expect(told).toEqual(want);
  expect(await failure).toMatchObject({ code: "lost" });
  expect(network.hellos[2]).toMatchObject({ name: "Ann", token: "token-2", guestKey: network.hellos[0]?.guestKey });
  expect(network.hellos[0]).toMatchObject({ automatic: false, clientId: expect.stringMatching(/.{16}/) as string });
  expect(network.hellos[2]).toMatchObject({ automatic: true, clientId: network.hellos[0]?.clientId });
  expect(network.server.numbers).toEqual([2]);
});

test("an overflow starts a new session, and a token function that fails is asked again", async () => {
  const token = vi.fn().mockReturnValueOnce("a").mockRejectedValueOnce(new Error("offline")).mockReturnValue("b");
  const { network, client, told } = await seated({ token });
  network.greet = () => ({ seated: true });
  network.server.control({ case: "close", value: { code: "overflow" } });
  await play(client, 1100);
  expect(told).toEqual(["drop overflow", "new session"]);
  expect(network.hellos.map(({ token }) => token)).toEqual(["a", "b"]);
});

test.for(["kicked", "replaced", "shutdown", "expired_token", "newer_code"])("%s is final, also as the answer to a resume", async (code) => {
  const [first, second] = [await seated(), await seated()];
  first.network.server.control({ case: "close", value: { code } });
  second.network.greet = () => code;
  second.network.server.listener.end();
  await vi.advanceTimersByTimeAsync(10_000);
  expect([first.client.update()?.code, first.told, first.network.attempts.length]).toEqual([code, [], 1]);
  expect([second.client.update()?.code, second.network.attempts.length, vi.getTimerCount()]).toEqual([code, 2, 0]);
});

test("a handshake that goes dark is given up in a way that keeps the seat", async () => {
  const { network, client } = await seated();
  const { greet } = network;
  network.greet = () => ((network.server.mute = true), undefined);
  network.server.listener.end();
  await vi.advanceTimersByTimeAsync(100);
  network.greet = greet;
  await vi.advanceTimersByTimeAsync(5000);
  expect(network.servers[1]?.controls.at(-1)).toMatchObject({ case: "close", value: { code: "lost" } });
  expect([client.connected, network.hellos[2]?.resume?.token]).toEqual([true, "resume-1"]);
});

test("close while dropped ends the attempts and the requests", async () => {
  const { network, client } = await seated();
  network.state = "hanging";
  network.server.listener.end();
  const failure = client.flush().catch((error: unknown) => error);
  await vi.advanceTimersByTimeAsync(3000);
  await client.close();
  await vi.advanceTimersByTimeAsync(0);
  expect(await failure).toMatchObject({ code: "closed" });
  expect([vi.getTimerCount(), network.attempts.at(-1)?.signal?.aborted]).toEqual([0, true]);
});

test("32 MiB without a receipt is refused at the call, and the session goes on", async () => {
  const network = new FakeNetwork();
  network.greet = () => ({ maxPacket: 16 << 20 });
  const client = await network.connect();
  const big = { text: "x".repeat(12 << 20) };
  for (let i = 0; i < 2; i++) client.send(NoteSchema, big);
  expect(() => client.send(NoteSchema, big)).toThrow("Too much is waiting to be sent");
  network.server.control({ case: "receipt", value: { received: 1n } });
  client.send(NoteSchema, big);
  expect(network.server.messages).toHaveLength(3);
});

test("a reconnectTimeout that is no number is refused, by name", async () => {
  await expect(new FakeNetwork().connect({ reconnectTimeout: NaN })).rejects.toThrow("reconnectTimeout is NaN");
});
