import type { Lead } from "./nodes.js";
import type { Dial } from "./race.js";
import type { Connection, Listener } from "./transport/connection.js";

/** How long a spare is kept, from the start of its dial. By default a server waits 5 s for a hello. */
const spareLife = 4000;

/** A connection that is opened ahead of a redirect, so that a move has no handshake in its pause. */
export class Spare {
  readonly #address: string;
  readonly #attempt = new AbortController();
  readonly #expiry: ReturnType<typeof setTimeout>;
  #answer: (() => void) | undefined;
  #open: Connection | undefined;

  /** It calls `answer` once the connection is open or has failed, unless it is taken or discarded first. */
  constructor(address: string, lead: Lead, dial: Dial, answer: () => void) {
    this.#address = address;
    this.#answer = answer;
    this.#expiry = setTimeout(() => this.#fail(), spareLife);
    dial(lead, this.#attempt.signal).then(
      (connection) => this.#keep(connection),
      () => this.#fail(),
    );
  }

  /** Ends the spare. It returns the connection, if that is open and to this address. */
  take(address: string | undefined): Connection | undefined {
    const open = address === this.#address ? this.#open : undefined;
    if (open) this.#open = undefined;
    this.discard();
    return open;
  }

  discard(): void {
    clearTimeout(this.#expiry);
    this.#attempt.abort();
    this.#open?.close();
    this.#open = this.#answer = undefined;
  }

  #keep(connection: Connection): void {
    if (this.#attempt.signal.aborted) {
      connection.close();
      return;
    }
    // All that a server says before a hello is that it closes.
    const discard = () => this.discard();
    let listener: Listener = { stream: discard, datagram: () => undefined, end: discard };
    connection.listen({ stream: (chunk) => listener.stream(chunk), datagram: (message) => listener.datagram(message), end: () => listener.end() });
    this.#open = { ...connection, listen: (next) => void (listener = next) };
    this.#answer?.();
    this.#answer = undefined;
  }

  #fail(): void {
    this.#answer?.();
    this.discard();
  }
}
