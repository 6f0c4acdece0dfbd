import { decoding } from "./errors.js";
import { Kind } from "./wire/message.js";
import { Reader } from "./wire/reader.js";
import { Writer } from "./wire/writer.js";

const pingInterval = 1000;
/** How many pings in a row may pass with nothing heard. Counting them, not time, spares a page that was suspended. */
const maxSilentBeats = 8;

/** Pings the server, to measure the round trip and to notice silence. */
export class Heart {
  /** The smoothed round-trip time in milliseconds, or zero before the first measurement. */
  rtt = 0;
  readonly #send: (message: Uint8Array<ArrayBuffer>) => void;
  readonly #epoch = performance.now();
  readonly #timer: ReturnType<typeof setInterval>;
  #silent = 0;

  constructor(send: (message: Uint8Array<ArrayBuffer>) => void, fellSilent: () => void) {
    this.#send = send;
    this.#timer = setInterval(() => {
      if (this.#silent++ > maxSilentBeats) fellSilent();
      else this.ping();
    }, pingInterval);
  }

  heard(): void {
    this.#silent = 0;
  }

  ping(): void {
    this.#send(new Writer().byte(Kind.ping).varint(this.#microseconds()).finish());
  }

  /** Answers at once, and not from a timer, which keeps a background tab connected. */
  takePing(body: Uint8Array): void {
    const stamp = decoding("ping", () => new Reader(body).varintBytes());
    this.#send(new Writer().byte(Kind.pong).bytes(stamp).finish());
  }

  takePong(body: Uint8Array): void {
    const sample = (this.#microseconds() - decoding("ping", () => new Reader(body).varint())) / 1000;
    if (sample >= 0) this.rtt = this.rtt > 0 ? (this.rtt + sample) / 2 : sample;
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #microseconds(): number {
    return Math.floor((performance.now() - this.#epoch) * 1000);
  }
}
