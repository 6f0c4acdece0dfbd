import type { Field } from "../gen/tactus/wire/v1/wire_pb.js";
import type { Entry } from "./entry.js";
import { sameValue, zeroOf, type Value } from "./field.js";
import { Track } from "./track.js";

/** The client's copy of a table. */
export interface CopiedTable {
  readonly name: string;
  readonly type: string;
  readonly fields: readonly Field[];
  readonly entities: Map<number, CopiedEntity>;
  /** Ticks of history for interpolation. */
  readonly keep: number;
}

/** An entity as the client holds it. */
export class CopiedEntity {
  /** When the server's entity was like this. */
  tick = 0;
  /** The player's last input by then. */
  input = 0;
  /** Counts the entity's teleports. */
  jumps = 0;
  readonly values: Value[];
  /** The positions of the fields that have changed. Whoever reads them clears it. */
  readonly unread: Set<number>;
  #past: Track<number[]> | undefined;

  constructor(
    readonly id: number,
    readonly table: CopiedTable,
    readonly role: number,
  ) {
    this.values = table.fields.map(zeroOf);
    this.unread = new Set(table.fields.keys());
  }

  apply({ values, hold }: Entry<CopiedTable>, tick: number, input: number): void {
    for (const [index, value] of values) {
      if (sameValue(this.values[index], value)) continue; // a change is repeated until its ack reaches the server
      this.values[index] = typeof value === "number" ? value : new Uint8Array(value);
      this.unread.add(index);
    }
    let from = this.tick;
    if (hold && hold.tick > this.tick) {
      from = hold.teleport ? tick : hold.tick;
      if (hold.teleport) this.jumps++;
    }
    this.tick = tick;
    this.input = input;
    this.#past?.add({ from, tick, value: this.#floats() }, this.table.keep);
  }

  /** Returns the entity's floats around a fractional tick. History is kept from the first call on. */
  floatsAt(tick: number): [before: number[], after: number[], share: number] {
    this.#past ??= new Track(this.tick, this.#floats());
    return this.#past.at(tick);
  }

  #floats(): number[] {
    return this.values.filter((value) => typeof value === "number");
  }
}
