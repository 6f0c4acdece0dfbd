import type { Message } from "@bufbuild/protobuf";
import type { View } from "../gen/tactus/wire/v1/wire_pb.js";
import { encodeGaps, type Gap } from "../wire/gaps.js";
import { momentsPerTick } from "../wire/packet.js";
import type { Binding } from "./binding.js";
import type { CopiedEntity, Pose } from "./entity.js";
import { shallowCopy } from "./path.js";
import { Track } from "./track.js";

/** How many entities must share a gap for it to be reported once for all. */
const commonGap = 3;

/** The recent states of one entity, to draw from. */
export class History {
  /** Whether the entity has left the view. */
  left = false;
  readonly #past = new Track<Pose>();
  #decoded: Pose | undefined; // the next is decoded from this one, by its changes

  /** The tick of the latest state, or zero if there is none. */
  get newest(): number {
    return this.#past.samples.at(-1)?.tick ?? 0;
  }

  /** Moves the entity's recorded states to the history. */
  take({ untaken, table, until }: CopiedEntity): void {
    this.left = until > 0;
    for (const sample of untaken.samples.splice(0)) this.#past.add(sample, table.keep);
  }

  /** Returns a shallow copy of the entity at a fractional tick. The history must not be empty. */
  at(tick: number, binding: Binding): Message {
    const [before, after] = this.#past.around(tick);
    const message = this.#decode(before.value, binding);
    if (!after || after.value === before.value || tick <= after.from) return shallowCopy(message);
    const { floats } = binding;
    const share = (tick - after.from) / (after.tick - after.from);
    return floats.with(message, floats.blend(floats.get(message), floats.get(this.#decode(after.value, binding)), share));
  }

  /** Returns the states that `at` uses, and the tick at which the first of them last changed. */
  gap(tick: number): [gap: Gap, changed: number] {
    const [{ tick: before, value }, after] = this.#past.around(tick);
    return [{ id: value.id, before, from: after?.from ?? before, after: after?.tick ?? before }, value.tick];
  }

  #decode(pose: Pose, binding: Binding): Message {
    if (pose.message) return pose.message;
    const known = this.#decoded;
    const message = known?.message ? shallowCopy(known.message) : binding.create();
    binding.read(pose, [...pose.values.keys()].filter((i) => !Object.is(pose.values[i], known?.values[i])), message);
    this.#decoded = pose;
    return (pose.message = message);
  }
}

/**
 * Says where histories that were drawn at a moment differ from what the server takes for granted:
 * that each entity was between its states in the two snapshots around that moment. `heard` is the copy's, as of their last states.
 */
export function gapsOf(drawn: readonly History[], seen: number, heard: number, { tickRate, snapshotRate }: View): Uint8Array | undefined {
  const tick = seen / momentsPerTick;
  const interval = Math.max(1, Math.floor(tickRate / snapshotRate));
  const [usual, unusual, stalled]: [Gap[], Gap[], Gap[]] = [[], [], []];
  for (const history of drawn) {
    const [gap, changed] = history.gap(tick);
    if (gap.before > tick) continue; // it is not on this timeline yet
    const moving = changed === gap.before && tick - changed < tickRate / 2; // had it come to rest, a repeat would have followed
    if (gap.after === gap.before && gap.before < tick && (moving || history.left || tick > heard)) stalled.push(gap);
    else (gap.after - gap.before <= interval ? usual : unusual).push(gap);
  }
  const common = mostShared(unusual);
  if (!common) return encodeGaps([...unusual, ...stalled], seen);
  const others = unusual.filter(({ before, from, after }) => before !== common.before || from !== common.from || after !== common.after);
  return encodeGaps([{ ...common, id: 0 }, ...others, ...usual.filter(({ after }) => after > common.before), ...stalled], seen);
}

function mostShared(gaps: readonly Gap[]): Gap | undefined {
  const counts = new Map<string, number>();
  let [best, most]: [Gap | undefined, number] = [undefined, commonGap - 1];
  for (const gap of gaps.filter(({ before, from }) => before === from)) {
    const key = `${gap.before} ${gap.after}`;
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    if (count > most) [best, most] = [gap, count];
  }
  return best;
}
