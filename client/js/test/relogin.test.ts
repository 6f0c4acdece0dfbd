import { beforeEach, expect, test, vi } from "vitest";
import { SessionError, type ConnectOptions } from "../src/index.js";
import { FakeNetwork } from "./fake-network.js";
import { play, useVirtualTime } from "./fake-server.js";
import { NoteSchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

let network: FakeNetwork;

beforeEach(() => {
  network = new FakeNetwork();
});

/** Returns a client whose server has just restarted. */
async function orphan(options: ConnectOptions) {
  const client = await network.connect(options);
  const told: string[] = [];
  client.onReconnect((resumed) => told.push(resumed ? "resumed" : "new session"));
  client.send(NoteSchema, { number: 1 });
  network.forget("relogin");
  network.server.listener.end();
  return { client, told };
}

test("a refused resume goes on as a login on its connection, with a token that is fetched only then", async () => {
  const token = vi.fn(() => `after ${network.hellos.length} hellos`);
  const { client, told } = await orphan({ token });
  await play(client, 100);
  expect(network.hellos.slice(1)).toMatchObject([{ resume: {}, token: "" }, { automatic: true, token: "after 2 hellos" }]);
  expect([network.attempts.length, told, network.server.numbers]).toEqual([2, ["new session"], []]);
});

test("a token that fails is asked for again, ahead of another connection", async () => {
  const token = vi.fn<() => Promise<string>>().mockResolvedValueOnce("1").mockRejectedValueOnce(new Error("offline")).mockResolvedValue("3");
  const { client, told } = await orphan({ token });
  await play(client, 1200);
  expect([network.hellos.map(({ token }) => token), network.servers[1]?.hungUp, told]).toEqual([["1", "", "3"], true, ["new session"]]);
});

test("a token that is refused for good ends the client", async () => {
  const token = vi.fn<() => Promise<string>>().mockResolvedValueOnce("1").mockRejectedValue(new SessionError("bad_token", "Signed out"));
  const { client } = await orphan({ token });
  await play(client, 100);
  expect([client.error?.code, network.server.hungUp]).toEqual(["bad_token", true]);
});

test("a server may not ask for a login twice", async () => {
  const { client } = await orphan({});
  network.greet = () => "relogin";
  await play(client, 100);
  expect([client.error?.code, network.hellos.length]).toEqual(["protocol_error", 3]);
});

test("a busy server is waited for up to four times as long", async () => {
  const { client } = await orphan({ reconnectTimeout: 10_000 });
  network.greet = () => "busy";
  await play(client, 37_000, 1);
  expect(client.error).toBeUndefined();
  await play(client, 3000, 1);
  expect(client.error?.code).toBe("lost");
});
