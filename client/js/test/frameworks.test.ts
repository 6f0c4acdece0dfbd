// What user-interface frameworks do to a client. React's strict mode runs an effect, its clean-up and the effect again, in one task.

import { reactive, ref } from "@vue/reactivity";
import { expect, test, vi } from "vitest";
import type { Client } from "../src/index.js";
import { FakeServer, joined, useVirtualTime } from "./fake-server.js";
import { BodySchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

function mount(client: Client) {
  const stop = new AbortController();
  const outcome = client.join("arena", stop).then(() => "joined", (error: unknown) => (error === stop.signal.reason ? "cancelled" : error));
  return { outcome, unmount: () => stop.abort() };
}

const moves = ({ controls }: FakeServer) => controls.map((control) => control.case).filter((name) => name === "join" || name === "leave");

test("a join that follows a cancelled one keeps its seat", async () => {
  const server = new FakeServer();
  const client = await server.connect();
  const first = mount(client);
  first.unmount();
  const second = mount(client);
  await vi.advanceTimersByTimeAsync(2000);
  expect([await first.outcome, await second.outcome, moves(server)]).toEqual(["cancelled", "joined", ["join", "leave", "join"]]);
});

test.for([
  [[0], []],
  [[1], []],
  [[0, 1], ["leave"]],
] as const)("of two joins, cancelling %j is followed by %j", async ([cancelled, after]) => {
  const server = new FakeServer();
  const client = await server.connect();
  const mounts = [mount(client), mount(client)];
  for (const i of cancelled) mounts[i]?.unmount();
  await vi.advanceTimersByTimeAsync(2000);
  expect(moves(server)).toEqual(["join", "join", ...after]);
});

test("a cancelled join does not give up a seat that the player had, as after a reload", async () => {
  const server = new FakeServer();
  server.greet = () => ({ seated: true });
  const connecting = server.connect();
  await vi.advanceTimersByTimeAsync(2000);
  mount(await connecting).unmount();
  await vi.advanceTimersByTimeAsync(2000);
  expect(moves(server)).toEqual(["join"]);
});

test("a table that is declared again is the same table", async () => {
  const { client, bodies } = await joined([{ id: 1, x: 5 }]);
  expect(client.table("bodies", BodySchema)).toBe(bodies);
});

test("a client and its tables work from inside Vue's state", async () => {
  const { client, bodies } = await joined([{ id: 1, x: 5 }]);
  const [held, state] = [ref(client), reactive({ game: { bodies } })];
  held.value.update();
  expect([held.value.world?.kind, state.game.bodies.get(1)?.x]).toEqual(["arena", 5]);
});
