import { momentsPerTick } from "./packet.js";
import { Writer } from "./writer.js";

/** The most bytes of gaps that an input or a packet may carry. */
const maxGaps = 160;

/**
 * Says that an entity was drawn from other states than those of the two snapshots around the moment. It was as at
 * tick `before` until tick `from`, and then moved toward its state at tick `after`. An id of zero stands for all that have no gap of their own.
 */
export interface Gap {
  id: number;
  before: number;
  from: number;
  after: number;
}

/** Encodes as many of the gaps as fit. None may begin after the moment. */
export function encodeGaps(gaps: readonly Gap[], seen: number): Uint8Array | undefined {
  const bytes: number[] = [];
  for (const { id, before, from, after } of gaps) {
    const back = Math.floor(seen / momentsPerTick) - before;
    const gap = new Writer().varint(id).varint(back).varint(from - before).varint(after - from).finish();
    if (bytes.length + gap.length > maxGaps) break;
    bytes.push(...gap);
  }
  return bytes.length > 0 ? Uint8Array.from(bytes) : undefined;
}
