import type { Context } from "../context.js";
import { make, setText } from "../dom.js";
import { Outcome } from "../gen/demo/v1/world_pb.js";
import type { Scene } from "../scene.js";

/** Writes seconds as 2:05. */
export function clock(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** A mission's goals, and the banner for its outcome and for being shot. */
export function missionParts(context: Context): { goals: HTMLElement; banner: HTMLElement } {
  const [title, time, headline, detail] = [make("strong", "grow"), make("span"), make("strong"), make("p")];
  const [beacons, kills] = [goal("Beacons"), goal("Drones")];
  const goals = make("section", { id: "goals", className: "panel", ariaLabel: "Mission" }, make("div", "row", title, time), beacons.row, kills.row);
  const banner = make("div", { id: "banner", className: "panel", role: "status" }, headline, detail);

  context.scene.watch((scene) => {
    const { progress } = scene;
    const [head = "", rest = ""] = news(scene);
    setText(headline, head);
    setText(detail, rest);
    banner.classList.toggle("won", progress?.outcome === Outcome.WON);
    goals.toggleAttribute("hidden", !progress);
    if (!progress?.mission) return;
    setText(title, progress.mission.title);
    setText(time, clock(progress.secondsLeft));
    time.classList.toggle("urgent", progress.secondsLeft <= 20);
    beacons.show(progress.beacons, progress.mission.beacons);
    kills.show(progress.kills, progress.mission.kills);
  });
  return { goals, banner };
}

function goal(name: string) {
  const [count, bar] = [make("span"), make("progress", { ariaLabel: name })];
  const row = make("div", "", make("div", "row", make("span", "grow muted", name), count), bar);
  function show(done: number, wanted: number): void {
    row.toggleAttribute("hidden", wanted === 0);
    setText(count, `${Math.min(done, wanted)} of ${wanted}`);
    if (wanted > 0) bar.value = done / wanted;
  }
  return { row, show };
}

function news({ progress, me }: Scene): string[] {
  if (progress?.outcome === Outcome.WON) return ["Mission complete", `${progress.mission?.reward ?? 0} gold each. Back to town…`];
  if (progress?.outcome === Outcome.LOST) return ["Out of time", "Back to town…"];
  return me?.health === 0 ? ["Shot down", "Respawning…"] : [];
}
