import { malformed } from "./errors.js";
import type { Link } from "./link.js";
import { encodeControl } from "./wire/message.js";

/** How many bytes may wait for the server's receipt. */
export const maxUnconfirmed = 32 << 20;
/** A receipt is sent at each beat, and sooner after this many bytes. */
const receiptBytes = 32 << 10;

export interface ChannelState {
  /** How many of the server's frames have been counted. */
  received: number;
  /** How many of the client's frames the server has counted. */
  confirmed: number;
  /** The client's frames after those. */
  unconfirmed: Uint8Array[];
}

/**
 * Carries a session's numbered frames exactly once and in order, over one link after another.
 * It keeps each frame until the server has counted it.
 */
export class Channel {
  #link: Link | undefined;
  #size: number; // of the unconfirmed frames
  #unreported = 0; // bytes

  constructor(readonly state: ChannelState = { received: 0, confirmed: 0, unconfirmed: [] }) {
    this.#size = sizeOf(state.unconfirmed);
  }

  /** Queues a message, and reports whether there was room. */
  send(message: Uint8Array): boolean {
    if (this.#size + message.length > maxUnconfirmed) return false;
    this.#size += message.length;
    this.state.unconfirmed.push(message);
    this.#link?.send(message);
    return true;
  }

  /** Moves to a link whose server has received so many frames, and sends again what it lacks. */
  attach(link: Link, serverReceived: number): void {
    this.confirm(serverReceived);
    this.#link = link;
    this.#sendReceipt(); // it also tells the server that its new resume token has arrived
    for (const message of this.state.unconfirmed) link.send(message);
  }

  /** Counts one of the server's frames. */
  receive(size: number): void {
    this.state.received++;
    this.#unreported += 1 + size;
    if (this.#unreported >= receiptBytes) this.#sendReceipt();
  }

  /** Takes the server's receipt. */
  confirm(count: number): void {
    const { confirmed, unconfirmed } = this.state;
    if (count < confirmed || count > confirmed + unconfirmed.length) {
      throw malformed("receipt", "it counts frames that were never sent, or forgets some");
    }
    this.#size -= sizeOf(unconfirmed.splice(0, count - confirmed));
    this.state.confirmed = count;
  }

  /** Sends a receipt, if there is anything new to count. */
  report(): void {
    if (this.#unreported > 0) this.#sendReceipt();
  }

  #sendReceipt(): void {
    this.#unreported = 0;
    this.#link?.send(encodeControl({ case: "receipt", value: { received: BigInt(this.state.received) } }));
  }
}

function sizeOf(messages: Uint8Array[]): number {
  return messages.reduce((sum, { length }) => sum + length, 0);
}
