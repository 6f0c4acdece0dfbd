const samples = 128;
/** How many of the latest samples the delay does not try to cover. */
const outliers = 2;
/** Added to the delay, in ticks. */
const margin = 0.25;
/** The drawn time runs at most this much slower or faster while the delay adapts. */
const maxSlowDown = 0.1;
const maxSpeedUp = 0.03;
/** How fast the drawn time makes up for having waited on a late snapshot. */
const catchUpSpeed = 1.3;
/** The largest change of delay that is made gradually, in milliseconds. */
const maxSlew = 250;
/** How long a snapshot tells the world's time, in milliseconds. A stall on the server sets that back. */
const offsetLife = 2000;

/** Maps local time, in milliseconds, to a world's ticks. Inside, it measures both in ticks. */
export class Clock {
  /** When the newest snapshot arrived. */
  arrived = 0;
  /** The most ticks between two snapshots. */
  interval: number;
  readonly #rate: number; // ticks in a millisecond
  readonly #usual: number; // the interval, unless the server is overloaded

  // For each recent snapshot, local time at its arrival minus its own tick, and minus the tick before it.
  // Drawing that far behind local time would have bridged the gap; so `need` covers latency, jitter and loss.
  readonly #recent: { arrived: number; offset: number; need: number }[] = [];
  #stalled = false;
  #previous = 0; // the tick that came before the newest

  #lag = 0; // local time minus the tick being drawn
  #lagFrame: number | undefined;
  #last = 0; // the tick drawn in that frame
  #first: number | undefined; // the newest in the first frame, which has kept no earlier state
  #behind = false; // it had to wait while entities moved on

  constructor(tickRate: number, snapshotRate: number) {
    this.#rate = tickRate / 1000;
    this.interval = this.#usual = Math.ceil(tickRate / snapshotRate);
  }

  /** Takes notice that only one of so many snapshots will come. The delay starts to grow before the gaps do. */
  pace(stride: number): void {
    const interval = this.#usual * Math.max(stride, 1);
    for (const sample of this.#recent) sample.need += Math.max(0, interval - this.interval);
    this.interval = interval;
  }

  /**
   * Notes the arrival of a snapshot that is so many datagrams after the previous one.
   * A gap in ticks without one in datagrams is an idle spell, and needs no delay, unless entities
   * moved all through it: from a tick, or zero. The server is then sending fewer snapshots.
   */
  observe(now: number, tick: number, previous: number, datagrams: number, movedFrom: number): void {
    const offset = now * this.#rate - tick;

    // What piles up while a page is frozen arrives in a burst, of which only the last says anything about the link.
    const last = this.#recent.at(-1)?.offset ?? offset;
    const catchingUp = this.#stalled && offset < last - this.interval / 2;
    this.#stalled = catchingUp || offset > last + maxSlew * this.#rate;
    if (catchingUp) this.#recent.pop();

    if (this.#recent.push({ arrived: now, offset, need: -Infinity }) > samples) this.#recent.shift();
    this.arrived = now;
    this.#previous = previous;
    this.widen(tick, datagrams, movedFrom);
  }

  /** Adds what one message shows to the gap before the newest tick. Its changes may come first, and show none of it. */
  widen(tick: number, datagrams: number, movedFrom: number): void {
    const before = Math.max(this.#previous, Math.min(tick - Math.max(datagrams, 1) * this.interval, movedFrom || Infinity));
    const newest = this.#recent.at(-1);
    if (newest) newest.need = Math.max(newest.need, newest.arrived * this.#rate - before);
    this.#behind ||= movedFrom > 0 && this.#last >= this.#previous;
  }

  /** Returns the world's time, in milliseconds, in a snapshot that would arrive now without a hitch. */
  arriving(now: number): number {
    const offsets = this.#recent.filter(({ arrived }) => arrived >= this.arrived - offsetLife).map(({ offset }) => offset);
    return offsets.length > 0 ? now - Math.min(...offsets) / this.#rate : 0;
  }

  /** Returns the tick to draw in a frame, which is at most the newest that the frame has. */
  drawn(frame: number, newest: number): number {
    if (this.#recent.length === 0) return newest;
    const needs = Float64Array.from(this.#recent, ({ need }) => need).sort();
    let change = (needs[Math.max(0, needs.length - 1 - outliers)] ?? 0) + margin - this.#lag;
    const elapsed = (frame - (this.#lagFrame ?? -Infinity)) * this.#rate;
    if (Math.abs(change) <= maxSlew * this.#rate) change = Math.min(Math.max(change, -maxSpeedUp * elapsed), maxSlowDown * elapsed);
    this.#lag += change;
    this.#lagFrame = frame;

    const [tick, reach] = [frame * this.#rate - this.#lag, this.#last + catchUpSpeed * elapsed];
    this.#behind &&= tick > reach && tick - reach <= maxSlew * this.#rate;
    this.#first ??= newest;
    return (this.#last = Math.max(this.#first, Math.min(this.#behind ? reach : tick, newest)));
  }
}
