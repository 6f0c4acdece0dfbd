import { malformed } from "./errors.js";
import type { Welcome } from "./gen/tactus/wire/v1/wire_pb.js";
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
  /** The client's frames after those. An empty one stands for a request that was given up after it had left. */
  unconfirmed: Uint8Array[];
}

/**
 * Carries a session's numbered frames exactly once and in order, over one link after another.
 * It keeps each frame until the server has counted it, and can take back what has not left.
 */
export class Channel {
  #link: Link | undefined;
  #window = Infinity; // bytes
  #received: number;
  #confirmed: number;
  #sent: Uint8Array[]; // what the link was given after those
  #waiting: Uint8Array[] = [];
  #sentSize: number; // bytes
  #size: number; // of both
  #unreported = 0; // bytes
  readonly #abandoned = new WeakSet<Uint8Array>();

  constructor({ received, confirmed, unconfirmed }: ChannelState = { received: 0, confirmed: 0, unconfirmed: [] }) {
    this.#received = received;
    this.#confirmed = confirmed;
    this.#sent = unconfirmed;
    this.#size = this.#sentSize = sizeOf(unconfirmed);
  }

  get state(): ChannelState {
    const sent = this.#sent.map((message) => (this.#abandoned.has(message) ? new Uint8Array() : message));
    return { received: this.#received, confirmed: this.#confirmed, unconfirmed: [...sent, ...this.#waiting] };
  }

  /** Queues a message, and reports whether there was room. */
  send(message: Uint8Array): boolean {
    if (this.#size + message.length > maxUnconfirmed) return false;
    this.#size += message.length;
    this.#waiting.push(message);
    this.#pass();
    return true;
  }

  /** Sends all that waits, whatever the window, for a link that is about to close. */
  flush(): void {
    this.#window = Infinity;
    this.#pass();
  }

  /** Sees to it that a message is not sent from now on, and reports whether the server cannot have it. */
  withdraw(message: Uint8Array): boolean {
    this.#abandoned.add(message);
    const at = this.#waiting.indexOf(message);
    if (at >= 0) this.#size -= sizeOf(this.#waiting.splice(at, 1));
    return at >= 0;
  }

  /** Moves to a link that has had a welcome, and sends again what the server lacks. */
  attach(link: Link, welcome: Welcome): void {
    this.#forget(Number(welcome.received));
    // The server takes no more from an old link, so the rest is as if it had never left.
    this.#waiting = this.state.unconfirmed.filter(({ length }) => length > 0);
    this.#size = sizeOf(this.#waiting);
    this.#sent = [];
    this.#sentSize = 0;
    this.#link = link;
    this.#window = welcome.window || Infinity;
    this.#sendReceipt(); // it also tells the server that its new resume token has arrived
    this.#pass();
  }

  /** Counts one of the server's frames. */
  receive(size: number): void {
    this.#received++;
    this.#unreported += 1 + size;
    if (this.#unreported >= receiptBytes) this.#sendReceipt();
  }

  /** Takes the server's receipt. */
  confirm(count: number): void {
    this.#forget(count);
    this.#pass();
  }

  /** Sends a receipt, if there is anything new to count. */
  report(): void {
    if (this.#unreported > 0) this.#sendReceipt();
  }

  #forget(count: number): void {
    if (count < this.#confirmed || count > this.#confirmed + this.#sent.length) {
      throw malformed("receipt", "it counts frames that were never sent, or forgets some");
    }
    const size = sizeOf(this.#sent.splice(0, count - this.#confirmed));
    this.#size -= size;
    this.#sentSize -= size;
    this.#confirmed = count;
  }

  /** Gives an open link the messages that wait, until it has a window's worth. */
  #pass(): void {
    const link = this.#link;
    if (!link || link.cause) return;
    const first = this.#sent.length;
    for (const message of this.#waiting) {
      if (this.#sentSize >= this.#window) break;
      this.#sent.push(message);
      this.#sentSize += message.length;
    }
    for (const message of this.#waiting.splice(0, this.#sent.length - first)) link.send(message);
  }

  #sendReceipt(): void {
    this.#unreported = 0;
    this.#link?.send(encodeControl({ case: "receipt", value: { received: BigInt(this.#received) } }));
  }
}

function sizeOf(messages: Uint8Array[]): number {
  return messages.reduce((sum, { length }) => sum + length, 0);
}
