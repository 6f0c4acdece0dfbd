import type { Message } from "@bufbuild/protobuf";
import { addScaled } from "./replica/floats.js";
import { History } from "./replica/history.js";

/** A correction fades by half in so many milliseconds, and is over after 16 times that. */
const correctionHalfLife = 50;
const correctionTime = 16 * correctionHalfLife;
/** The bounds of the milliseconds that a figure takes to change hands. */
export const [minHandover, maxHandover] = [100, 1500];

/** What is drawn, minus what a figure's history or its guess says. */
export class Offset {
  floats: readonly number[] = [];
  #at = -Infinity;
  #length = 0; // of a linear fade; zero for one by halves

  /** Returns how much of the offset is left in a frame. */
  share(frame: number): number {
    const age = frame - this.#at;
    if (this.#length > 0) return Math.max(0, 1 - age / this.#length);
    return age < correctionTime ? 2 ** (-age / correctionHalfLife) : 0;
  }

  /** Starts the fade again, with a miss added to what is left. */
  add(miss: readonly number[], frame: number, length = 0): void {
    if (!miss.some((value) => Math.abs(value) > 0)) return;
    this.floats = addScaled(miss, this.floats, this.share(frame));
    [this.#at, this.#length] = [frame, length];
  }

  clear(): void {
    this.#at = -Infinity;
  }
}

/**
 * An entity as it is drawn, for one stay in the view. It is drawn from its history or, while the player
 * owns it in a table that is predicted, from its guess. A spawn's figure begins with a guess alone.
 */
export class Figure {
  /** The ticks at which it entered and left, or zero. */
  since = 0;
  until = 0;
  owned = true;
  jumps = 0;
  /** Whether it was in the last frame. */
  shown = false;

  readonly history = new History();
  /** One that came late is not drawn before this tick, unless it can move on. */
  waitUntil = 0;
  /** It is drawn no earlier than this tick. */
  notBefore = 0;

  /** Whether it is in the prediction, and its last state there. */
  exists = false;
  guess: Message | undefined;
  /** What the newest input did to its floats. */
  stride: readonly number[] = [];
  jumpsSeen = 0;

  readonly correction = new Offset();
  readonly handover = new Offset();

  constructor(
    public id: number,
    public predicted: boolean,
  ) {}

  /** Reports whether it belongs in a frame that draws others at a tick. */
  visible(tick: number): boolean {
    if (this.predicted) return this.exists;
    if (this.over(tick)) return false;
    return this.shown || (tick >= this.since && (tick >= this.waitUntil || tick <= this.history.newest));
  }

  /** Reports whether a figure that is not visible never will be. */
  over(tick: number): boolean {
    return this.predicted ? this.until > 0 || this.history.newest === 0 : this.until > 0 && tick >= this.until;
  }
}
