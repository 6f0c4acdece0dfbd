import { beforeEach, expect, test, vi } from "vitest";
import { connect } from "../src/index.js";
import { parseAddress } from "../src/transport/address.js";
import type { Target } from "../src/transport/dial.js";
import { browser } from "../src/transport/dial-browser.js";
import { useVirtualTime } from "./fake-server.js";

useVirtualTime();

/** Milliseconds until a transport connects, or how it does not. */
type Outcome = number | "fails" | "hangs";

const info = { webTransportUrl: "https://127.0.0.1:4433/tactus/connect", certificateHash: "ab".repeat(32) };
let network: { udp: Outcome; tcp: Outcome; info: () => Promise<Response> };
let attempts: { url: string; closed: boolean; options?: unknown }[];

function attempt(url: string, outcome: Outcome, options?: unknown) {
  const record = { url, closed: false, options };
  attempts.push(record);
  let fail: () => void;
  const ready = new Promise((resolve, reject) => {
    fail = () => reject(new Error("Opening handshake failed"));
    if (outcome === "fails") fail();
    else if (outcome !== "hangs") setTimeout(resolve, outcome);
  });
  function close() {
    record.closed = true;
    fail();
  }
  return { ready, close };
}

const duplex = () => new TransformStream<Uint8Array, Uint8Array>();

beforeEach(() => {
  network = { udp: 50, tcp: 50, info: () => Promise.resolve(Response.json(info)) };
  attempts = [];
  vi.stubGlobal("location", new URL("http://localhost:4433/game?name=Ann"));
  vi.stubGlobal("fetch", () => network.info());
  vi.stubGlobal("WebTransport", function (url: string, options: unknown) {
    const { ready, close } = attempt(url, network.udp, options);
    return { ready, close, closed: ready.then(), datagrams: duplex(), createBidirectionalStream: duplex };
  });
  vi.stubGlobal("WebSocket", function (url: string) {
    const { ready, close } = attempt(url, network.tcp);
    const socket = new EventTarget();
    const emit = (type: string) => () => socket.dispatchEvent(new Event(type));
    ready.then(emit("open"), emit("error"));
    return Object.assign(socket, { close });
  });
});

/** Returns the transport or the error's message, and how long it took. */
async function dial({ address, ...target }: Partial<Target> & { address?: string } = {}, signal?: AbortSignal): Promise<[string, number]> {
  const outcome = browser.dial({ node: browser.locate(address), transport: undefined, certificateHash: undefined, ...target }, signal)
    .then(({ transport }) => transport, String)
    .then((result): [string, number] => [result, performance.now()]);
  await vi.runAllTimersAsync();
  return outcome;
}

const open = () => attempts.filter(({ closed }) => !closed).map(({ url }) => url);

test("WebTransport goes where the server says, and trusts its hash", async () => {
  expect(await dial()).toEqual(["webtransport", 50]);
  const serverCertificateHashes = [{ algorithm: "sha-256", value: new Uint8Array(32).fill(0xab) }];
  expect(attempts).toEqual([{ url: info.webTransportUrl, closed: false, options: { serverCertificateHashes } }]);
});

test.for([
  ["is blocked", "hangs", 1550],
  ["fails", "fails", 50],
  ["is slower", 1600, 1550],
] as const)("WebSocket takes over when UDP %s", async ([, udp, time]) => {
  network.udp = udp;
  expect(await dial()).toEqual(["websocket", time]);
  expect(open()).toEqual(["ws://localhost:4433/tactus/connect"]);
});

test("a slow WebTransport still wins if it is first, and the WebSocket is closed", async () => {
  network.udp = 1520;
  expect(await dial()).toEqual(["webtransport", 1520]);
  expect([attempts.length, open()]).toEqual([2, [info.webTransportUrl]]);
});

test("a browser without WebTransport does not wait", async () => {
  vi.stubGlobal("WebTransport", undefined);
  expect(await dial()).toEqual(["websocket", 50]);
});

test("a forced transport is the only one tried", async () => {
  network.udp = "fails";
  expect((await dial({ transport: "webtransport" }))[0]).toMatch(/Opening handshake failed.*UDP port/);
  expect((await dial({ transport: "websocket" }))[0]).toBe("websocket");
  expect(attempts).toHaveLength(2);
});

test("a server under a proxy's path is asked there for its details", async () => {
  const fetched = vi.spyOn(globalThis, "fetch");
  expect(await dial({ address: "https://game.example/games/one/tactus" })).toEqual(["webtransport", 50]);
  expect(fetched.mock.calls[0]?.[0]).toEqual(new URL("https://game.example/games/one/tactus/info"));
});

test("a certificate hash needs no request that the browser would not trust", async () => {
  network.info = () => expect.unreachable();
  await dial({ address: "192.0.2.1:4433", certificateHash: new Uint8Array(32) });
  expect(open()).toEqual(["https://192.0.2.1:4433/tactus/connect"]);
});

test.for([
  ["no server", () => Promise.reject(new TypeError("Failed to fetch")), "check that the server is running"],
  ["a refused origin", () => Promise.resolve(new Response("Add it to Config.Origins.\n", { status: 403 })), ": Add it to Config.Origins."],
  ["another kind of server", () => Promise.resolve(new Response("<html>")), "check that a Tactus server is at this address"],
  ["a proxy that has it under a path", () => Promise.resolve(new Response("", { status: 404 })), "give that path and then /tactus"],
  ["a proxy without WebSockets", () => Promise.resolve(Response.json(info)), "passes WebSockets on"],
] as const)("%s: the error says what to check", async ([, answer, advice]) => {
  network = { udp: "fails", tcp: "fails", info: answer };
  const [message] = await dial();
  expect(message).toContain("SessionError: Cannot connect to localhost:4433");
  expect(message).toContain(advice);
});

test("a server that never answers is given up after 15 s", async () => {
  network.udp = network.tcp = "hangs";
  expect(await dial()).toEqual([expect.stringContaining("no answer in 15 s"), 15_000]);
  expect(open()).toEqual([]);
});

test("cancelling ends the attempt, and starts no other", async () => {
  network.udp = "hangs";
  const cancel = new AbortController();
  setTimeout(() => cancel.abort(new Error("enough")), 100);
  expect(await dial({}, cancel.signal)).toEqual(["Error: enough", 100]);
  expect([attempts.length, open()]).toEqual([1, []]);
});

test.for([
  ["5000", "ws://127.0.0.1:5000"],
  ["https://localhost:4433", "wss://localhost:4433"],
  ["http://game.example", "wss://game.example"],
  ["https://game.example/games/one/", "wss://game.example"],
  ["https://game.example/tactus", "wss://game.example"],
  ["https://game.example/cactus-or-tactus", "wss://game.example"],
  ["https://game.example/games/one/tactus", "wss://game.example/games/one"],
  [" HTTPS://Game.Example/Games/No 1/Tactus/?a=b\r\n", "wss://game.example/Games/No%201"],
  ["localhost:8080/one/tactus", "ws://localhost:8080/one"],
])("a browser reaches %s at %s", async ([address, url = ""]) => {
  await dial({ address, transport: "websocket" });
  expect(open()).toEqual([`${url}/tactus/connect`]);
});

test.for([
  [":4433", "127.0.0.1", 4433, undefined],
  ["0.0.0.0:4433", "127.0.0.1", 4433, undefined],
  ["[::1]:4433", "[::1]", 4433, undefined],
  ["\uFEFF Game.Example:80/play\r\n", "game.example", 80, true],
  ["HTTPS://game.example/?a=b:1", "game.example", 443, true],
  ["ws://localhost", "localhost", 80, false],
  ["http://127.0.0.1.example:80", "127.0.0.1.example", 80, true],
] as const)("the address %j is understood", ([typed, host, port, secure]) => {
  expect(parseAddress(typed)).toEqual({ host, port, secure });
});

test.for([
  [{ address: "game.example" }, "it has no port"],
  [{ address: "::1:4433" }, "brackets"],
  [{ address: "localhost:http" }, "its port is not a number"],
  [{ address: "localhost:65536" }, "from 1 to 65535"],
  [{ address: "ftp://localhost" }, 'unknown scheme "ftp"'],
  [{ address: "local host:1" }, "its host is not valid"],
  [{ transport: "quic" as "websocket" }, 'Unknown transport "quic"'],
  [{ certificateHash: "abc" }, "certificateHash must be"],
] as const)("%o is refused", async ([options, cause]) => {
  await expect(connect(options)).rejects.toThrow(cause);
});

test("a page from a file needs an address", async () => {
  vi.stubGlobal("location", new URL("file:///game.html"));
  await expect(connect()).rejects.toThrow("needs an address");
});
