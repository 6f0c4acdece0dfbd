import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { inject, onTestFinished } from "vitest";

export interface Server {
  url: string;
  /** Sends SIGTERM, and resolves to the exit code. */
  stop(): Promise<unknown>;
}

const freePort = "127.0.0.1:0";

/** Runs one of the built programs on a free port until the end of the test. */
export async function serve(program: "demo" | "minimal" | "watcher"): Promise<Server> {
  const args = program === "demo" ? ["-addr", freePort] : [];
  const child = spawn(join(inject("programs"), program), args, { env: { ...process.env, ADDR: freePort } });
  const exited = once(child, "close").then(([code]: unknown[]) => code);
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });

  const url = await new Promise<string>((resolve, reject) => {
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output += String(chunk);
        const found = /(http:\/\/\S+)\s/.exec(output)?.[1];
        if (found) resolve(found);
      });
    }
    exited.then(() => reject(new Error(`${program} ended before it printed its address:\n${output}`)), reject);
  });
  return {
    url,
    stop() {
      child.kill("SIGTERM");
      return exited;
    },
  };
}
