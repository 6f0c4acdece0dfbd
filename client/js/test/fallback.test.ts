import { expect, test, vi } from "vitest";
import { Client } from "../src/client.js";
import { SessionError } from "../src/errors.js";
import type { ConnectOptions } from "../src/options.js";
import type { Platform } from "../src/transport/dial.js";
import { nodeJS } from "../src/transport/dial-node.js";
import { FakeServer, useVirtualTime } from "./fake-server.js";

useVirtualTime();

/** A network on which WebTransport wins whenever it is tried. */
class Network {
  state: "up" | "refusing" | "hanging" | "no websocket" = "up";
  greet: FakeServer["greet"];
  readonly servers: FakeServer[] = [];

  /** `flowLife` is how long each UDP flow lasts, in milliseconds. */
  constructor(public flowLife?: number) {}

  get transports(): string[] {
    return this.servers.map(({ connection }) => connection.transport);
  }

  async connect(options: ConnectOptions = {}): Promise<Client> {
    const dial: Platform["dial"] = ({ transport }) => {
      const udp = transport !== "websocket";
      if (this.state === "hanging") return new Promise(() => undefined);
      if (this.state === "refusing" || (this.state === "no websocket" && !udp)) return Promise.reject(new SessionError("unreachable", "No"));
      const server = new FakeServer(udp);
      this.servers.push(server);
      server.greet = this.greet;
      if (udp && this.flowLife === 0) server.mute = true;
      else if (udp && this.flowLife) setTimeout(() => (server.mute = true), this.flowLife);
      return Promise.resolve(server.connection);
    };
    const [client] = await Promise.all([Client.connect({ ...nodeJS, dial }, options), vi.advanceTimersByTimeAsync(3000)]);
    return client;
  }

  /** Silences the connection, and lets no other open for a time. Then it waits for the next. */
  async interrupt(state: Network["state"], time: number): Promise<void> {
    const count = this.servers.length;
    for (const server of this.servers) server.mute = true;
    this.state = state;
    await vi.advanceTimersByTimeAsync(time);
    this.state = "up";
    while (this.servers.length === count) await vi.advanceTimersByTimeAsync(100);
  }
}

test.for([500, 20_000])("when each flow stalls after %i ms, the session goes on over WebSocket", async (flowLife) => {
  const network = new Network(flowLife);
  const client = await network.connect();
  const resumes: boolean[] = [];
  client.onReconnect((resumed) => resumes.push(resumed));
  await vi.advanceTimersByTimeAsync(120_000);
  client.update();

  expect(network.transports).toEqual(["webtransport", "webtransport", "websocket"]);
  expect([client.connected, resumes]).toEqual([true, [true, true]]);
});

test("when a flow stalls before the welcome, connect succeeds over WebSocket", async () => {
  const network = new Network(0);
  expect((await network.connect()).transport).toBe("websocket");
});

test("after a fallback, the next loss gives WebTransport another chance", async () => {
  const network = new Network(0);
  const client = await network.connect();
  network.flowLife = undefined;
  await network.interrupt("up", 0);
  expect(client.transport).toBe("webtransport");
});

test("a chosen transport is never left", async () => {
  const network = new Network(500);
  await network.connect({ transport: "webtransport" });
  await vi.advanceTimersByTimeAsync(30_000);
  expect(new Set(network.transports)).toEqual(new Set(["webtransport"]));
});

test("where WebSocket is blocked, the client goes on with the flows that it can get", async () => {
  const network = new Network(500);
  network.state = "no websocket";
  const client = await network.connect({ reconnectTimeout: 3000 });
  await vi.advanceTimersByTimeAsync(120_000);
  expect(client.error).toBeUndefined();
});

test.for([
  ["outages", "hanging", 10_000],
  ["refused connections", "refusing", 4000],
] as const)("%s in a row do not lead to WebSocket", async ([, state, time]) => {
  const network = new Network();
  await network.connect();
  for (let i = 0; i < 4; i++) await network.interrupt(state, time);
  expect(network.transports).toEqual(Array(5).fill("webtransport"));
});

test("quick restarts in a row do not lead to WebSocket", async () => {
  const network = new Network();
  network.greet = ({ resume }) => (resume ? "relogin" : undefined);
  await network.connect();
  for (let i = 0; i < 4; i++) await network.interrupt("up", 0);
  expect(network.transports).not.toContain("websocket");
});

test("brief losses of connections that had lasted do not lead to WebSocket", async () => {
  const network = new Network(40_000);
  await network.connect();
  await vi.advanceTimersByTimeAsync(180_000);
  expect(network.transports).toEqual(Array(5).fill("webtransport"));
});
