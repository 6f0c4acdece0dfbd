import type { Link } from "./link.js";
import type { Copy } from "./replica/copy.js";
import { maxDatagram } from "./wire/message.js";
import { encodeReport, maxReportInputs, type Ack, type Input } from "./wire/report.js";

/** How many datagrams carry each input. */
const inputRepeats = 4;
/** How long after one report an ack is worth a datagram of its own. Until then it waits to ride with the next input. */
const ackDelay = 25;
/** How many datagrams make an ack urgent, since one covers only the last 32. */
const maxUnacked = 16;

/** Sends a view's ack and its latest inputs. */
export class Reporter {
  readonly #copy: Copy;
  readonly #link: Link;
  #inputs: (Input & { reports: number })[] = [];
  #last = 0;
  #sent = -Infinity; // when the last report went
  #acked: Ack; // in that report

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
  add(seen: number, payload: Uint8Array): number {
    this.#inputs.push({ number: ++this.#last, seen, payload, reports: 0 });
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
    return (this.#inputs.at(-1)?.reports ?? inputRepeats) < inputRepeats && now - this.#sent >= period;
  }

  report(now: number): void {
    const { view, ack, input: applied } = this.#copy;
    const { hasDatagrams } = this.#link.connection;
    // The newest is kept until it is applied, since prediction cannot settle without it.
    this.#inputs = this.#inputs.filter(({ number, reports }) => number > applied && (reports < inputRepeats || number === this.#last));

    let rest = this.#inputs;
    do {
      let count = Math.min(rest.length, maxReportInputs);
      let message;
      while ((message = encodeReport(view.number, ack, rest.slice(0, count))).length > maxDatagram) count >>= 1;
      if (hasDatagrams) this.#link.sendUnreliable(message);
      else this.#link.send(message); // nothing is repeated, so nothing may be dropped
      rest = rest.slice(count);
    } while (rest.length > 0);

    this.#sent = now;
    this.#acked = ack;
    for (const input of this.#inputs) input.reports++;
    if (!hasDatagrams) this.#inputs = [];
  }
}
