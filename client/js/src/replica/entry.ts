import type { Field } from "../gen/tactus/wire/v1/wire_pb.js";
import type { Reader } from "../wire/reader.js";
import { readValue, type Value } from "./field.js";
import type { Patch } from "./patch.js";

/** The least hold of a whole entity that is an origin. */
const minOrigin = 256;

const hasTable = 1;
const hasAge = 2;
const hasMask = 4;
const hasHold = 8;
/** The head of an entry with the next id and no flags. A lower one starts a run of such entries. */
const nextId = 16;
const shortestRun = 2;

/** What an entity is to the player. An avatar is owned, and stands for the player in its table. */
export const Role = { seen: 0, owned: 1, avatar: 2 } as const;

/** One entity's part of a snapshot. */
export interface Entry<Table> {
  id: number;
  table: Table;
  role: number;
  /** The entry holds what changed in so many ticks. With zero it holds the whole entity. */
  age: number;
  /** The tick at which the entity teleported or an idle spell ended, if one of them happened since the base. */
  hold: { tick: number; teleport: boolean } | undefined;
  /** Which of the player's inputs spawned a whole entity, or zero. */
  origin: number;
  /** Each with its field's position in the table. */
  values: [index: number, value: Value | Patch][];
}

/** Reads entries to the end of a message. A table, age or mask that one leaves out is the previous entry's. */
export function* readEntries<Table extends { fields: readonly Field[] }>(
  r: Reader,
  tables: readonly Table[],
  tick: number,
): Generator<Entry<Table>> {
  let id = 0;
  let tableAndRole = 0;
  let age = 0;
  let mask: number[] = [];
  let run = 0;
  while (r.unread > 0 || run > 0) {
    let head = run > 0 ? nextId : r.varint();
    if (head < nextId) [head, run] = [nextId, head + shortestRun];
    if (run > 0) run--;
    const flags = head % 16;
    id = (id + Math.floor(head / 16)) >>> 0;

    if (flags & hasTable) tableAndRole = r.varint();
    const table = tables[Math.floor(tableAndRole / 4)];
    const role = tableAndRole % 4;
    if (!table || role > Role.avatar) throw new Error("an entry names an unknown table or role");

    if (flags & hasAge) age = r.varint();
    if (flags & hasMask) mask = readMask(r, table.fields.length);
    const held = flags & hasHold ? r.varint() : undefined;
    const origin = held !== undefined && age === 0 && held >= minOrigin ? held : 0;
    const hold = held === undefined || origin > 0 ? undefined : { tick: tick - Math.floor(held / 2), teleport: held % 2 === 1 };
    if (age > tick || (hold && hold.tick < 0)) throw new Error("an entry refers to a tick before the first");

    const values = mask.map((index): [number, Value | Patch] => {
      const field = table.fields[index];
      if (!field) throw new Error("an entry names an unknown field");
      return [index, readValue(r, field, role !== Role.seen)];
    });
    yield { id, table, role, age, hold, origin, values };
  }
}

/** Returns the positions of the set bits, since a mask can be wider than a number. */
function readMask(r: Reader, fields: number): number[] {
  const indexes = [];
  for (let first = 0; first < fields; first += 8) {
    for (let bits = r.byte(), index = first; bits > 0; bits >>= 1, index++) {
      if (bits & 1) indexes.push(index);
    }
  }
  return indexes;
}
