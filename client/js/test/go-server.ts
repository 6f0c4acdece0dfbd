// Runs the program in ./server, for these tests and for those in a browser.

import { spawn } from "node:child_process";
import { randomInt, randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ServerLog } from "./server-log.js";

export interface GoServer {
  address: string;
  port: number;
  hash: string;
  /** Shuts it down in good order. Like `crash`, it rejects if the log tells of a panic. */
  stop: () => Promise<void>;
  /** Kills it, and starts it again with the same address and store. */
  crash: () => Promise<void>;
}

/** Starts the program that was built into a folder, and keeps its store there. */
export async function startServer(folder: string, ...flags: string[]): Promise<GoServer> {
  for (let attempt = 1; ; attempt++) {
    // Below the ports that the system hands out, so that no other socket gets it during a restart.
    const port = randomInt(10_000, 32_000);
    const address = `127.0.0.1:${port}`;
    const store = join(folder, `${randomUUID()}.db`);
    const start = () => run(join(folder, "server"), ["-addr", address, "-store", store, ...flags]);
    try {
      let running = await start();
      async function crash(): Promise<void> {
        running.child.kill("SIGKILL");
        await running.exited;
        running.log.check();
        running = await start();
        server.hash = running.hash;
      }
      async function stop(): Promise<void> {
        running.child.stdin.end();
        await running.exited;
        running.log.check();
      }
      const server = { address, port, hash: running.hash, crash, stop };
      return server;
    } catch (error) {
      if (attempt === 5) throw error; // so it was not that the port was taken
    }
  }
}

async function run(program: string, flags: string[]) {
  const child = spawn(program, flags);
  const exited = once(child, "close");
  const log = new ServerLog(child.stderr);
  for await (const line of createInterface(child.stdout)) {
    child.stdout.resume();
    return { child, exited, log, hash: line.replace(/.* /, "") };
  }
  await exited;
  throw new Error(`The server did not start:\n${log.text}`);
}
