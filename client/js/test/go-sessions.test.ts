// These tests talk to the real server on loopback, in real time.

import { expect, test, vi } from "vitest";
import { AlarmSchema, BodySchema, CommandSchema, EverythingSchema, ItemSchema, NoteSchema, ScoreSchema } from "./gen/tactus/test/v1/test_pb.js";
import { breakingProxy, until, useGoServer } from "./go-fixture.js";

const serve = useGoServer();

test("packets and requests go exactly once and in order, wherever the connection breaks", async () => {
  const { server, player } = await serve();
  const allowances = [30_000, 47_000, 21_000, 90_000, 64_000];
  const client = await player({ address: await breakingProxy(server, allowances) });
  const [echoes, resumes] = [[] as number[], [] as boolean[]];
  client.handle(NoteSchema, ({ number }) => echoes.push(number));
  client.onReconnect((resumed) => resumes.push(resumed));
  await client.join("arena");

  // A few at a time, so that frames are on their way in both directions at each break.
  const sent = Array.from({ length: 300 }, (_, i) => i);
  for (const number of sent) {
    client.send(NoteSchema, { number, text: "x".repeat(1000) });
    if (number % 10 < 9) continue;
    const { points } = await client.request(AlarmSchema, ScoreSchema, {}, { timeout: Infinity });
    expect(points).toBe((number + 1) / 10);
  }
  await client.flush();
  client.update();
  expect(echoes).toEqual(sent);
  expect([allowances, new Set(resumes)]).toEqual([[], new Set([true])]);
});

test.for(["guest", "user"])("after a crash a %s is back in its seat, and is told of the new session", async (who) => {
  const { server, player } = await serve();
  const token = vi.fn(() => (who === "user" ? "user:ann" : undefined));
  const client = await player({ token });
  const bodies = client.table("bodies", BodySchema);
  const [saved, reconnected, left] = [vi.fn(), vi.fn(), vi.fn()];
  client.handle(NoteSchema, saved);
  client.onReconnect(reconnected);
  client.onLeave(left);
  await client.join("arena");
  await client.request(AlarmSchema, ScoreSchema);
  client.send(CommandSchema, { name: "save" });
  await until(client, () => saved.mock.calls.length > 0);
  const seat = () => [client.identity.id, client.world?.key, bodies.myId];
  const before = seat();

  await server.crash();
  await until(client, () => reconnected.mock.calls.flat().includes(false));
  saved.mockClear();
  expect(await client.request(AlarmSchema, ScoreSchema)).toMatchObject({ points: 2 });
  client.send(NoteSchema);
  await until(client, () => saved.mock.calls.length > 0 && bodies.size === 1);
  expect(seat()).toEqual(before);
  expect(left).not.toHaveBeenCalled();
  expect(token.mock.calls.length).toBeGreaterThan(1);
});

test("a bad token and a weak guest key are refused", async () => {
  const { player } = await serve();
  await expect(player({ token: "forged" })).rejects.toMatchObject({ code: "bad_token", reason: "Unknown token" });
  await expect(player({ guestKey: "short" })).rejects.toThrow("at least 16 characters");
});

test("a second login replaces the first for good, and connects already in its seat", async () => {
  const { player } = await serve();
  const first = await player();
  await first.join("arena");
  const second = await player({ guestKey: first.guestKey });

  expect(await first.closed).toMatchObject({ code: "replaced" });
  expect(second.identity).toEqual(first.identity);
  await vi.waitUntil(() => second.world, 50_000); // connect waits only 2 s, which a busy machine may need
  expect(second.world).toEqual(first.world);
});

test("a world answers, refuses, or has no handler for a request", async () => {
  const client = await (await serve()).player();
  await expect(client.request(ItemSchema, ScoreSchema)).rejects.toMatchObject({ code: "unhandled" });
  await client.join("arena");
  expect(await client.request(ItemSchema, ScoreSchema, { weight: 7n })).toMatchObject({ points: 7 });
  await expect(client.request(ItemSchema, ScoreSchema, { weight: -1n })).rejects.toMatchObject({ code: "refused", reason: "Too light" });
  await expect(client.request(BodySchema, ScoreSchema)).rejects.toMatchObject({ code: "unhandled" });
  await expect(client.request(ItemSchema, NoteSchema)).rejects.toThrow("The answer to tactus.test.v1.Item is not a tactus.test.v1.Note");

  const refused = vi.fn();
  client.onRefusal(refused);
  client.send(ItemSchema, { weight: -1n });
  await client.flush();
  client.update();
  expect(refused.mock.calls).toMatchObject([[{ code: "refused", reason: "Too light" }]]);
});

test("worlds are created, listed, found by label or key, and watched", async () => {
  const { player } = await serve();
  const [ann, bob, cat, dan] = [await player(), await player(), await player(), await player()];
  const things = ann.table("things", EverythingSchema);
  await ann.join({ kind: "arena", labels: { mode: "duel" }, params: { schema: ItemSchema, value: { name: "moon" } } });
  await until(ann, () => things.first()?.text === "moon");
  const key = ann.world?.key;

  await bob.join({ kind: "arena", private: true });
  await cat.spectate({ kind: "arena", key: bob.world?.key });
  expect(cat.world).toMatchObject({ key: bob.world?.key, spectator: true });
  expect(await dan.list("arena")).toEqual([{ kind: "arena", key, labels: { mode: "duel" }, players: 1, capacity: 100, spectators: 0 }]);
  expect(await dan.list("arena", { mode: "race" })).toEqual([]);

  await dan.join({ kind: "arena", labels: { mode: "duel" }, new: true });
  expect(await dan.list("arena", { mode: "duel" })).toHaveLength(2);
  await dan.leave();
  await expect(dan.join({ kind: "arena", key: "nowhere" })).rejects.toMatchObject({ code: "unknown_world" });
  await expect(dan.join({ kind: "cave", private: true })).rejects.toMatchObject({ code: "refused" });
});

test("a transfer shows as a new view, with no leave", async () => {
  const client = await (await serve()).player();
  const bodies = client.table("bodies", BodySchema);
  const [kinds, left] = [new Set<string>(), vi.fn()];
  client.onJoin(({ kind }) => kinds.add(kind));
  client.onLeave(left);
  await client.join("arena");
  client.send(CommandSchema, { name: "travel" });
  await until(client, () => client.world?.kind === "cave" && bodies.size === 1);
  expect([...kinds]).toEqual(["arena", "cave"]);
  expect(left).not.toHaveBeenCalled();
});
