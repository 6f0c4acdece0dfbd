import { clone, type DescMessage, type Message } from "@bufbuild/protobuf";
import { reflect } from "@bufbuild/protobuf/reflect";
import type { SentInput } from "./inputs.js";
import type { CopiedEntity } from "./replica/entity.js";
import { addScaled, roundFloats, type Floats } from "./replica/floats.js";

/** How many inputs may be ahead of the server's answer. */
const maxPredicted = 256;
/** A correction fades by half in so many milliseconds, and is over after 16 times that. */
const correctionHalfLife = 50;
const correctionTime = 16 * correctionHalfLife;

/** An entity in a table. */
export interface Row<T> {
  readonly id: number;
  readonly state: T;
  source: CopiedEntity;
}

interface Prediction<T> {
  readonly row: Row<T>;
  readonly floats: Floats;
  /** Says which of the server's states it started from. */
  readonly stamp: { tick: number; input: number; jumps: number };
  /** The server's, with the pending inputs applied. */
  readonly state: T;
}

/** Runs the player's own entity ahead of the server. */
export class Predictor<T extends Message> {
  readonly #schema: DescMessage;
  readonly #step: (entity: T, input: SentInput) => void;
  #pending: SentInput[] = []; // not yet reflected in the server's state
  #current: Prediction<T> | undefined; // undefined while the player has no entity
  #lastStep: number[] = []; // what the newest input did to the floats
  #correction: number[] = []; // what is drawn minus the state, as of correctedAt
  #correctedAt = 0;

  constructor(schema: DescMessage, step: (entity: T, input: SentInput) => void) {
    this.#schema = schema;
    this.#step = step;
  }

  reset(): void {
    this.#pending = [];
    this.#current = undefined;
  }

  /** Applies an input. Undefined stands for a period in which none was sent. */
  predict(input: SentInput | undefined): void {
    this.#lastStep = [];
    if (!input) return;
    if (this.#pending.push(input) > maxPredicted) this.#pending.shift();
    if (!this.#current) return;
    const { state, floats } = this.#current;
    const before = floats.get(state);
    this.#advance(state, input);
    this.#lastStep = floats.difference(before, floats.get(state));
  }

  /** Starts again from the server's latest state, and replays the inputs that it does not reflect. */
  reconcile(row: Row<T> | undefined, floats: Floats, frame: number): void {
    if (!row) {
      this.#current = undefined;
      return;
    }
    const { tick, input, jumps } = row.source;
    const before = this.#current;
    const continuous = before?.row === row && before.stamp.jumps === jumps;
    if (continuous && before.stamp.tick === tick && before.stamp.input === input) return;

    const state = clone(this.#schema, row.state) as T;
    this.#current = { row, floats, stamp: { tick, input, jumps }, state };
    this.#pending = this.#pending.filter(({ number }) => number > input);
    for (const pending of this.#pending) this.#advance(state, pending);
    if (!continuous) {
      this.#lastStep = [];
      this.#correction = [];
      return;
    }
    const miss = floats.difference(floats.get(state), floats.get(before.state));
    if (miss.some((value) => value !== 0)) {
      this.#correction = addScaled(miss, this.#correction, this.#fade(frame));
      this.#correctedAt = frame;
    }
  }

  /**
   * Returns the row's entity as it should be drawn, if it is the predicted one.
   * The newest input is played out over its period, since frames may be shorter than that.
   */
  smooth(row: Row<T>, frame: number, unplayed: number): T | undefined {
    if (this.#current?.row !== row) return undefined;
    const { state, floats } = this.#current;
    const played = addScaled(floats.get(state), this.#lastStep, -unplayed);
    return floats.with(state, addScaled(played, this.#correction, this.#fade(frame)));
  }

  #advance(state: T, input: SentInput): void {
    this.#step(state, input);
    roundFloats(reflect(this.#schema, state, false));
  }

  /** Returns the share of the correction that is left in a frame. */
  #fade(frame: number): number {
    const age = frame - this.#correctedAt;
    return age < correctionTime ? 2 ** (-age / correctionHalfLife) : 0;
  }
}
