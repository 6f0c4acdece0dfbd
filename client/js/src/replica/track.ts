/** The state at a tick. The entity moved toward it from the previous sample's, starting at tick `from`. */
export interface Sample<T> {
  readonly from: number;
  readonly tick: number;
  readonly value: T;
}

/** The recent history of one entity. The server judges shots from a track like it. */
export class Track<T> {
  readonly samples: Sample<T>[] = [];

  /** Appends a sample, and forgets those not needed for the last `keep` ticks. If `from` is its tick, it is a jump. */
  add(sample: Sample<T>, keep: number): void {
    const { samples } = this;
    samples.push(sample);
    while (samples[1] && samples[1].tick + keep <= sample.tick) samples.shift();
  }

  /** Returns the last sample at or before a fractional tick, or else the first, and the one that follows it. */
  around(tick: number): [before: Sample<T>, after: Sample<T> | undefined] {
    const index = Math.max(0, this.samples.findLastIndex((sample) => sample.tick <= tick));
    const before = this.samples[index];
    if (!before) throw new RangeError("The track is empty");
    return [before, this.samples[index + 1]];
  }
}
