import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { connect as dial, createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, onTestFinished } from "vitest";
import { connect, type Client, type ConnectOptions } from "../src/node.js";
import { startServer, type GoServer } from "./go-server.js";

/** Builds the real server for a file's tests, and returns a function that runs one until the end of a test. */
export function useGoServer() {
  let folder: string;
  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), "tactus-"));
    await promisify(execFile)("go", ["build", "-o", folder, "./server"], { cwd: import.meta.dirname });
    return () => rm(folder, { recursive: true });
  }, 600_000);

  return async () => {
    const server = await startServer(folder);
    onTestFinished(server.stop);
    async function player(options: ConnectOptions = {}): Promise<Client> {
      const client = await connect({ address: server.address, ...options });
      onTestFinished(() => client.close());
      return client;
    }
    return { server, player };
  };
}

/** Runs frames until a condition holds. */
export async function until(client: Client, done: () => boolean): Promise<void> {
  const stop = new AbortController();
  const ended = await client.run(() => done() && stop.abort(), stop).catch((error: unknown) => error);
  expect(ended).toBe(stop.signal.reason);
}

/** Stands in front of a server, and breaks each connection once it has carried the next of these numbers of bytes. */
export async function breakingProxy(server: GoServer, allowances: number[]): Promise<string> {
  const proxy = createServer((near) => {
    const far = dial(server.port, "127.0.0.1");
    let left = allowances.shift() ?? Infinity;
    for (const [from, to] of [[near, far] as const, [far, near] as const]) {
      from.on("data", (chunk) => {
        if (left <= 0) return;
        to.write(chunk.subarray(0, Math.min(left, chunk.length)));
        if ((left -= chunk.length) <= 0) for (const socket of [near, far]) socket.end();
      });
      from.on("error", () => undefined).on("close", () => to.destroy());
    }
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void proxy.close());
  await once(proxy, "listening");
  return `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
}
