import { beforeEach, expect, test, vi } from "vitest";
import type { ConnectOptions } from "../src/index.js";
import { FakeNetwork, FakeTab } from "./fake-network.js";
import { arena, play, steps, useVirtualTime } from "./fake-server.js";
import { BodySchema, NoteSchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

const [a, b, c] = ["https://a.example", "https://b.example", "https://c.example"];
let network: FakeNetwork;

beforeEach(() => {
  network = new FakeNetwork();
});

const tried = () => network.attempts.map(({ node }) => node);
const tickets = () => network.hellos.map(({ ticket }) => ticket.length);

/** Returns a client at node A that has one body on show, and has received one numbered frame. */
async function seated(options: ConnectOptions = {}) {
  const client = await network.connect({ address: a, ...options });
  const bodies = client.table("bodies", BodySchema);
  network.server.control({ case: "view", value: arena });
  network.server.changes(1, [{ id: 1, x: 1 }]);
  client.update();
  const told: string[] = [];
  client.onDrop(({ code }) => told.push(`drop ${code}`));
  client.onReconnect((resumed) => told.push(resumed ? "resumed" : "new session"));
  client.onJoin(() => told.push("join"));
  return { client, bodies, told };
}

/** Returns the client or the error, after a time. */
async function outcome(options: ConnectOptions, time: number): Promise<unknown> {
  let result: unknown;
  const keep = (value: unknown) => (result = value);
  network.connect(options).then(keep, keep);
  await vi.advanceTimersByTimeAsync(time);
  return result;
}

test("a move is made at once, is no drop, and keeps the tables full and the requests waiting", async () => {
  const { client, bodies, told } = await seated({ reconnectTimeout: -1 });
  network.nodes.set(b, () => new URL(c));
  const flushed = client.flush();
  client.send(NoteSchema, { number: 1 });
  network.server.packet(NoteSchema, {}, 9);
  network.server.redirect(b);
  expect(client.connected).toBe(true);
  await vi.advanceTimersByTimeAsync(0);
  expect([tried(), tickets(), network.attempts[1]?.transport]).toEqual([[a, b, c], [0, 1, 1], "webtransport"]);
  expect([network.hellos[2]?.resume, network.server.numbers]).toMatchObject([{ token: "resume-1", received: 1n }, [1]]);

  client.update();
  client.handle(NoteSchema, () => told.push("note"));
  network.server.control({ case: "view", value: arena });
  network.server.control({ case: "reply", value: { request: 1 } });
  network.server.packet(NoteSchema, {}, 1);
  await flushed;
  await play(client, 100, 100, () => expect(bodies.get(1)?.x).toBe(1));
  network.server.changes(9, [{ id: 1, x: 2 }]);
  client.update();
  expect([bodies.get(1)?.x, told]).toEqual([2, ["join", "note"]]);
});

test("a new view that stays empty is entered after half a second", async () => {
  const { client, told } = await seated();
  network.server.redirect(b);
  await vi.advanceTimersByTimeAsync(0);
  network.server.control({ case: "view", value: arena });
  await play(client, 500);
  expect(told).toEqual(["join"]);
});

test.for(["a dead node", "nowhere"])("a move to %s is a drop", async (where) => {
  const { client, told } = await seated();
  network.nodes.set(b, "dead");
  if (where === "nowhere") network.server.control({ case: "close", value: { code: "moved" } });
  else network.server.redirect(b);
  await play(client, 1010);
  expect([told, tried().at(-1)]).toEqual([["drop lost", "resumed"], a]);
});

test("a node that joins after the welcome is tried too", async () => {
  const { client } = await seated();
  network.server.control({ case: "nodes", value: { addresses: [b] } });
  await play(client, 100);
  network.server.mute = true;
  network.nodes.set(a, "dead");
  await play(client, 6000);
  expect(tried().at(-1)).toBe(b);
});

test("a player is back within 10 s of a kill", async () => {
  network.nodes.set(a, () => ({ nodes: ["not an address", "http://127.0.0.1:1", b, c] }));
  const { client, told } = await seated();
  network.server.mute = true;
  network.nodes.set(a, "dead").set(c, "dead");
  network.nodes.set(b, ({ resume }) => (performance.now() < 6000 ? new URL(a) : resume ? "relogin" : { seated: true }));
  await play(client, 9000);
  expect([told, tried()[1], new Set(tried())]).toEqual([["drop lost", "new session"], a, new Set([a, b, c])]);
  expect(Math.max(...steps(network.attempts.slice(1).map(({ time }) => time)))).toBeLessThanOrEqual(1000);
});

test.for([new URL(b), new URL(a), "busy"])("connect outlasts the answer %s, with the same login", async (answer) => {
  const token = vi.fn(() => "login");
  network.nodes.set(a, () => (performance.now() < 3000 ? answer : {})).set(b, "dead");
  expect(await outcome({ address: a, token }, 7000)).toMatchObject({ connected: true });
  expect([token.mock.calls.length, network.hellos.at(-1)?.token]).toEqual([1, "login"]);
  expect(network.attempts.length).toBeLessThan(50);
});

test.for([
  [new URL(b), "unreachable", "b.example"],
  [new URL(a), "unreachable", "too many redirects"],
  ["busy", "busy", ""],
  ["shutdown", "shutdown", ""],
] as const)("connect gives up on the answer %s with %s", async ([answer, code, reason]) => {
  network.nodes.set(a, () => answer).set(b, "dead");
  expect(await outcome({ address: a }, 17_000)).toMatchObject({ code, reason: expect.stringContaining(reason) as string });
  expect(vi.getTimerCount()).toBe(0);
});

test("a bad ticket is left out, and named if nothing else works", async () => {
  const { client, told } = await seated({ reconnectTimeout: 3000 });
  network.nodes.set(b, ({ ticket }) => (ticket.length > 0 ? "bad_ticket" : {}));
  network.server.redirect(b);
  await play(client, 10);
  expect([tried(), tickets(), told]).toEqual([[a, b, b], [0, 1, 0], []]);

  network.nodes.set(a, () => new URL(b)).set(b, ({ ticket }) => (ticket.length > 0 ? "bad_ticket" : new URL(a)));
  network.server.listener.end();
  await play(client, 3000);
  expect(client.error?.code).toBe("bad_ticket");
});

test.for([`${a} , b.example:443,${c},`, [a, b, c]].map((address) => ({ address })))("of $address, the first that serves is used", async (options) => {
  await outcome(options, 2000);
  network.nodes.set(a, "dead").set(b, () => "shutdown");
  expect(await outcome(options, 1000)).toMatchObject({ connected: true });
  expect(tried()).toEqual([a, a, b, c]);
});

test("when every address fails, connect says so at once", async () => {
  network.state = "refusing";
  expect(await outcome({ address: [a, b] }, 0)).toMatchObject({ code: "unreachable", reason: "Cannot connect\nCannot connect" });
});

test("shutdown ends a session though other nodes are known", async () => {
  const { client } = await seated({ address: [a, b] });
  network.server.control({ case: "close", value: { code: "shutdown" } });
  expect(client.error?.code).toBe("shutdown");
});

test("a reloaded page follows a redirect to its session", async () => {
  const tab = new FakeTab();
  await seated();
  tab.reload();
  network.nodes.set(a, () => new URL(b));
  await network.connect({ address: a });
  expect([tried(), network.hellos[2]?.resume?.token]).toEqual([[a, a, b], "resume-1"]);
});

test.for([
  [a, "http://b.example:80", "https://b.example:80"],
  ["localhost:1", "http://127.0.0.1:2", "https://127.0.0.1:2"],
  ["http://localhost:1", "http://[::1]:2", "http://[::1]:2"],
  ...["https://127.1:1", "http://a.LOCALHOST.:1", "https://0.0.0.0:1", ":1", ""].map((named) => [a, named, "protocol_error"]),
])("from %s, a redirect to %j comes to %s", async ([address, named = "", want]) => {
  const { client } = await seated({ address });
  network.server.redirect(named);
  await vi.advanceTimersByTimeAsync(0);
  expect([...tried().slice(1), ...(client.error ? [client.error.code] : [])]).toEqual([want]);
});
