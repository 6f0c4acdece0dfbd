// Everything that the page asks of the Tactus client once it is connected.

import type { Client, Table } from "@tactus/client";
import type { Controls } from "./controls.js";
import { Effects } from "./effects.js";
import { BoardSchema, BodySchema, ControlsSchema, HitSchema, KillSchema, LayoutSchema } from "./gen/arena/v1/arena_pb.js";
import type { Board, Body, Layout } from "./gen/arena/v1/arena_pb.js";
import { Hud } from "./hud.js";
import type { Lab } from "./lab.js";
import type { Painter } from "./painter.js";
import type { Scene } from "./scene.js";
import { step } from "./step.js";

/** The parts of the page that outlast a session. */
interface Page {
  painter: Painter;
  controls: Controls;
  lab: Lab;
}

export class Game {
  /** What the last frame drew. */
  scene: Scene | undefined;

  readonly #page: Page;
  readonly #layout: Table<Layout>;
  readonly #board: Table<Board>;
  readonly #bodies: Table<Body>;
  readonly #hud: Hud;
  #effects = new Effects();

  constructor(
    readonly client: Client,
    page: Page,
  ) {
    this.#page = page;
    this.#hud = new Hud(client);
    this.#layout = client.table("layout", LayoutSchema);
    this.#board = client.table("board", BoardSchema);
    const bodies = (this.#bodies = client.table("bodies", BodySchema));

    client.sampleInputs(ControlsSchema, () => (bodies.mine()?.health ? page.controls.read() : undefined));
    bodies.predict(ControlsSchema, (body, controls, seconds) => {
      const layout = this.#layout.first();
      if (layout) step(layout, body, controls, seconds);
    });

    client.handle(HitSchema, ({ victim, damage }) => this.#effects.showDamage(this.scene?.bodies.get(victim), damage));
    client.handle(KillSchema, (kill) => this.#hud.announce(kill, bodies.myId));
    client.onLeave((cause) => this.#hud.reset(cause.reason));
    client.onJoin(() => {
      this.#hud.reset("");
      this.#effects = new Effects();
    });
  }

  frame(): void {
    const { painter, lab } = this.#page;
    this.client.conditions = lab.conditions;
    const scene = (this.scene = this.#compose());
    this.#effects.update(scene, performance.now());
    painter.paint(scene, this.#effects);
    this.#hud.update(scene, this.#board.first());
  }

  /** A game would simply draw `allSmooth`. This one lets the visitor see the bare snapshots too. */
  #compose(): Scene {
    const { prediction, interpolation } = this.#page.lab;
    const { myId } = this.#bodies;
    const bodies = new Map<number, Body>();
    for (const [id, latest] of this.#bodies) {
      const smooth = id === myId ? prediction : interpolation;
      bodies.set(id, (smooth ? this.#bodies.smooth(id) : undefined) ?? { ...latest });
    }
    return { layout: this.#layout.first(), bodies, myId, me: bodies.get(myId) };
  }
}
