import { create, type DescMessage, type Message, type MessageShape } from "@bufbuild/protobuf";
import type { SentInput } from "./inputs.js";
import { Predictor, type Row } from "./predictor.js";
import { Binding } from "./replica/binding.js";
import type { CopiedEntity } from "./replica/entity.js";
import { Role } from "./replica/entry.js";
import { shallowCopy } from "./replica/floats.js";
import type { Table } from "./table.js";
import type { View } from "./view.js";

/** What a table needs to know of the current frame. */
export interface Frame {
  time(): number;
  /** Returns the fractional tick to draw. */
  tick(): number;
  /** Returns the share of the last input's period that still lies ahead. */
  unplayed(): number;
}

/** A table, with the methods by which `update` keeps it. */
export class ShownTable<T extends Message> implements Table<T> {
  /** Keeps Vue from wrapping it, as for the client. */
  readonly [Symbol.toStringTag] = "TactusTable";
  readonly #name: string;
  readonly #schema: DescMessage;
  readonly #frame: Frame;
  #binding: Binding | undefined;
  #rows = new Map<number, Row<T>>(); // in the order of their ids
  #mine: Row<T> | undefined;
  #predictor: Predictor<T> | undefined;

  #onEnter: ((id: number, entity: T) => void) | undefined;
  #onChange: ((id: number, before: T, after: T) => void) | undefined;
  #onLeave: ((id: number, entity: T) => void) | undefined;
  /** The calls of those three that are due. If one throws, the rest wait for the next frame. */
  readonly #calls: (() => void)[] = [];

  constructor(name: string, schema: DescMessage, frame: Frame) {
    this.#name = name;
    this.#schema = schema;
    this.#frame = frame;
  }

  get typeName(): string {
    return this.#schema.typeName;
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

  smooth(id: number): T | undefined {
    const row = this.#rows.get(id);
    return row && this.#smooth(row);
  }

  *allSmooth(): IterableIterator<[number, T]> {
    for (const row of this.#rows.values()) yield [row.id, this.#smooth(row)];
  }

  predict<Input extends DescMessage>(schema: Input, step: (entity: T, input: MessageShape<Input>, seconds: number) => void): void {
    this.#predictor = new Predictor<T>(this.#schema, (entity, input) => {
      if (input.schema.typeName === schema.typeName) step(entity, input.message as MessageShape<Input>, input.seconds);
    });
  }

  takeInput(input: SentInput | undefined): void {
    this.#predictor?.predict(input);
  }

  /** Takes in the entities that entered or changed. */
  merge(view: View): void {
    const source = view.copy.tables.find(({ name }) => name === this.#name);
    if (!source) return;
    const binding = (this.#binding ??= new Binding(source, this.#schema));
    const known = this.#rows.size;
    this.#mine = undefined;
    for (const entity of source.entities.values()) {
      const row = this.#read(binding, entity);
      if (entity.role === Role.avatar) this.#mine = row;
    }
    if (this.#rows.size > known) this.#rows = new Map([...this.#rows].sort(([a], [b]) => a - b));
  }

  /** Corrects the prediction by what `merge` took in. */
  reconcile(): void {
    if (this.#binding) this.#predictor?.reconcile(this.#mine, this.#binding.floats, this.#frame.time());
  }

  /** Makes the calls that are due. */
  announce(): void {
    while (this.#calls.length > 0) this.#calls.shift()?.();
  }

  /** Removes the entities that left. */
  prune(): void {
    for (const { id, state } of this.#rows.values()) {
      if (this.#binding?.source.entities.has(id)) continue;
      this.#rows.delete(id);
      if (this.#onLeave) this.#calls.push(() => this.#onLeave?.(id, state));
    }
    this.announce();
  }

  /** Lets go of a view. The next `prune` removes all of its entities. */
  detach(): void {
    this.#binding = this.#mine = undefined;
    this.#predictor?.reset();
  }

  #read(binding: Binding, entity: CopiedEntity): Row<T> {
    const { id, unread } = entity;
    const known = this.#rows.get(id);
    const row = known ?? { id, state: create(this.#schema) as T, source: entity };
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

  #smooth(row: Row<T>): T {
    const frame = this.#frame;
    const floats = this.#binding?.floats;
    if (!floats) return shallowCopy(row.state);
    const predicted = this.#predictor?.smooth(row, frame.time(), frame.unplayed());
    return predicted ?? floats.with(row.state, floats.blend(...row.source.floatsAt(frame.tick())));
  }
}
