import type { Link } from "./link.js";
import type { Copy } from "./replica/copy.js";
import { maxDatagram } from "./wire/message.js";
import { encodeReport, maxReportInputs, type Input } from "./wire/report.js";

/** How many datagrams carry each input. */
const inputRepeats = 4;

/** Sends a view's ack and its latest inputs. */
export class Reporter {
  /** When the last report went. */
  sent = -Infinity;
  readonly #copy: Copy;
  readonly #link: Link;
  #inputs: (Input & { reports: number })[] = [];
  #last = 0;

  constructor(copy: Copy, link: Link) {
    this.#copy = copy;
    this.#link = link;
  }

  get hasRepeats(): boolean {
    return (this.#inputs[0]?.reports ?? inputRepeats) < inputRepeats;
  }

  /** Adds an input to the next reports, and returns its number. */
  add(seen: number, payload: Uint8Array): number {
    this.#inputs.push({ number: ++this.#last, seen, payload, reports: 0 });
    return this.#last;
  }

  report(now: number): void {
    const { view, ack, input: applied } = this.#copy;
    // The newest is kept until it is applied, since prediction cannot settle without it.
    this.#inputs = this.#inputs.filter(({ number, reports }) => number > applied && (reports < inputRepeats || number === this.#last));

    let rest = this.#inputs;
    do {
      let count = Math.min(rest.length, maxReportInputs);
      let message;
      while ((message = encodeReport(view.number, ack, rest.slice(0, count))).length > maxDatagram) count >>= 1;
      this.#link.sendUnreliable(message);
      rest = rest.slice(count);
    } while (rest.length > 0);

    this.sent = now;
    for (const input of this.#inputs) input.reports++;
    if (!this.#link.connection.hasDatagrams) this.#inputs = [];
  }
}
