import type { Message } from "@bufbuild/protobuf";
import type { Field } from "../gen/tactus/wire/v1/wire_pb.js";
import type { Entry } from "./entry.js";
import { isFloat, resolve, sameValue, zeroOf, type Value } from "./field.js";
import { Track } from "./track.js";

/** The client's copy of a table. */
export interface CopiedTable {
  readonly name: string;
  readonly type: string;
  readonly fields: readonly Field[];
  readonly entities: Map<number, CopiedEntity>;
  /** Ticks of history for interpolation. */
  readonly keep: number;
  /** Whether the server wants to know the gaps with which its entities are drawn. */
  readonly rewinds: boolean;
  /** Whether each state of its entities is kept, until a history takes it. */
  recorded: boolean;
  /** The entities that left, if they are awaited or the table is recorded. Whoever reads them takes them out. */
  readonly departed: CopiedEntity[];
}

/** One state of an entity, which it took at a tick. It is decoded when first drawn. */
export interface Pose {
  readonly id: number;
  readonly tick: number;
  readonly values: readonly Value[];
  message?: Message;
}

/** An entity as the client holds it. */
export class CopiedEntity {
  /** When the server's entity was like this. */
  tick = 0;
  /** The player's last input by then. */
  input = 0;
  /** Counts the entity's teleports, from the last time that it came whole. */
  jumps = 0;
  /** The tick at which it entered, or zero if it is part of the view's first filling. */
  since = 0;
  /** The tick at which it left, or zero, and whether packets were waiting by then. */
  until = 0;
  awaited = false;
  /** Says which of the player's inputs spawned it. It may be zero. */
  origin = 0;
  untaken = new Track<Pose>();
  readonly values: Value[];
  /** The positions of the fields that have changed. Whoever reads them clears it. */
  readonly unread: Set<number>;
  #pose: Pose | undefined; // the latest that was recorded

  constructor(
    readonly id: number,
    readonly table: CopiedTable,
    readonly role: number,
  ) {
    this.values = table.fields.map(zeroOf);
    this.unread = new Set(table.fields.keys());
  }

  /** Whether a history has anything to take from it. */
  get hasNews(): boolean {
    return this.untaken.samples.length > 0 || (this.until > 0 && this.#pose !== undefined);
  }

  /** Returns the tick from which an entity with floats has been changing, or zero. */
  apply({ values, hold, age }: Entry<CopiedTable>, tick: number, input: number): number {
    let changed = false;
    for (const [index, sent] of values) {
      const value = resolve(sent, this.values[index], age > 0 ? tick - this.tick : undefined);
      if (sameValue(this.values[index], value)) continue; // a change is repeated until its ack reaches the server
      this.values[index] = typeof value === "number" ? value : new Uint8Array(value);
      this.unread.add(index);
      changed = true;
    }
    let from = this.tick;
    if (hold && hold.tick > this.tick) {
      from = hold.teleport ? tick : hold.tick;
      if (hold.teleport) this.jumps++;
    }
    this.tick = tick;
    this.input = input;
    this.record(from, changed);
    return changed && this.table.fields.some(isFloat) ? from : 0;
  }

  /** Notes its state, toward which it has moved since a tick. */
  record(from: number, changed: boolean): void {
    const { id, tick, table } = this;
    if (!table.recorded) return;
    if (changed || !this.#pose) this.#pose = { id, tick, values: [...this.values] };
    this.untaken.add({ from, tick, value: this.#pose }, table.keep);
  }
}
