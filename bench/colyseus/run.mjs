// node run.mjs --scenario crowd|field|rooms --send-hz 60 --seconds 10 [--clients N] [--warmup 4] [--seed 1] [--verify] [--plain]
// Prints one JSON line. Linux, Node 22+, two cores: server on core 0, bots on core 1.
// --verify decodes on every bot and checks the result; don't use its timings. --plain turns TLS off.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { SCENARIOS, resize } from "./scenarios.mjs";

const text = (value) => ({ type: "string", default: value });
const { values: flags } = parseArgs({ options: {
  scenario: text("crowd"), "send-hz": text("60"), seconds: text("10"), warmup: text("4"), seed: text("1"),
  clients: text("0"), verify: { type: "boolean", default: false }, plain: { type: "boolean", default: false },
} });
if (!SCENARIOS[flags.scenario]) throw new Error(`--scenario must be one of ${Object.keys(SCENARIOS)}`);
const config = {
  ...resize(SCENARIOS[flags.scenario], +flags.clients), seconds: +flags.seconds,
  sendHz: +flags["send-hz"], seed: +flags.seed, verify: flags.verify, plain: flags.plain,
};
// The bots talk only to the loopback server above, whose certificate is self-signed.
const env = { PATH: process.env.PATH, NODE_ENV: "production", NODE_TLS_REJECT_UNAUTHORIZED: "0", NODE_NO_WARNINGS: "1" };

async function launch(core, file, arg) {
  const child = spawn("taskset", ["-c", core, process.execPath, `${import.meta.dirname}/${file}`, JSON.stringify(arg)],
    { stdio: ["ignore", 2, 2, "ipc"], env });
  child.on("exit", (code) => { throw new Error(`${file} exited with ${code}`); });
  process.on("exit", () => child.kill("SIGKILL"));
  const reply = async () => (await once(child, "message"))[0];
  return { ...await reply(), ask: (cmd, arg) => (child.send({ cmd, arg }), reply()) };
}

const server = await launch("0", "server.mjs", config);
const bots = await launch("1", "bots.mjs", { ...config, port: server.port });
await sleep(flags.warmup * 1000);
await Promise.all([server.ask("start"), bots.ask("start")]);
await sleep(flags.seconds * 1000);
const result = Object.assign({ scenario: flags.scenario, wantSendHz: config.sendHz, node: process.version },
  ...await Promise.all([server.ask("stop"), bots.ask("stop")]));
if (flags.verify) {
  const truth = await server.ask("freeze");
  await sleep(3000); // let the bots decode what is in flight
  Object.assign(result, await bots.ask("check", truth));
}
console.log(JSON.stringify(result, (_, v) => (typeof v === "number" ? +v.toFixed(3) : v)));
process.exit(result.mismatches || result.clients !== config.rooms * config.players ? 1 : 0);
