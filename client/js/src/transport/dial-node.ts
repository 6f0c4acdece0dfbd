import { createHash } from "node:crypto";
import { TLSSocket } from "node:tls";
import WebSocket from "ws";
import { messageOf } from "../errors.js";
import { checkPath, isLoopback, literal, nodeOf, pathOf, portOf } from "./address.js";
import type { Connection } from "./connection.js";
import { unreachable, withDeadline, type Platform, type Target } from "./dial.js";
import { openWebSocket } from "./websocket.js";

const defaultAddress = "127.0.0.1:4433";
const checkServer = "check that the server is running, and that its TCP port is open";

export const nodeJS: Platform = { locate: (address = defaultAddress) => nodeOf(address, true), dial };

/** Connects over WebSocket. It trusts the certificate with the target's hash, or else any on loopback. */
function dial({ node, transport, certificateHash }: Target, signal: AbortSignal | undefined): Promise<Connection> {
  const url = new URL(node);
  const [host, port, secure] = [url.hostname, portOf(url), url.protocol === "https:"];
  const server = `${host}:${port}`;
  if (transport === "webtransport") throw unreachable(server, "Node has no WebTransport (use websocket)");

  return withDeadline(server, checkServer, signal, async (signal) => {
    const socket = new WebSocket(`${secure ? "wss" : "ws"}://${literal(host)}:${port}${pathOf(url, "connect")}`, {
      rejectUnauthorized: !certificateHash && !isLoopback(host),
      perMessageDeflate: false,
    });
    let refusal: string | undefined;
    // Nothing but the upgrade request has been sent by now.
    socket.once("upgrade", ({ socket: tcp }) => {
      if (!certificateHash || !(tcp instanceof TLSSocket)) return;
      if (createHash("sha256").update(tcp.getPeerCertificate().raw).digest().equals(certificateHash)) return;
      refusal = "its certificate does not have the given hash (a development certificate changes at each start, and weekly)";
      socket.terminate();
    });
    try {
      return await openWebSocket(socket, () => socket.terminate(), signal);
    } catch (error) {
      throw unreachable(server, refusal ?? `${messageOf(error)} (${advise(messageOf(error), node)})`);
    }
  });
}

function advise(failure: string, node: string): string {
  if (/ECONNREFUSED|ETIMEDOUT|UNREACH/.test(failure)) return checkServer;
  if (/ENOTFOUND|EAI_AGAIN/.test(failure)) return "check the host name";
  if (failure.includes("certificate")) return "check the server's certificate; for a development server, set certificateHash";
  if (failure.endsWith(" 307")) return `the server requires TLS: use ${node.replace("http:", "https:")}`;
  if (failure.endsWith(" 503")) return "the server is shutting down or overloaded";
  if (/response: [234]\d\d$/.test(failure)) return checkPath;
  return "check that a Tactus server is at this address";
}
