import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { inject, onTestFinished } from "vitest";
import { ServerLog } from "../client/js/test/server-log.js";
import type { Server } from "./server.js";

export interface ClusterNode extends Server {
  inspector: string;
  /** Such as "worlds 1, players 2", or "down". */
  load: string;
}

type Nodes = [ClusterNode, ClusterNode, ClusterNode];

/** Runs `demo cluster` until the end of the test. `enter` types one of its commands, and resolves to the nodes after it. */
export async function serveCluster(): Promise<{ nodes: Nodes; enter: (command: string) => Promise<Nodes> }> {
  const child = spawn(join(inject("programs"), "demo"), ["cluster", "-port", "0"]);
  const exited = once(child, "close");
  const log = new ServerLog(child.stdout, child.stderr); // the nodes' logs too
  onTestFinished(async () => {
    child.kill("SIGTERM");
    await exited;
    log.check();
  });

  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function nextNode(index: 0 | 1 | 2): Promise<ClusterNode> {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const [, url, inspector, load] = /^node \d +page (\S+) +inspector (\S+) +(.*)/.exec(line.value) ?? [];
      if (!url || !inspector || !load) continue;
      const act = async (verb: string) => (await enter(`${verb} ${index + 1}`))[index];
      return { url, inspector, load, stop: () => act("stop"), startAgain: () => act("start") };
    }
    throw new Error(`The cluster has ended:\n${log.text}`);
  }
  const table = async (): Promise<Nodes> => [await nextNode(0), await nextNode(1), await nextNode(2)];
  function enter(command: string): Promise<Nodes> {
    child.stdin.write(`${command}\n`);
    return table();
  }
  return { nodes: await table(), enter };
}
