import type { Context } from "./context.js";
import { button, fill, make, reasonOf, setText } from "./dom.js";
import { Chart } from "./draw/chart.js";
import { ListMissionsSchema, MissionsSchema, PartySchema, StartMissionSchema, type Mission } from "./gen/demo/v1/party_pb.js";
import { clock } from "./hud/mission.js";
import { colors, type Scene } from "./scene.js";

/** Makes the window with the present map, and the missions. */
export function mountMap(context: Context): void {
  const map = context.windows.add({ id: "map", title: "Map", keys: ["KeyM"] });
  const canvas = make("canvas", { role: "img", ariaLabel: "The map, with you, your party and the goals" });
  const chart = new Chart(canvas);
  const [place, goalName] = [make("h3"), make("span")];
  const advice = make("p", "muted");
  const refusal = make("p", { className: "error", role: "alert" });
  const missions = make("ul", "missions");
  const legend = make("p", "legend", key(colors.me, "You"), key(colors.party, "Party"), key(colors.gold, goalName));
  map.body.append(make("div", "", place, canvas, legend), make("div", "", make("h3", "", "Missions"), advice, refusal, missions));

  async function start({ id }: Mission): Promise<void> {
    setText(refusal, "");
    try {
      context.party.set(await context.client.request(StartMissionSchema, PartySchema, { id }));
    } catch (error) {
      setText(refusal, reasonOf(error));
      refusal.scrollIntoView({ block: "nearest" });
    }
  }

  map.onClose = () => setText(refusal, "");
  context.onSession(async () => {
    const list = await context.client.request(ListMissionsSchema, MissionsSchema);
    fill(missions, ...list.missions.map((mission) => card(mission, () => void start(mission))));
  });
  context.scene.watch((scene, before) => {
    if (scene.progress && !before.progress) map.close();
    if (!map.isOpen || !scene.layout) return;
    setText(place, scene.layout.name);
    setText(goalName, scene.inTown ? "Coins" : "Beacons");
    setText(advice, adviceFor(context, scene));
    chart.paint(scene, scene.layout, friendsHere(context, scene));
  });
}

function key(color: string, name: Node | string): HTMLElement {
  const dot = make("i");
  dot.style.background = color;
  return make("span", "", dot, name);
}

function card({ title, brief, beacons, kills, seconds, reward }: Mission, start: () => void): HTMLElement {
  const go = button("Start", start, "primary small");
  go.ariaLabel = `Start ${title}`;
  const terms = [beacons && `${beacons} ${beacons === 1 ? "beacon" : "beacons"}`, kills && `${kills} drones`, clock(seconds)].filter(Boolean);
  return make(
    "li",
    "",
    make("div", "row", make("strong", "grow", title), go),
    make("p", "muted", brief),
    make("div", "row", make("span", "grow", terms.join(" · ")), make("span", "gold", `${reward} gold`)),
  );
}

function adviceFor({ client, party }: Context, { inTown }: Scene): string {
  const [leader] = party.value.members;
  if (!inTown) return "Missions start from town.";
  if (!leader) return "Go alone, or form a party first.";
  return leader.id === client.identity.id ? "Your party goes with you." : "Your party's leader picks the mission.";
}

/** A friend who is out of view is placed by the party service's last report. */
function friendsHere({ client, party }: Context, { bodies }: Scene) {
  return party.value.members
    .filter(({ id, worldKey }) => id !== client.identity.id && worldKey === client.world?.key)
    .map((member) => [...bodies.values()].find(({ player }) => player === member.id) ?? member);
}
