import { maxUnreliableBacklog } from "./transport/connection.js";

/** How long a message may wait before a newer one takes its place, in milliseconds. */
const staleAfter = 100;

type Bytes = Uint8Array<ArrayBuffer>;

interface Outlet {
  /** Returns a promise if the transport cannot take another yet. */
  datagram(message: Bytes): Promise<void> | undefined;
  /** Sends on the stream if nothing waits there, and reports whether it did. */
  stream(messages: Bytes[]): boolean;
}

/**
 * Holds a link's datagrams while the transport is busy, since those that it has been given cannot be taken back.
 * A browser takes the next only after a task of its own, which on a slow page is about once a frame.
 */
export class Outbox {
  readonly #outlet: Outlet;
  readonly #messages: { bytes: Bytes; since: number }[] = [];
  #size = 0; // of those
  #report: Bytes[] | undefined;
  #reportHadTurn = false;
  #busy = false;
  #overtaken = false; // whether the stream has carried a report since the last datagram

  constructor(outlet: Outlet) {
    this.#outlet = outlet;
  }

  /** Sends a packet, a ping or a pong, in order. It replaces those that have gone stale, and is dropped if too many others wait. */
  send(bytes: Bytes): void {
    const now = performance.now();
    while (now - (this.#messages[0]?.since ?? now) > staleAfter) this.#takeMessage();
    if (this.#size > maxUnreliableBacklog) return;
    this.#messages.push({ bytes, since: now });
    this.#size += bytes.length;
    this.#flush();
  }

  /**
   * Sends the datagrams of a report. Call `withdrawReport` first.
   *
   * New inputs that waited would be a frame later than on WebSocket, so they overtake on the stream.
   * Only one report does so for each datagram, or a congested link would queue them there.
   */
  sendReport(datagrams: Bytes[], hasNewInputs: boolean): void {
    if (this.#busy && hasNewInputs && !this.#overtaken && this.#outlet.stream(datagrams)) {
      this.#overtaken = true;
      return;
    }
    this.#report = datagrams;
    this.#flush();
  }

  /** Takes back the last report if it is still waiting, and reports whether it was. */
  withdrawReport(): boolean {
    return this.#takeReport() !== undefined;
  }

  clear(): void {
    this.#messages.length = this.#size = 0;
    this.#report = undefined;
  }

  #flush(): void {
    while (!this.#busy && (this.#report || this.#messages.length > 0)) {
      // They take turns, so that neither starves the other.
      this.#reportHadTurn = this.#report !== undefined && (!this.#reportHadTurn || this.#messages.length === 0);
      const datagrams = this.#reportHadTurn ? this.#takeReport() : this.#takeMessage();
      const taken = datagrams?.map((bytes) => this.#outlet.datagram(bytes)).at(-1);
      this.#busy = taken !== undefined;
      void taken?.then(() => {
        this.#busy = this.#overtaken = false;
        this.#flush();
      });
    }
  }

  #takeReport(): Bytes[] | undefined {
    const report = this.#report;
    this.#report = undefined;
    return report;
  }

  #takeMessage(): Bytes[] | undefined {
    const message = this.#messages.shift();
    this.#size -= message?.bytes.length ?? 0;
    return message && [message.bytes];
  }
}
