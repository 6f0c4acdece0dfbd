import { once } from "node:events";
import { createServer as createHTTPServer } from "node:http";
import { connect as dial, createServer, type AddressInfo, type Server } from "node:net";
import { pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import type { GoServer } from "./go-server.js";

/** Stands in front of a server, and carries about so many bytes a second each way. */
export function slowProxy(server: GoServer, rate: number): Promise<string> {
  async function* slowly(chunks: AsyncIterable<Buffer>) {
    const step = rate / 20;
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length; at += step) {
        const piece = chunk.subarray(at, at + step);
        yield await sleep((1000 * piece.length) / rate, piece);
      }
    }
  }
  const proxy = createServer((near) => {
    pipeline(near, slowly, dial(server.port, "127.0.0.1"), slowly, near, () => undefined);
  });
  return listen(proxy);
}

/** Stands in front of a server, and passes on the WebSockets under a path, without that path. */
export async function pathProxy(server: GoServer, prefix: string): Promise<string> {
  const proxy = createHTTPServer();
  proxy.on("upgrade", ({ url = "", headers }, near) => {
    if (!url.startsWith(prefix)) return void near.end("HTTP/1.1 404 Not Found\r\n\r\n");
    const far = dial(server.port, "127.0.0.1");
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
    far.write(`GET ${url.slice(prefix.length)} HTTP/1.1\r\n${lines.join("")}\r\n`);
    pipeline(near, far, near, () => undefined);
  });
  return `http://${await listen(proxy)}`;
}

/** Listens until the end of the test, and returns the host and port. */
async function listen(proxy: Server): Promise<string> {
  proxy.listen(0, "127.0.0.1");
  onTestFinished(() => void proxy.close());
  await once(proxy, "listening");
  return `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
}
