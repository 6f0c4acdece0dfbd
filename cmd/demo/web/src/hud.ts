import type { Client } from "@tactus/client";
import { element, make, setState, setText } from "./dom.js";
import type { Board, Kill } from "./gen/arena/v1/arena_pb.js";
import type { Scene } from "./scene.js";

const transportNames = { webtransport: "WebTransport", websocket: "WebSocket" };
const feedLength = 5;

/** The HTML over the canvas: the connection's figures, the scores, and the player's own state. */
export class Hud {
  readonly #client: Client;
  readonly #health = element("health", HTMLProgressElement);
  readonly #energy = element("energy", HTMLProgressElement);
  readonly #feed = element("feed", HTMLElement);
  #measured = { at: performance.now(), bytesSent: 0, bytesReceived: 0 };
  #shownScores = "";
  #killer = "";
  #notice = "";

  constructor(client: Client) {
    this.#client = client;
    setText("transport", transportNames[client.transport]);
    for (const id of ["ping", "down", "up"]) setText(id, "…");
  }

  /** Forgets a world. The notice, if any, stays until the next one. */
  reset(notice: string): void {
    this.#notice = notice;
    this.#killer = "";
    this.#feed.replaceChildren();
  }

  announce({ killer, killerName, victim, victimName }: Kill, myId: number): void {
    const name = (id: number, text: string) => make("bdi", id === myId ? "mine" : "", text);
    this.#feed.prepend(make("li", "", name(killer, killerName), " shot ", name(victim, victimName)));
    this.#feed.children[feedLength]?.remove();
    if (victim === myId) this.#killer = killerName;
  }

  update(scene: Scene, board: Board | undefined): void {
    this.#showPlayer(scene);
    this.#showScores(scene, board);
    this.#showLink();
  }

  #showPlayer({ me }: Scene): void {
    this.#health.value = me?.health ?? 0;
    this.#energy.value = me?.energy ?? 0;
    if (!me) {
      setState("watching");
      setText("banner", this.#notice || "Watching");
    } else if (me.health === 0) {
      setState("dead");
      // The Kill packet may trail the snapshot. The marks keep a right-to-left name from reordering the sentence.
      setText("banner", this.#killer ? `Shot by \u2068${this.#killer}\u2069. Respawning…` : "Respawning…");
    } else {
      if (document.body.dataset.state === "dead") this.#killer = "";
      setState("playing");
      setText("banner", "");
    }
  }

  #showScores({ me, myId }: Scene, board: Board | undefined): void {
    const { players = 0, leaders = [] } = board ?? {};
    const rows = leaders.map(({ body, name, kills, deaths }) => ({ mine: body === myId, cells: [name, kills, deaths] }));
    if (me && !rows.some(({ mine }) => mine)) rows.push({ mine: true, cells: [me.name, me.kills, me.deaths] });

    setText("players", players === 1 ? "1 player" : `${players} players`);
    const scores = JSON.stringify(rows);
    if (scores === this.#shownScores) return;
    this.#shownScores = scores;
    element("leaders", HTMLElement).replaceChildren(
      ...rows.map(({ mine, cells }) => make("tr", mine ? "mine" : "", ...cells.map((cell) => make("td", "", String(cell))))),
    );
  }

  #showLink(): void {
    const at = performance.now();
    const before = this.#measured;
    if (at - before.at < 1000) return;
    const { rtt, bytesSent, bytesReceived } = this.#client.stats();
    const rate = (bytes: number) => `${(bytes / (at - before.at)).toFixed(1)} kB/s`;
    setText("ping", `${Math.ceil(rtt)} ms`);
    setText("down", rate(bytesReceived - before.bytesReceived));
    setText("up", rate(bytesSent - before.bytesSent));
    this.#measured = { at, bytesSent, bytesReceived };
  }
}
