import type { Link } from "./link.js";
import type { Copy } from "./replica/copy.js";
import { maxDatagram } from "./wire/message.js";
import { encodeReport, maxReportInputs, type Ack, type Input } from "./wire/report.js";

/** How many datagrams carry each input. */
const inputRepeats = 4;
/** How long after one report an ack is worth a datagram of its own. Until then it waits to ride with the next input. */
const ackDelay = 25;
/** How many datagrams one ack covers. */
const ackWindow = 32;
/** How many datagrams make an ack urgent. */
const maxUnacked = ackWindow / 2;
/** What is kept of reports that never left. The server has no use for older inputs or acks. */
const [maxKeptInputs, maxEarlierAcks] = [256, 4];
/** Outlasts the silence that ends a connection, at any input rate. */
const maxInputsAfterPress = 1024;

/** Sends a view's ack and its latest inputs. */
export class Reporter {
  readonly #copy: Copy;
  readonly #link: Link;
  #inputs: (Input & { reports: number })[] = [];
  #last = 0;
  #sent = -Infinity; // when the last report went
  #acked: Ack; // in that report
  #reported = 0; // the newest input in it
  /** The newest input that has left, and the newest datagram whose ack has left or is among `#earlierAcks`. */
  #settled = { input: 0, datagram: 0 };
  #earlierAcks: Ack[] = []; // of reports that were replaced, for datagrams that the latest ack no longer covers

  constructor(copy: Copy, link: Link) {
    this.#copy = copy;
    this.#link = link;
    this.#acked = copy.ack;
  }

  /** How many of the inputs the world has yet to apply. */
  get pending(): number {
    return Math.max(0, this.#last - this.#copy.input);
  }

  /** Adds an input to the next reports, and returns its number. */
  add(input: Omit<Input, "number">): number {
    this.#inputs.push({ ...input, number: ++this.#last, reports: 0 });
    return this.#last;
  }

  /** Reports whether an ack should go now, without waiting for an input. */
  owesAck(now: number): boolean {
    const { newest, applied } = this.#copy.ack;
    const unacked = newest - this.#acked.newest;
    return (unacked > 0 || applied !== this.#acked.applied) && (now - this.#sent >= ackDelay || unacked >= maxUnacked);
  }

  /** Reports whether the latest inputs should go again, a period after they last did. */
  owesRepeat(now: number, period: number): boolean {
    const owed = (this.#inputs.at(-1)?.reports ?? inputRepeats) < inputRepeats || this.#inputs.some(({ press }) => press);
    return owed && now - this.#sent >= period;
  }

  /** Sends a report, in place of the last one if that is still waiting. */
  report(now: number): void {
    const { view, ack, input: applied } = this.#copy;
    if (this.#link.withdrawReport()) this.#takeBack(ack);
    else this.#settle();
    this.#forget(applied);

    const parts = this.#earlierAcks.map((earlier) => encodeReport(view.number, earlier, []));
    let rest = this.#inputs;
    let pressed: boolean;
    do {
      let count = Math.min(rest.length, maxReportInputs);
      let part;
      while ((part = encodeReport(view.number, ack, rest.slice(0, count))).length > maxDatagram) count >>= 1;
      parts.push(part);
      pressed = rest.slice(0, count).some(({ press }) => press); // a later part could overtake it
      rest = rest.slice(count);
    } while (rest.length > 0 && !pressed);
    this.#link.sendReport(parts, this.#last > this.#settled.input);

    this.#sent = now;
    this.#acked = ack;
    this.#reported = this.#last - rest.length;
    for (const input of this.#inputs) {
      // One that has most likely come would crowd out newer ones with its gaps.
      if (input.number <= this.#reported && ++input.reports >= inputRepeats && !input.press) input.gaps = undefined;
    }
    // On the stream only a press is repeated, with what follows it: the server drops reports that come in a flood, as after a stall.
    if (!this.#link.connection.hasDatagrams) this.#forget((this.#inputs.find(({ press }) => press)?.number ?? Infinity) - 1);
  }

  /**
   * Drops the inputs that need no more sending. The newest is kept until it is applied, since prediction
   * cannot settle without it. So is a press, and with it all that follow, lest they overtake it.
   */
  #forget(applied: number): void {
    const inputs = this.#inputs.slice(-maxInputsAfterPress);
    const first = inputs.findIndex(({ number, reports, press }) => {
      const spent = (reports >= inputRepeats && number < this.#last) || this.#last - number >= maxKeptInputs;
      return number > applied && (press === true || !spent);
    });
    this.#inputs = first < 0 ? [] : inputs.slice(first);
  }

  /** Notes that the last report has left. */
  #settle(): void {
    this.#settled = { input: this.#reported, datagram: this.#acked.newest };
    this.#earlierAcks = [];
  }

  /** Has the next report carry what only the last one did. */
  #takeBack(ack: Ack): void {
    for (const input of this.#inputs) if (input.number > this.#settled.input) input.reports = 0;
    if (ack.newest - this.#settled.datagram <= ackWindow) return;
    this.#earlierAcks = [...this.#earlierAcks, this.#acked].slice(-maxEarlierAcks);
    this.#settled.datagram = this.#acked.newest;
  }
}
