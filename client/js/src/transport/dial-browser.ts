import { messageOf } from "../errors.js";
import { checkPath, literal, nodeOf, parseCertificateHash, pathOf, portOf } from "./address.js";
import type { Connection } from "./connection.js";
import { unreachable, withDeadline, type Platform, type Target } from "./dial.js";
import { openWebSocket } from "./websocket.js";
import { openWebTransport } from "./webtransport.js";

/** WebTransport's head start over WebSocket, in milliseconds. */
const fallbackDelay = 1500;

const checkServer = "check that the server is running, that its TCP port is open, and that the browser trusts its certificate";
const checkUDP = "check that no firewall blocks the server's UDP port, and that its certificate is valid";
const checkProxy = "check that any proxy on the way passes WebSockets on";
const noWebTransport = "this browser has no WebTransport, or the page came from neither HTTPS nor localhost";

export const browser: Platform = { locate, dial };

/** Tries WebTransport, and WebSocket too if that is missing, fails or is slow. */
function dial(target: Target, signal: AbortSignal | undefined): Promise<Connection> {
  const server = new URL(target.node);
  const advice = target.transport === "webtransport" ? `${checkServer}; ${checkUDP}` : checkServer;
  return withDeadline(server.host, advice, signal, (signal) => {
    const udp = () => dialWebTransport(server, target, signal);
    const tcp = () => dialWebSocket(server, signal);
    if (target.transport === "webtransport") return udp();
    return target.transport === "websocket" ? tcp() : race(udp, tcp, signal);
  });
}

function locate(address: string | undefined): string {
  const page = typeof location === "object" && /^https?:$/.test(location.protocol) ? location.origin : undefined;
  // Plain HTTP is the default on loopback, since a browser would not trust a development certificate.
  if (address !== undefined && address.trim() !== page) return nodeOf(address, false);
  if (page) return page;
  throw new TypeError("This page did not come from a server, so connect needs an address, such as localhost:4433");
}

/** Returns whichever connects first. If neither does, the fallback's failure is the one that matters. */
function race(preferred: () => Promise<Connection>, fallback: () => Promise<Connection>, signal: AbortSignal): Promise<Connection> {
  const first = preferred();
  const second = new Promise<void>((start) => {
    const timer = setTimeout(start, fallbackDelay);
    signal.addEventListener("abort", () => clearTimeout(timer));
    first.catch(() => start());
  }).then(() => {
    signal.throwIfAborted();
    return fallback();
  });
  return Promise.any([first, second]).then(
    (winner) => {
      const dismiss = (other: Connection) => other !== winner && other.close();
      for (const attempt of [first, second]) attempt.then(dismiss, () => undefined);
      return winner;
    },
    () => second,
  );
}

async function dialWebTransport(server: URL, target: Target, signal: AbortSignal): Promise<Connection> {
  if (typeof WebTransport === "undefined") throw unreachable(server.host, noWebTransport);
  // With a hash from the caller, the browser may not trust the server enough to fetch from it.
  const { url, certificateHash } = target.certificateHash
    ? { url: `https://${literal(server.hostname)}:${portOf(server)}${pathOf(server, "connect")}`, certificateHash: target.certificateHash }
    : await fetchInfo(server, signal);
  try {
    return await openWebTransport(url, certificateHash, signal);
  } catch (error) {
    throw unreachable(server.host, `WebTransport: ${messageOf(error)} (${checkUDP})`);
  }
}

async function dialWebSocket(server: URL, signal: AbortSignal): Promise<Connection> {
  try {
    const socket = new WebSocket(server.origin.replace("http", "ws") + pathOf(server, "connect"));
    return await openWebSocket(socket, () => socket.close(), signal);
  } catch (error) {
    await fetchInfo(server, signal); // unlike a WebSocket, it can tell why the server refuses
    throw unreachable(server.host, `WebSocket: ${messageOf(error)} (${checkProxy})`);
  }
}

async function fetchInfo(server: URL, signal: AbortSignal) {
  let response, text;
  try {
    // A development server has a new certificate after each start.
    response = await fetch(new URL(pathOf(server, "info"), server), { signal, cache: "no-store" });
    text = await response.text();
  } catch (error) {
    throw unreachable(server.host, `${messageOf(error)} (${checkServer})`);
  }
  const { status, headers } = response;
  if ((status === 403 || status === 503) && headers.get("Content-Type")?.startsWith("text/plain")) {
    throw unreachable(server.host, text.trim().slice(0, 300));
  }
  const info = response.ok ? parseInfo(text) : undefined;
  if (info) return info;
  throw unreachable(server.host, `${pathOf(server, "info")} answered ${status} without a server's details (${checkPath})`);
}

function parseInfo(text: string) {
  try {
    const { webTransportUrl: url, certificateHash: hash } = JSON.parse(text) as Record<string, unknown>;
    if (typeof url !== "string") return undefined;
    return { url, certificateHash: typeof hash === "string" ? parseCertificateHash(hash) : undefined };
  } catch {
    return undefined;
  }
}
