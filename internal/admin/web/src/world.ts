// The panels of the chosen world.

import { addressOf, type Detail } from "./api.js";
import { act } from "./dialog.js";
import { find, write } from "./dom.js";
import { forgetEntities, showEntities } from "./entities.js";
import { count, duration, rate } from "./format.js";
import { forgetMap, showMap } from "./map.js";
import { showPlayers } from "./players.js";
import { Plot } from "./plot.js";
import { forgetUsage, showUsage } from "./usage.js";

const tickPlot = new Plot(
  find("tick-plot"),
  [
    { name: "mean", tone: "blue", value: (second) => second.meanMs },
    { name: "longest", tone: "violet", value: (second) => second.maxMs },
    { name: "lateness", tone: "warn", value: (second) => second.lateMs },
  ],
  duration,
);
const bytesPlot = new Plot(find("bytes-plot"), [{ name: "sent", tone: "good", value: (second) => second.bytes }], rate);
const save = find("save", HTMLButtonElement);

export function showNoWorld(why: string): void {
  find("world").hidden = true;
  write(find("no-world"), why);
}

export function forgetWorld(): void {
  forgetEntities();
  forgetMap();
  forgetUsage();
}

export function showWorld(world: Detail): void {
  const { contents, stuck, history, now } = world;
  const address = addressOf(world);
  find("world").hidden = false;
  find("world").classList.toggle("unanswered", !contents);
  write(find("no-world"), "");
  write(find("address"), address);
  const labels = Object.entries(contents?.labels ?? {}).map(([name, value]) => `${name}=${value}`);
  const progress = contents ? `tick ${contents.tick.toLocaleString("en")}` : "not ticking";
  const thinned = world.stride > 1 ? [`thinned to ${Math.round(world.snapshotRate / world.stride)} of ${world.snapshotRate} snapshots a second`] : [];
  write(find("facts"), [`${world.tickRate} Hz`, ...thinned, progress, `${world.mailbox} in its mailbox`, ...labels].join(" · "));
  save.disabled = !world.saved;
  save.title = world.saved ? "" : "The server has no store, or this kind of world is not saved";
  save.onclick = () => void act("save", { world: address }, `Saved ${address}`);

  find("stuck").hidden = !stuck;
  if (stuck) {
    write(find("stuck-title"), `Stuck in ${stuck.in} for ${Math.round(stuck.seconds)} s`);
    write(find("stack"), stuck.stack);
  }

  const period = 1000 / world.tickRate;
  const dropped = history.reduce((sum, second) => sum + second.dropped, 0);
  write(find("tick-note"), `of ${duration(period)}${dropped ? ` · ${count(dropped, "tick")} dropped` : ""}`);
  tickPlot.show(history, now, period);
  bytesPlot.show(history, now);

  if (!contents) return;
  showMap(contents);
  showEntities(contents);
  showPlayers(address, contents.players, world.capacity);
  showUsage(contents);
}
