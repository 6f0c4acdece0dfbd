import type { Connection, Transport } from "./transport/connection.js";

/** A connection that is lost sooner than this may have stalled. */
const shortLife = 30_000;
/** After a stall, the next connection opens within this time. If none does, it was an outage. */
const shortGap = 5000;

/**
 * Chooses the transport. Some networks let each UDP flow open and then drop its packets, so WebTransport would win
 * every race and never work. One stall looks like any lost connection, but it repeats at once.
 */
export class Fallback {
  readonly #chosen: Transport | undefined;
  #suspectedAt = -Infinity; // when a connection with datagrams was lost young
  #until = -Infinity;

  /** A transport that the user has chosen is never left. */
  constructor(chosen: Transport | undefined) {
    this.#chosen = chosen;
  }

  /** The one to dial now, or undefined to try both. */
  get transport(): Transport | undefined {
    return this.#chosen ?? (performance.now() < this.#until ? "websocket" : undefined);
  }

  /** Notes the loss of a connection that was welcomed. */
  lost(connection: Connection, opened: number): void {
    const now = performance.now();
    const repeats = opened - this.#suspectedAt < shortGap;
    this.acquit();
    if (!connection.hasDatagrams || now - opened >= shortLife) return;
    this.#suspectedAt = now;
    if (repeats) this.#until = now + shortGap;
  }

  /** Notes a connection that opened and was lost before its welcome, and reports whether that changes the transport. */
  unanswered(connection: Connection): boolean {
    if (!connection.hasDatagrams || this.transport) return false;
    this.#until = performance.now() + shortGap;
    return true;
  }

  /** Notes that the losses have another cause: the server is out of reach, or has restarted. */
  acquit(): void {
    this.#suspectedAt = this.#until = -Infinity;
  }
}
