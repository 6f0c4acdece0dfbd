import type { DescMessage, Message } from "@bufbuild/protobuf";
import type { SessionError } from "./errors.js";
import { maxHandover, minHandover } from "./figure.js";
import { Handlers } from "./handlers.js";
import type { Event } from "./inbox.js";
import { Inputs } from "./inputs.js";
import { Predictor } from "./predictor.js";
import { gapsOf } from "./replica/history.js";
import type { Session } from "./session.js";
import { ShownTable } from "./shown-table.js";
import type { Frame } from "./stage.js";
import type { Table } from "./table.js";
import type { View, World } from "./view.js";
import { momentsPerTick } from "./wire/packet.js";

/** How long an old view stays on show for want of a snapshot in the new one. */
const maxRefillWait = 500;
/** A handover takes so many times the distance between the two moments, so a figure's speed changes by a third. */
const handoverFactor = 3;

type AnyTable = Pick<ShownTable<Message>, "stage" | "owned" | "merge" | "announce" | "prune" | "detach">;

/** The part of a client that the game sees, which changes only from frame to frame. */
export class Scene implements Frame {
  /** The one that the tables show. */
  view: View | undefined;
  readonly inputs = new Inputs((input) => this.predictor.predict(input));
  readonly handlers = new Handlers();
  onJoin: ((world: World) => void) | undefined;
  onLeave: ((cause: SessionError) => void) | undefined;
  onRefusal: ((cause: SessionError) => void) | undefined;
  onDrop: ((cause: SessionError) => void) | undefined;
  onReconnect: ((resumed: boolean) => void) | undefined;

  readonly #tables = new Map<string, AnyTable>();
  readonly predictor = new Predictor(this.#tables);
  #time = 0;
  #newest = 0; // the highest tick that the tables have taken in
  #heard = 0; // the copy's, by then
  #moment: number | undefined; // at which this frame draws others, once known
  #noted = false; // the view has that moment as seen
  #used = false; // one was drawn since inputs were last sampled

  table<T extends Message>(name: string, schema: DescMessage): Table<T> {
    const table = this.#tables.get(name) ?? new ShownTable<T>({ name, schema }, this, this.predictor);
    const { typeName } = table.stage.of.schema;
    if (typeName !== schema.typeName) {
      throw new TypeError(`Table "${name}" is declared twice, with ${typeName} and with ${schema.typeName}: use the server's type`);
    }
    this.#tables.set(name, table);
    return table as ShownTable<T>;
  }

  advance(time: number): void {
    this.#time = Math.max(this.#time, time);
    [this.#moment, this.#noted] = [undefined, false];
  }

  /** Reports whether the world on show has a new view, on a new link, that is about to be whole. To enter it now would show empty tables. */
  awaitsRefill(latest: View | undefined): boolean {
    const shown = this.view;
    if (!shown || !latest || latest.link === shown.link || latest.copy.whole > 0 || this.#time - latest.began >= maxRefillWait) return false;
    return latest.world.kind === shown.world.kind && latest.world.key === shown.world.key;
  }

  /** Passes on what has arrived. Entities enter and change before packets are handled, and leave after. */
  catchUp(session: Session): void {
    this.#refresh();
    for (let event; (event = session.takeEvent()); ) this.#passOn(event);
    for (const table of this.#tables.values()) table.prune(session.inbox.nextFence?.tick);
  }

  sendInputs(): void {
    const { view } = this;
    if (!view || view.link.cause) return;
    // The player is shown the newest snapshot, unless the last frame was interpolated.
    if (!this.#used) [view.seen, view.gaps] = [this.#newest * momentsPerTick, undefined];
    this.#used = false;
    this.inputs.sendDue(view, this.#time);
  }

  /** Ends a frame: it tells the game which figures have come and gone. */
  present(): void {
    for (const { stage } of this.#tables.values()) stage.present();
    for (const table of this.#tables.values()) table.announce();
  }

  time(): number {
    return this.#time;
  }

  tick(): number {
    // It is one that the wire can carry exactly.
    this.#moment ??= Math.round((this.view?.clock.drawn(this.#time, this.#newest) ?? 0) * momentsPerTick);
    return this.#moment / momentsPerTick;
  }

  interval(): number {
    return this.view?.clock.interval ?? 0;
  }

  handoverTime(): number {
    if (!this.view) return minHandover;
    const apart = (this.#newest - this.tick()) / this.view.world.tickRate + (this.predictor.ahead + 1) * this.view.inputPeriod;
    return Math.min(Math.max(handoverFactor * apart * 1000, minHandover), maxHandover);
  }

  noteDrawn(): void {
    this.#used = true;
    if (this.#noted || !this.view) return;
    this.#noted = true;
    const tick = this.tick();
    const figures = [...this.#tables.values()].flatMap(({ stage }) => (stage.binding?.source.rewinds ? stage.figures : []));
    const drawn = figures.filter((figure) => !figure.owned && !figure.predicted && figure.visible(tick)).map(({ history }) => history);
    this.view.seen = tick * momentsPerTick;
    this.view.gaps = gapsOf(drawn, this.view.seen, this.#heard, this.view.copy.view);
  }

  unplayed(): number {
    return this.view ? this.inputs.unplayed(this.view, this.#time) : 0;
  }

  #passOn(event: Event): void {
    if ("packet" in event) {
      this.handlers.handle(event.packet);
    } else if ("joined" in event) {
      this.#show(event.joined);
      this.onJoin?.(event.joined.world);
      this.#refresh();
    } else if ("left" in event) {
      this.#show(undefined);
      this.onLeave?.(event.left);
    } else if ("refused" in event) {
      this.onRefusal?.(event.refused);
    } else if ("dropped" in event) {
      this.onDrop?.(event.dropped);
    } else {
      this.onReconnect?.(event.resumed);
    }
  }

  /** The game's functions run only when all tables are up to date, since one may read another. */
  #refresh(): void {
    if (!this.view) return;
    [this.#newest, this.#heard] = [this.view.copy.tick, this.view.copy.heard];
    for (const table of this.#tables.values()) table.merge(this.view);
    this.predictor.reconcile(this.#time, this.view.copy.settledInput);
    for (const table of this.#tables.values()) table.announce();
  }

  #show(view: View | undefined): void {
    for (const table of this.#tables.values()) table.detach();
    [this.view, this.#newest, this.#moment, this.#noted, this.#used] = [view, 0, undefined, false, false];
    this.inputs.restart();
    this.predictor.reset();
    for (const table of this.#tables.values()) table.prune();
  }
}
