import { beforeEach, expect, test, vi } from "vitest";
import { FakeNetwork } from "./fake-network.js";
import { play, useVirtualTime, type FakeServer } from "./fake-server.js";
import { NoteSchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

const [a, b, c] = ["https://a.example", "https://b.example", "https://c.example"];
let network: FakeNetwork;

beforeEach(() => {
  network = new FakeNetwork();
});

const tried = () => network.attempts.map(({ node }) => node);
const answers = (server: FakeServer) => server.controls.filter((control) => control.case === "approached").length;

/** Returns a client at node A that has been told to approach these addresses. */
async function approaching(...addresses: string[]) {
  const client = await network.connect({ address: a });
  const first = network.server;
  const told: string[] = [];
  client.onDrop(({ code }) => told.push(code));
  for (const address of addresses) first.control({ case: "approach", value: { address } });
  await vi.advanceTimersByTimeAsync(0);
  return { client, first, told };
}

test("a redirect's hello is said on the spare, and the answer is numbered like any frame", async () => {
  const { client, first, told } = await approaching(b);
  expect([network.hellos[0]?.features, answers(first), network.server.controls]).toEqual([["approach"], 1, []]);
  client.send(NoteSchema, { number: 1 });
  network.server.greet = () => ({ received: 1n });
  first.redirect(b);
  await play(client, 5000);
  expect([tried(), network.attempts[1]?.transport, told]).toEqual([[a, b], "webtransport", []]);
  expect(network.hellos[1]).toMatchObject({ ticket: Uint8Array.of(7), resume: { received: 1n } });
  expect([network.server.numbers, answers(network.server), network.server.hungUp]).toEqual([[1], 0, false]);
});

test.for<[string, (spare: FakeServer) => unknown]>([
  ["has ended", (spare) => spare.listener.end()],
  ["was closed", (spare) => spare.control({ case: "close", value: { code: "timeout" } })],
  ["is too old", () => vi.advanceTimersByTimeAsync(4000)],
  ["is lost after the hello", (spare) => (spare.greet = () => "lost")],
  ["is refused", (spare) => (spare.greet = () => "replaced")],
])("if the spare %s, the client dials at once and over the same transport", async ([, spoil]) => {
  const { client, first, told } = await approaching(b);
  const spare = network.server;
  await spoil(spare);
  first.redirect(b);
  await vi.advanceTimersByTimeAsync(0);
  client.update();
  expect([tried(), network.attempts[2]?.transport, told]).toEqual([[a, b, b], "webtransport", []]);
  expect([spare.hungUp, answers(first), network.hellos.at(-1)?.ticket.length, client.connected]).toEqual([true, 1, 1, true]);
});

test("a newer approach replaces the spare, and a redirect elsewhere closes it", async () => {
  const { first } = await approaching(c, b);
  expect([answers(first), network.servers.map(({ hungUp }) => hungUp)]).toEqual([1, [false, true, false]]);
  first.redirect(c);
  await vi.advanceTimersByTimeAsync(0);
  expect([tried(), network.servers.map(({ hungUp }) => hungUp)]).toEqual([[a, c, b, c], [true, true, true, false]]);
});

test("an address that a redirect could not name is answered, and not dialled", async () => {
  const { client, first } = await approaching("http://127.0.0.1:1");
  expect([tried(), answers(first), client.connected]).toEqual([[a], 1, true]);
});

test("a dial that hangs is given up, and answered", async () => {
  network.nodes.set(b, "dead");
  const { client, first } = await approaching(b);
  expect(answers(first)).toBe(0);
  await play(client, 4000);
  expect([answers(first), network.attempts[1]?.signal?.aborted]).toEqual([1, true]);
});

test("closing the client leaves no spare behind", async () => {
  const { client, first } = await approaching(b);
  const closed = client.close();
  first.listener.end();
  await closed;
  expect([network.server.hungUp, vi.getTimerCount()]).toEqual([true, 0]);
});
