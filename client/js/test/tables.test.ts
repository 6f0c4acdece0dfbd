import { createRegistry } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { arena, FakeServer, joined, useVirtualTime } from "./fake-server.js";
import { BodySchema, NoteSchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

async function logged() {
  const { server, client, bodies } = await joined([{ id: 5, x: 1 }]);
  const log: string[] = [];
  client.onJoin(({ kind }) => log.push(`join ${kind}`));
  client.onLeave(({ code }) => log.push(`${code} with ${bodies.size}`));
  client.handle(NoteSchema, () => log.push("packet"));
  bodies.onEnter((id) => log.push(`enter ${id}`));
  bodies.onChange((id, before, after) => log.push(`change ${id} from ${before.x} to ${after.x}`));
  bodies.onLeave((id) => log.push(`leave ${id}`));
  const frame = () => (client.update(), log.splice(0));
  expect(frame()).toEqual(["join arena", "enter 5"]);
  return { server, client, bodies, frame };
}

test("entities enter and change before packets are handled, and leave after", async () => {
  const { server, bodies, frame } = await logged();
  server.packet(NoteSchema, {});
  server.changes(2, [{ id: 5, x: 2, age: 1 }, { id: 6, x: 0 }]);
  expect(bodies.get(5)?.x).toBe(1);
  expect(frame()).toEqual(["change 5 from 1 to 2", "enter 6", "packet"]);

  server.changes(3, [], { left: [5] });
  server.packet(NoteSchema, {});
  expect(frame()).toEqual(["packet", "leave 5"]);
});

test("a repeated value is no change", async () => {
  const { server, frame } = await logged();
  server.snapshot(2, [{ id: 5, x: 1 }]);
  expect(frame()).toEqual([]);
});

test("leaving a world empties the tables, and the next view fills them afresh", async () => {
  const { server, client, frame } = await logged();
  server.control({ case: "left", value: { code: "world_ended" } });
  expect(frame()).toEqual(["leave 5", "world_ended with 0"]);
  expect(client.world).toBeUndefined();

  server.control({ case: "view", value: { ...arena, number: 2, kind: "lobby" } });
  server.changes(1, [{ id: 5, x: 9 }]);
  server.snapshot(2, [{ id: 5, x: 3 }]); // of the old view
  expect(frame()).toEqual(["join lobby", "enter 5"]);
  expect(client.state(createRegistry(BodySchema)).get("bodies")?.get(5)).toMatchObject({ x: 9 });
});

test("entities are in the order of their ids, whenever they entered", async () => {
  const { server, client, bodies, frame } = await logged();
  server.changes(2, [{ id: 9, x: 3, mine: true }, { id: 2, x: 4 }]);
  frame();
  expect([...bodies].map(([id]) => id)).toEqual([2, 5, 9]);
  expect([bodies.first()?.x, bodies.mine()?.x, bodies.myId]).toEqual([4, 3, 9]);
  expect([9, 5, 77].map((id) => bodies.owns(id))).toEqual([true, false, false]);
  expect(client.table("absent", NoteSchema).first()).toBeUndefined();
});

test("a table that is declared twice, or with the wrong type, says so", async () => {
  const server = new FakeServer();
  const client = await server.connect();
  client.table("bodies", NoteSchema);
  expect(() => client.table("bodies", BodySchema)).toThrow("declared twice");
  server.control({ case: "view", value: arena });
  expect(client.update()?.reason).toBe('Table "bodies" holds tactus.test.v1.Body, but the client declared it with tactus.test.v1.Note');
});
