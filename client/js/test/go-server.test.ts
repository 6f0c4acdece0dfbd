// These tests talk to the real server on loopback, in real time.

import { beforeEach, expect, test } from "vitest";
import { connect, type Client, type ConnectOptions } from "../src/node.js";
import { BodySchema, CommandSchema, EverythingSchema, MoveSchema, NoteSchema, ScoreSchema } from "./gen/tactus/test/v1/test_pb.js";
import { until, useGoServer } from "./go-fixture.js";
import type { GoServer } from "./go-server.js";

const serve = useGoServer();
let server: GoServer;
let player: (options?: ConnectOptions) => Promise<Client>;

beforeEach(async () => {
  ({ server, player } = await serve());
}, 60_000);

test("players see each other, with hidden fields hidden and 64-bit values whole", async () => {
  const [ann, bob] = [await player({ name: " Ann " }), await player({ name: "Bob" })];
  const [bodies, things] = [ann.table("bodies", BodySchema), ann.table("things", EverythingSchema)];
  await ann.join("Arena");
  await bob.join("arena");
  await until(ann, () => bodies.size === 2);

  expect(ann.identity.name).toBe("Ann");
  expect(ann.transport).toBe("websocket");
  expect([...bodies].map(([id, { name, hand }]) => [name, hand, bodies.owns(id)])).toEqual([
    ["Ann", "ace", true],
    ["Bob", "", false],
  ]);
  expect(things.first()).toMatchObject({ big: 2n ** 64n - 1n, wide: -(2n ** 63n) });

  await bob.close();
  await until(ann, () => bodies.size === 1 && ann.stats().rtt > 0);
});

test("prediction computes the server's float32 to the last bit", async () => {
  const client = await player();
  const bodies = client.table("bodies", BodySchema);
  bodies.predict(MoveSchema, (body, move, seconds) => (body.x += move.dx * 100 * seconds));
  await client.join("arena");
  client.update();

  // One at a time, since a server that is short of CPU may discard a backlog.
  for (let i = 1; i <= 20; i++) {
    const before = bodies.mine()?.x;
    client.sendInput(MoveSchema, { dx: i / 7 });
    const predicted = bodies.smooth(bodies.myId)?.x;
    await until(client, () => bodies.mine()?.x !== before);
    expect(bodies.mine()?.x).toBe(predicted);
  }
});

test("packets go both ways, in order, up to the largest size", async () => {
  const client = await player();
  const notes: [number, number][] = [];
  let points = 0;
  client.handle(NoteSchema, ({ number, text }) => notes.push([number, text.length]));
  client.handle(ScoreSchema, (score) => (points = score.points));
  await client.join("arena");

  client.sendUnreliable(ScoreSchema, { points: 7 });
  const sent = Array.from({ length: 100 }, (_, i): [number, number] => [i, i === 50 ? 65_000 : i]);
  for (const [number, length] of sent) client.send(NoteSchema, { number, text: "x".repeat(length) });
  await client.flush();
  client.update();
  expect(notes).toEqual(sent);
  await until(client, () => points === 7);
});

test("a refused join leaves the session usable", async () => {
  const client = await player();
  await expect(client.join("moon")).rejects.toMatchObject({ code: "unknown_world" });
  await client.join("arena");
  await client.leave();
  await client.join("arena");
  client.update();
  expect(client.world).toMatchObject({ kind: "arena", tickRate: 60 });
});

test("a kick's reason reaches the player", async () => {
  const client = await player();
  await client.join("arena");
  client.send(CommandSchema, { name: "Be nice" });
  expect(await client.run()).toMatchObject({ code: "kicked", reason: "Be nice" });
});

test("a shutdown's reason reaches the player, and a later attempt says what to check", async () => {
  const { address, stop } = server;
  const client = await player();
  await stop();
  expect(await client.closed).toMatchObject({ code: "shutdown", reason: "Server shutting down" });
  await expect(connect({ address })).rejects.toThrow(/check that the server is running/);
});

test("a name that is too long is refused", async () => {
  await expect(player({ name: "é".repeat(65) })).rejects.toMatchObject({ code: "over_limit" });
});

test.for(["PORT", " LOCALHOST:PORT\r\n", "http://localhost:PORT/?name=Ann", "wss://127.0.0.1:PORT"])("%j connects", async (typed) => {
  const client = await player({ address: typed.replace("PORT", String(server.port)) });
  expect(client.identity.name).toBe("Guest");
});

test("a certificate hash trusts that certificate alone", async () => {
  await player({ certificateHash: server.hash.toUpperCase() });
  await expect(player({ certificateHash: "00".repeat(32) })).rejects.toThrow(/does not have the given hash/);
});
