import type { Reader } from "../wire/reader.js";
import type { Copy } from "./copy.js";
import { CopiedEntity, type CopiedTable } from "./entity.js";
import type { Entry } from "./entry.js";

/** No entity has this id. Among those that left, it says that the view is not whole yet. */
const backlogId = 0;
/** How many entities that left a table long ago are kept for the packets that came before. */
const maxAwaited = 1024;

/** Reads the ids that left in a changes frame, and returns the tick by which that frame makes the view whole. */
export function applyLeft(copy: Copy, r: Reader, tick: number): number {
  let whole = tick;
  copy.missing = 0;
  for (let left = r.varint(); left > 0; left--) {
    const id = r.varint() >>> 0;
    if (id === backlogId) [copy.missing, whole] = [r.varint(), Math.min(r.varint(), tick)];
    else for (const table of copy.tables) depart(table, id, tick, copy.packetsWait);
  }
  // This bounds what is kept for a page that draws no frames.
  for (const { departed, keep } of copy.tables) {
    const old = departed.findIndex(({ until, awaited }, i) => until + keep >= tick || (awaited && departed.length - i <= maxAwaited));
    departed.splice(0, old < 0 ? departed.length : old);
  }
  return whole;
}

function depart(table: CopiedTable, id: number, tick: number, awaited: boolean): void {
  const entity = table.entities.get(id);
  if (!entity) return;
  table.entities.delete(id);
  [entity.until, entity.awaited] = [tick, awaited];
  if (awaited || table.recorded) table.departed.push(entity);
}

/** Puts a blank entity in its table, for a whole entry. One that was there with another role keeps its past. */
export function arrive({ view, whole }: Copy, { id, table, role, origin, hold }: Entry<CopiedTable>, tick: number): CopiedEntity {
  const old = table.entities.get(id);
  const entity = new CopiedEntity(id, table, role);
  table.entities.set(id, entity);
  [entity.origin, entity.tick, entity.since] = [origin, tick, old?.since ?? (whole > 0 ? tick : 0)];
  if (old) {
    const rested = (hold?.tick ?? 0) <= old.tick && tick - old.tick > view.tickRate / 2;
    entity.tick = Math.min(tick, Math.max(old.tick, rested ? tick - Math.ceil(view.tickRate / view.snapshotRate) : 0));
    entity.untaken = old.untaken;
  }
  return entity;
}
