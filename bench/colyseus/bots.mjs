// The load: real SDK clients, driven by run.mjs over IPC. They decode only with --verify.
import { TICK_HZ, rng } from "./scenarios.mjs";
delete globalThis.WebSocket; // make the SDK fall back to the `ws` package
const { Client } = await import("@colyseus/sdk");

const { port, rooms, players, radius, seconds, seed, verify, plain } = JSON.parse(process.argv[2]);
const client = new Client(`${plain ? "ws" : "wss"}://127.0.0.1:${port}`), bots = [];
let bytes = 0, frames = 0, inputs = 0, delays = [], start;
const TIMED = 128; // a patch with this bit has the number of the last applied input at byte 5
const sentAt = []; // by input number, which is the same for every bot

for (let i = 0; i < rooms * players; i++) {
  const name = `bot-${i}`, room = await client.joinOrCreate("arena", { name });
  room.reconnection.enabled = false;
  const { events } = room.connection, decode = events.onmessage;
  let acked = 0;
  events.onmessage = (event) => {
    bytes += event.data.byteLength;
    frames++;
    const head = new DataView(event.data);
    if (head.getUint8(0) & TIMED) {
      for (const last = head.getUint32(5, true), now = performance.now(); acked < last;) delays.push(now - sentAt[++acked]);
    }
    if (verify) decode(event);
  };
  bots.push({ name, room, input: room.input(), random: rng(seed * 1000 + i), turnAt: 0 });
}

// Paced against the wall clock, so the rate is 60 Hz and not setInterval's 62.5. The bots fall one period
// behind while they are measured, so that their inputs meet the server's tick at every phase.
const epoch = performance.now();
let seq = 0;
(function sendInputs() {
  sentAt[++seq] = performance.now();
  for (const bot of bots) {
    const { data } = bot.input;
    if (seq >= bot.turnAt) { // turn every 0.5 to 1.5 s
      const angle = bot.random() * 2 * Math.PI;
      data.dx = Math.cos(angle);
      data.dy = Math.sin(angle);
      bot.turnAt = seq + TICK_HZ * (0.5 + bot.random());
    }
    data.seq = seq;
    bot.input.send();
    inputs++;
  }
  const slip = start ? (performance.now() - start.at) / 1000 / seconds : 0;
  setTimeout(sendInputs, epoch + (seq + slip) * 1000 / TICK_HZ - performance.now());
})();

const commands = {
  start() { bytes = frames = inputs = 0; delays = []; start = { at: performance.now(), cpu: process.cpuUsage() }; return {}; },
  stop() {
    const s = (performance.now() - start.at) / 1e3, per = s * bots.length, cpu = process.cpuUsage(start.cpu);
    return { bytesPerClientSec: bytes / per, sendHz: frames / per, inputHz: inputs / per,
      inputAckP50Ms: Float64Array.from(delays).sort()[delays.length >> 1], botCpu: (cpu.user + cpu.system) / 1e6 / s };
  },
  // Compares each bot's decoded state with the frozen server's, visibility by brute force.
  check(truth) {
    let checked = 0, mismatches = 0;
    for (const { name, room } of bots) {
      const all = truth[room.roomId], me = all.find(([, e]) => e.name === name)[1];
      const want = all.filter(([, e]) => !radius || (e.exactX - me.exactX) ** 2 + (e.exactY - me.exactY) ** 2 <= radius ** 2);
      if (want.length !== room.state.entities.size) mismatches++;
      for (const [key, e] of want) {
        const got = room.state.entities.get(key);
        checked++;
        if (got?.name !== e.name || ["x", "y", "heading", "hp"].some((f) => got[f] !== e[f])) mismatches++;
      }
    }
    return { checked, mismatches, visiblePerClient: checked / bots.length };
  },
};
process.on("message", ({ cmd, arg }) => process.send(commands[cmd](arg))).on("disconnect", () => process.exit());
process.send({});
