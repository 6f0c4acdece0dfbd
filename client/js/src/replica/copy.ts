import { decoding, malformed } from "../errors.js";
import type { Table, View } from "../gen/tactus/wire/v1/wire_pb.js";
import { Reader } from "../wire/reader.js";
import { acknowledge, type Ack } from "../wire/report.js";
import { applyLeft, arrive } from "./departures.js";
import type { CopiedTable } from "./entity.js";
import { readEntries, type Entry } from "./entry.js";
import { faultIn } from "./field.js";

const maxFields = 64;
/** Bounds the work and the history that a view can ask of a client each second. */
const maxRate = 1000;

/** The client's copy of a world, for one view. It needs no generated types, and throws at anything malformed. */
export class Copy {
  readonly tables: readonly CopiedTable[];
  /** The highest tick of any snapshot. */
  tick = 0;
  /** The highest applied input of any snapshot. */
  input = 0;
  ack: Ack = { newest: 0, applied: 0 };
  /** The last tick by which all that had entered the view has come, and how many entities have yet to. */
  whole = 0;
  missing = 0;
  /** The latest tick from which an entity with floats moved in the last message, or zero. */
  movedFrom = 0;
  /** For the caller to set, while packets that came before are yet to be handled. */
  packetsWait = false;
  #streamInput = 0; // `input`, as of the last changes frame
  #datagramTick = 0; // the highest of a datagram

  constructor(readonly view: View) {
    for (const rate of [view.tickRate, view.snapshotRate, view.inputRate]) {
      if (rate < 1 || rate > maxRate) throw malformed("view", `a rate is ${rate}, and must be from 1 to ${maxRate}`);
    }
    this.tables = view.tables.map((table) => copyOf(table, view.tickRate));
  }

  /** The last tick of which the client would know if an entity had changed. The stream alone does not say. */
  get heard(): number {
    return this.ack.newest === 0 ? this.tick : this.#datagramTick;
  }

  /** The last input whose spawns are taken to have come. Datagrams overtake the stream, but hardly by half a second. */
  get settledInput(): number {
    return Math.max(this.#streamInput, this.input - Math.floor(this.view.inputRate / 2));
  }

  /** Applies the body of a changes frame. */
  applyChanges(body: Uint8Array): void {
    decoding("snapshot", () => {
      const r = new Reader(body);
      const [tick, input] = [r.varint(), r.varint()];
      const whole = applyLeft(this, r, tick);
      this.movedFrom = 0;
      for (const entry of readEntries(r, this.tables, tick)) {
        if (!apply(this, entry, tick, input)) throw new Error("the stream changes an entity that the client does not hold");
      }
      [this.whole, this.#streamInput] = [Math.max(this.whole, whole), input];
      this.#reach(tick, input);
    });
  }

  /** Applies the body of a snapshot datagram. It ignores one of another view. */
  applySnapshot(body: Uint8Array): void {
    decoding("snapshot", () => {
      const r = new Reader(body);
      const [view, sequence, tick, input] = [r.varint(), r.varint(), r.varint(), r.varint()];
      if (view !== this.view.number) return;
      let complete = true;
      this.movedFrom = 0;
      for (const entry of readEntries(r, this.tables, tick)) {
        if (entry.age === 0) throw new Error("a datagram holds a whole entity");
        if (!apply(this, entry, tick, input)) complete = false;
      }
      this.#datagramTick = Math.max(this.#datagramTick, tick);
      this.ack = acknowledge(this.ack, sequence, complete);
      this.#reach(tick, input);
    });
  }

  #reach(tick: number, input: number): void {
    this.tick = Math.max(this.tick, tick);
    this.input = Math.max(this.input, input);
  }
}

/** Returns false if the entry has to be skipped for want of its base. */
function apply(copy: Copy, entry: Entry<CopiedTable>, tick: number, input: number): boolean {
  const { id, table, age } = entry;
  let entity = table.entities.get(id);
  if (age === 0) entity = arrive(copy, entry, tick);
  else if (!entity || tick - age > entity.tick) return false;
  else if (tick <= entity.tick) return true; // overtaken
  const from = entity.apply(entry, tick, input);
  if (age > 0) copy.movedFrom = Math.max(copy.movedFrom, from);
  return true;
}

function copyOf({ name, type, fields, rewinds }: Table, keep: number): CopiedTable {
  if (fields.length > maxFields) throw malformed("view", `table "${name}": it has too many fields`);
  for (const field of fields) {
    const fault = faultIn(field);
    if (fault) throw malformed("view", `table "${name}": field ${field.number}: ${fault}`);
  }
  return { name, type, fields, keep, rewinds, recorded: false, departed: [], entities: new Map() };
}
