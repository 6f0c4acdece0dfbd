import { beforeEach, expect, test, vi } from "vitest";
import type { Client, ConnectOptions } from "../src/index.js";
import { FakeNetwork, FakeTab } from "./fake-network.js";
import { arena, useVirtualTime } from "./fake-server.js";
import { NoteSchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

let tab: FakeTab;
let network: FakeNetwork;

beforeEach(() => {
  tab = new FakeTab();
  network = new FakeNetwork();
});

/** Connects, and returns the resume token that it came with, or else "login" and its guest key. */
async function arrive(options?: ConnectOptions): Promise<string> {
  await network.connect(options);
  const hello = network.hellos.at(-1);
  return hello?.resume?.token ?? `login ${hello?.guestKey ?? ""}`;
}

function handled(client: Client): number[] {
  const numbers: number[] = [];
  client.handle(NoteSchema, ({ number }) => numbers.push(number));
  client.update();
  return numbers;
}

test("a reloaded page resumes, with what was not handled or not confirmed, and knows its world", async () => {
  const before = await network.connect();
  network.server.packet(NoteSchema, { number: 1 });
  expect(handled(before)).toEqual([1]);
  network.server.packet(NoteSchema, { number: 2 });
  network.server.packet(NoteSchema, { number: 99 }, 1);
  void before.flush();
  before.send(NoteSchema, { number: 7 });
  tab.reload();
  before.send(NoteSchema, { number: 8 }); // as from a later listener

  network.greet = () => ({ received: 1n, seated: true });
  const connecting = network.connect();
  await vi.advanceTimersByTimeAsync(1000);
  network.server.packet(NoteSchema, { number: 3 });
  network.server.control({ case: "view", value: arena });
  network.server.changes(1, []);
  const after = await connecting;
  void after.flush();

  expect(network.hellos[1]?.resume).toMatchObject({ token: "resume-1", received: 2n });
  expect([after.world?.kind, after.guestKey]).toEqual(["arena", before.guestKey]);
  expect([handled(after), network.server.numbers]).toEqual([[2, 3], [7, 8]]);
  expect(network.server.controls.at(-1)).toMatchObject({ case: "flush", value: { request: 2 } });
});

test("a large backlog waits for the handlers", async () => {
  const client = await network.connect();
  for (const number of [1, 2, 3]) network.server.packet(NoteSchema, { number, text: "x".repeat(1 << 20) });
  await vi.advanceTimersByTimeAsync(0);
  expect(handled(client)).toEqual([1, 2, 3]);
});

test("the storage of a running page holds nothing for a copy of the tab to take", async () => {
  await arrive();
  expect(tab.stored.size).toBe(0);
  tab.reload();
  expect([await arrive(), tab.stored.size]).toEqual(["resume-1", 0]);
  tab.emit("pagehide");
  tab.emit("pageshow"); // the back button
  expect(tab.stored.size).toBe(0);
});

test("each of a page's clients gets its own session back", async () => {
  for (const name of ["Ann", "Bob", "Bob"]) await arrive({ name });
  tab.reload();
  const resumed = [await arrive({ name: "Bob" }), await arrive({ name: " Ann " }), await arrive({ name: "Bob" })];
  expect(resumed).toEqual(["resume-2", "resume-1", "resume-3"]);
});

const login = { name: "Ann", token: "the token", address: "localhost:1" };

test.for([{ name: "Bob" }, { token: "another" }, { token: () => "another" }, { token: undefined }, { address: "localhost:2" }, { remember: false }])(
  "after a reload, %o makes another player",
  async (change) => {
    const first = await arrive(login);
    tab.reload();
    const second = await arrive({ ...login, ...change });
    expect(second).toMatch(/^login/);
    expect(second).not.toBe(first);
  },
);

test("the token and a given guest key are never stored, yet must be the same", async () => {
  const secrets = { token: "the token", guestKey: "a key of enough length" };
  await arrive(secrets);
  tab.reload();
  expect([...tab.stored.values()].join()).not.toMatch(/the token|enough length/);
  expect(await arrive({ ...secrets, guestKey: "another key of enough length" })).toBe("login another key of enough length");
  expect(await arrive({ ...secrets, token: () => secrets.token })).toBe("resume-1");
});

test.for(["relogin", "replaced"])("after %s the reloaded page logs in as the same guest", async (code) => {
  const first = await arrive();
  tab.reload();
  network.forget(code);
  expect(await arrive()).toBe(first);
});

test("a reloaded page's login is automatic and of the same client, unless that had ended", async () => {
  await arrive();
  for (const code of ["relogin", "replaced"]) {
    tab.reload();
    network.forget(code);
    await arrive();
  }
  network.server.control({ case: "close", value: { code: "shutdown" } });
  tab.reload();
  await arrive();

  const logins = network.hellos.filter(({ resume }) => !resume);
  expect(logins.map(({ automatic }) => automatic)).toEqual([false, true, true, false]);
  expect(logins.map(({ clientId }) => clientId === logins[0]?.clientId)).toEqual([true, true, true, false]);
});

test("a kick during the reload is told once, and the guest stays the same", async () => {
  const first = await arrive();
  tab.reload();
  network.forget("kicked");
  await expect(arrive()).rejects.toMatchObject({ code: "kicked" });
  expect(await arrive()).toBe(first);
});

test("a connect that fails, or is cut short by another reload, leaves the session for the next", async () => {
  await arrive();
  tab.reload();
  network.state = "refusing";
  await expect(arrive()).rejects.toThrow("Cannot connect");
  network.state = "hanging";
  void arrive();
  await vi.advanceTimersByTimeAsync(0);
  tab.reload();
  network.state = "up";
  expect(await arrive()).toBe("resume-1");
});

test.for([
  ["shutdown", true],
  ["replaced", false],
] as const)("after %s, whether the next client is the same guest is %s", async ([code, same]) => {
  const first = await arrive();
  network.server.control({ case: "close", value: { code } });
  tab.reload();
  const second = await arrive();
  expect([second.startsWith("login"), second === first]).toEqual([true, same]);
});

test("close, even as the page goes away, and remember: false leave nothing", async () => {
  const [early, late] = [await network.connect(), await network.connect()];
  await arrive({ remember: false });
  void early.close();
  tab.reload();
  void late.close();
  expect(tab.stored.size).toBe(0);
});

test("a session that does not fit in the storage gives way to the guest alone", async () => {
  const first = await arrive();
  network.server.packet(NoteSchema, { text: "x".repeat(1000) });
  vi.spyOn(sessionStorage, "setItem").mockImplementation((key, value) => {
    if (value.length > 500) throw new DOMException("full", "QuotaExceededError");
    tab.stored.set(key, value);
  });
  tab.reload();
  expect(await arrive()).toBe(first);
});

test("a storage that is forbidden does no harm", async () => {
  const get = () => expect.fail("SecurityError");
  Object.defineProperty(globalThis, "sessionStorage", { get, configurable: true });
  await arrive();
  tab.reload();
  expect(await arrive()).toMatch(/^login/);
});

test.for([
  [/.*/, "{"],
  [/.*/, "[null]"],
  [/"received":0/, '"received":0.5'],
  [/"unhandled":\[\]/, '"unhandled":["!"]'],
] as const)("a record in which %s became %s is passed over", async ([from, to]) => {
  await arrive();
  tab.reload();
  for (const [key, value] of tab.stored) tab.stored.set(key, value.replace(from, to));
  expect(await arrive()).toMatch(/^login/);
});
