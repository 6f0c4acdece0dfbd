/** Undoes a join that was cancelled, without taking the seat from any other. */
export class Joins {
  /** Whether the client has a seat that the game asked for, or found at its login. */
  wanted = false;
  readonly #pending = new Set<object>();
  readonly #leave: () => void;
  #stray = false; // a join was cancelled after it had left, and may take a seat
  #latest = new AbortController();

  constructor(leave: () => void) {
    this.#leave = leave;
  }

  /** Keeps earlier joins from trying again, and returns what tells this caller the same. */
  supersede(): AbortSignal {
    this.#latest.abort();
    this.#latest = new AbortController();
    return this.#latest.signal;
  }

  begin(join: object): void {
    this.#pending.add(join);
  }

  /** The first outcome of a join stands. */
  end(join: object, outcome: "seated" | "unseated" | "stray"): void {
    if (!this.#pending.delete(join)) return;
    this.wanted ||= outcome === "seated";
    this.#stray ||= outcome === "stray";
    if (this.#pending.size > 0) return;
    if (this.#stray && !this.wanted) this.#leave();
    this.#stray = false;
  }
}
