import type { DescMessage, Message, MessageShape } from "@bufbuild/protobuf";
import type { Figure } from "./figure.js";
import type { Stamped } from "./meter.js";
import type { Predictor } from "./predictor.js";
import { Binding } from "./replica/binding.js";
import type { CopiedEntity } from "./replica/entity.js";
import { Role } from "./replica/entry.js";
import { shallowCopy } from "./replica/path.js";
import { Stage, type Frame } from "./stage.js";
import { owned, type TableName } from "./step.js";
import type { Table } from "./table.js";
import type { View } from "./view.js";

/** An entity in a table. */
interface Row<T> {
  readonly id: number;
  readonly state: T;
  source: CopiedEntity;
}

/** A table, with the methods by which `update` keeps it. */
export class ShownTable<T extends Message> implements Table<T> {
  /** Keeps Vue from wrapping it, as for the client. */
  readonly [Symbol.toStringTag] = "TactusTable";
  readonly stage: Stage;
  readonly #frame: Frame;
  readonly #predictor: Predictor;
  #rows = new Map<number, Row<T>>(); // in the order of their ids
  #mine: Row<T> | undefined;

  #onEnter: ((id: number, entity: T) => void) | undefined;
  #onChange: ((id: number, before: T, after: T) => void) | undefined;
  #onLeave: ((id: number, entity: T) => void) | undefined;
  /** The calls of the game's functions that are due. If one throws, the rest wait for the next frame. */
  readonly #calls: (() => void)[] = [];

  constructor(of: TableName, frame: Frame, predictor: Predictor) {
    this.stage = new Stage(of, frame, this.#calls);
    this.#frame = frame;
    this.#predictor = predictor;
  }

  get size(): number {
    return this.#rows.size;
  }

  get(id: number): T | undefined {
    return this.#rows.get(id)?.state;
  }

  *all(): IterableIterator<[number, T]> {
    for (const { id, state } of this.#rows.values()) yield [id, state];
  }

  [Symbol.iterator](): Iterator<[number, T]> {
    return this.all();
  }

  first(): T | undefined {
    return this.#rows.values().next().value?.state;
  }

  mine(): T | undefined {
    return this.#mine?.state;
  }

  get myId(): number {
    return this.#mine?.id ?? 0;
  }

  owns(id: number): boolean {
    return (this.#rows.get(id)?.source.role ?? Role.seen) !== Role.seen;
  }

  onEnter(entered: (id: number, entity: T) => void): void {
    this.#onEnter = entered;
  }

  onChange(changed: (id: number, before: T, after: T) => void): void {
    this.#onChange = changed;
  }

  onLeave(left: (id: number, entity: T) => void): void {
    this.#onLeave = left;
  }

  onAppear(appeared: (id: number, entity: T) => void): void {
    this.#draw().onAppear = (id, entity) => appeared(id, entity as T);
  }

  onVanish(vanished: (id: number, entity: T) => void): void {
    this.#draw().onVanish = (id, entity) => vanished(id, entity as T);
  }

  onConfirm(confirmed: (provisional: number, id: number) => void): void {
    this.stage.onConfirm = confirmed;
  }

  smooth(id: number): T | undefined {
    const stays = this.#draw().stays(id);
    const state = this.get(id);
    const figure = stays.find((stay) => stay.visible(this.#frame.tick())) ?? (state && stays.at(-1));
    return (figure && this.#smooth(figure)) ?? (state && shallowCopy(state));
  }

  *allSmooth(): IterableIterator<[number, T]> {
    for (const figure of [...this.#draw().figures]) {
      const entity = figure.visible(this.#frame.tick()) && this.#smooth(figure);
      if (entity) yield [figure.id, entity];
    }
  }

  predict<Input extends DescMessage>(schema: Input, step: (entity: T, input: MessageShape<Input>, seconds: number) => void): void {
    const { of } = this.stage;
    const entities = owned(of.name, of.schema);
    this.#predictor.use(of);
    this.#predictor.setRule(of.name, schema, (turn, input) => {
      for (const [, entity] of entities.all(turn)) step(entity as T, input as MessageShape<Input>, turn.seconds);
    });
  }

  /** Returns the player's entities as the server last sent them. */
  owned(): Stamped[] {
    const stamped: Stamped[] = [];
    for (const { id, state, source } of this.#rows.values()) {
      const { role, jumps, origin, tick, input } = source;
      if (role === Role.seen || !this.#inView(id)) continue;
      stamped.push({ table: this.stage.of, id, mine: role === Role.avatar, message: state, jumps, origin, tick, input });
    }
    return stamped;
  }

  /** Takes in the view's entities, after any that left while a packet was waiting: its handler may look for them. */
  merge(view: View): void {
    const { stage } = this;
    const source = view.copy.tables.find(({ name }) => name === stage.of.name);
    if (!source) return;
    const binding = (stage.binding ??= new Binding(source, stage.of.schema));
    const known = this.#rows.size;
    const departed = source.departed.splice(0);
    stage.take(departed);
    for (const entity of departed) if (entity.awaited) this.#read(binding, entity);
    this.#mine = undefined;
    for (const entity of source.entities.values()) {
      const row = this.#read(binding, entity);
      if (entity.role === Role.avatar) this.#mine = row;
    }
    if (this.#rows.size > known) this.#rows = new Map([...this.#rows].sort(([a], [b]) => a - b));
  }

  /** Makes the calls that are due. */
  announce(): void {
    while (this.#calls.length > 0) this.#calls.shift()?.();
  }

  /** Removes the entities that left, but not those that a packet which is held for a tick came before. */
  prune(heldFor = Infinity): void {
    for (const { id, state, source } of this.#rows.values()) {
      if (this.#inView(id) || (source.awaited && source.until >= heldFor)) continue;
      this.#rows.delete(id);
      if (this.#onLeave) this.#calls.push(() => this.#onLeave?.(id, state));
    }
    this.announce();
  }

  /** Lets go of a view. The next `prune` removes all of its entities. */
  detach(): void {
    this.stage.present(true);
    this.stage.binding = this.#mine = undefined;
  }

  #inView(id: number): boolean {
    return this.stage.binding?.source.entities.has(id) ?? false;
  }

  #read(binding: Binding, entity: CopiedEntity): Row<T> {
    const { id, unread } = entity;
    const known = this.#rows.get(id);
    const row = known ?? { id, state: binding.create() as T, source: entity };
    row.source = entity;
    if (known && unread.size === 0) return row;

    const before = known && this.#onChange && shallowCopy(row.state);
    binding.read(entity, known ? unread : entity.values.keys(), row.state);
    unread.clear();
    this.#rows.set(id, row);
    if (before) this.#calls.push(() => this.#onChange?.(id, before, row.state));
    else if (!known && this.#onEnter) this.#calls.push(() => this.#onEnter?.(id, row.state));
    return row;
  }

  /** Opens the stage. A table that is never drawn keeps no history. */
  #draw(): Stage {
    const { stage } = this;
    if (stage.open) return stage;
    stage.open = true;
    stage.take([]);
    stage.follow(this.#predictor.state, this.#predictor.previous, false);
    return stage;
  }

  #smooth(figure: Figure): T | undefined {
    const { binding } = this.stage;
    if (!figure.predicted) this.#frame.noteDrawn();
    return binding && (this.stage.pose(figure, binding) as T);
  }
}
