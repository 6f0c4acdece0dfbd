/** The state at a tick. The entity moved toward it from the previous sample's, starting at tick `from`. */
interface Sample<T> {
  from: number;
  tick: number;
  value: T;
}

/** The recent history of one entity. The server judges shots from a track like it. */
export class Track<T> {
  #newest: Sample<T>;
  readonly #older: Sample<T>[] = [];

  constructor(tick: number, value: T) {
    this.#newest = { from: tick, tick, value };
  }

  /** Appends a sample, and forgets those not needed for the last `keep` ticks. If `from` is its tick, it is a jump. */
  add(sample: Sample<T>, keep: number): void {
    this.#older.push(this.#newest);
    this.#newest = sample;
    while (this.#older[1] && this.#older[1].tick + keep <= sample.tick) this.#older.shift();
  }

  /** Returns the state at a fractional tick, as a share of the way between two values. Outside the track it is the nearest. */
  at(tick: number): [before: T, after: T, share: number] {
    let before = this.#newest;
    let next = before;
    for (let i = this.#older.length - 1; i >= 0 && before.tick > tick; i--) {
      next = before;
      before = this.#older[i] ?? next;
    }
    if (before === next || tick <= next.from) return [before.value, before.value, 0];
    return [before.value, next.value, (tick - next.from) / (next.tick - next.from)];
  }
}
