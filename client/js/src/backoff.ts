/** How long `connect` and `join` go on with a server that is busy, in milliseconds. */
export const busyPatience = 15_000;
/** The pause after a refusal as busy doubles from the first of these to the last. */
const [firstBackoff, lastBackoff] = [1000, 4000];

/** Spreads out the attempts of the clients that a server is too busy for. */
export class Backoff {
  #longest = 0;

  /** Returns the pause after one more refusal. */
  next(): number {
    this.#longest = Math.min(Math.max(2 * this.#longest, firstBackoff), lastBackoff);
    return jitter(this.#longest);
  }
}

export function jitter(time: number): number {
  return Math.floor((time * (1 + Math.random())) / 2);
}
