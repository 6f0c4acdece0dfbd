import type { DescMessage, Message } from "@bufbuild/protobuf";
import type { SessionError } from "./errors.js";
import { Handlers } from "./handlers.js";
import type { Event, Inbox } from "./inbox.js";
import { Inputs } from "./inputs.js";
import { ShownTable, type Frame } from "./shown-table.js";
import type { Table } from "./table.js";
import type { View, World } from "./view.js";

/** How long an old view stays on show for want of a snapshot in the new one. */
const maxRefillWait = 500;

type AnyTable = Pick<ShownTable<Message>, "typeName" | "merge" | "reconcile" | "announce" | "prune" | "detach" | "takeInput">;

/** The part of a client that the game sees, which changes only from frame to frame. */
export class Scene implements Frame {
  /** The one that the tables show. */
  view: View | undefined;
  readonly inputs = new Inputs((input) => this.#tables.forEach((table) => table.takeInput(input)));
  readonly handlers = new Handlers();
  onJoin: ((world: World) => void) | undefined;
  onLeave: ((cause: SessionError) => void) | undefined;
  onRefusal: ((cause: SessionError) => void) | undefined;
  onDrop: ((cause: SessionError) => void) | undefined;
  onReconnect: ((resumed: boolean) => void) | undefined;

  readonly #tables = new Map<string, AnyTable>();
  #time = 0;

  table<T extends Message>(name: string, schema: DescMessage): Table<T> {
    const table = this.#tables.get(name) ?? new ShownTable<T>(name, schema, this);
    if (table.typeName !== schema.typeName) {
      throw new TypeError(`Table "${name}" is declared twice, with ${table.typeName} and with ${schema.typeName}: use the server's type`);
    }
    this.#tables.set(name, table);
    return table as ShownTable<T>;
  }

  advance(time: number): void {
    this.#time = Math.max(this.#time, time);
  }

  /** Reports whether the world on show has a new view, on a new link, whose first snapshot is about to come. To enter it now would show empty tables. */
  awaitsRefill(latest: View | undefined): boolean {
    const shown = this.view;
    if (!shown || !latest || latest.link === shown.link || latest.filled || this.#time - latest.began >= maxRefillWait) return false;
    return latest.world.kind === shown.world.kind && latest.world.key === shown.world.key;
  }

  /** Passes on what has arrived. Entities enter and change before packets are handled, and leave after. */
  catchUp(inbox: Inbox): void {
    this.#refresh();
    for (let event; (event = inbox.take()); ) this.#passOn(event);
    for (const table of this.#tables.values()) table.prune();
  }

  sendInputs(): void {
    if (!this.view || this.view.link.cause) return;
    this.view.startFrame();
    this.inputs.sendDue(this.view, this.#time);
  }

  time(): number {
    return this.#time;
  }

  tick(): number {
    return this.view?.draw(this.#time) ?? 0;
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
    for (const table of this.#tables.values()) table.merge(this.view);
    for (const table of this.#tables.values()) table.reconcile();
    for (const table of this.#tables.values()) table.announce();
  }

  #show(view: View | undefined): void {
    this.view = view;
    this.inputs.restart();
    for (const table of this.#tables.values()) table.detach();
    for (const table of this.#tables.values()) table.prune();
  }
}
