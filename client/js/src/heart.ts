import { decoding } from "./errors.js";
import { Kind } from "./wire/message.js";
import { Reader } from "./wire/reader.js";
import { Writer } from "./wire/writer.js";

const pingInterval = 1000;
const maxSilence = 3000;
/** A timer that is later than this shows that the page was held up, and messages may be waiting behind it. */
const maxLateness = 100;
/** How long those messages then have to show up. */
const grace = 1000;

interface Pulse {
  send(message: Uint8Array<ArrayBuffer>): void;
  /** Called with each ping that the timer sends. */
  beat(): void;
  fellSilent(): void;
}

/** Pings the server, to measure the round trip and to notice silence. */
export class Heart {
  /** The smoothed round-trip time in milliseconds, or zero before the first measurement. */
  rtt = 0;
  readonly #pulse: Pulse;
  readonly #epoch = performance.now();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #nextPing = this.#epoch + pingInterval;
  #deadline = this.#epoch + maxSilence;
  /** One silence gets one grace, since every timer of a background tab is late. */
  #excused = false;

  constructor(pulse: Pulse) {
    this.#pulse = pulse;
    this.#schedule(this.#epoch);
  }

  heard(): void {
    this.#deadline = performance.now() + maxSilence;
    this.#excused = false;
  }

  ping(): void {
    this.#pulse.send(new Writer().byte(Kind.ping).varint(this.#microseconds()).finish());
  }

  /** Answers at once, and not from a timer, which keeps a background tab connected. */
  takePing(body: Uint8Array): void {
    const stamp = decoding("ping", () => new Reader(body).varintBytes());
    this.#pulse.send(new Writer().byte(Kind.pong).bytes(stamp).finish());
  }

  takePong(body: Uint8Array): void {
    const sample = (this.#microseconds() - decoding("ping", () => new Reader(body).varint())) / 1000;
    if (sample >= 0) this.rtt = this.rtt > 0 ? (this.rtt + sample) / 2 : sample;
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #schedule(now: number): void {
    const due = Math.min(this.#nextPing, this.#deadline);
    this.#timer = setTimeout(() => this.#beat(due), Math.ceil(due - now));
  }

  #beat(due: number): void {
    const now = performance.now();
    if (now - due > maxLateness && this.#deadline < now + grace && !this.#excused) {
      this.#deadline = now + grace;
      this.#excused = true;
    }
    if (now >= this.#deadline) {
      this.#pulse.fellSilent();
      return;
    }
    const pingIsDue = now >= this.#nextPing;
    if (pingIsDue) this.#nextPing = now + pingInterval;
    this.#schedule(now); // first, since sending may stop the heart
    if (!pingIsDue) return;
    this.ping();
    this.#pulse.beat();
  }

  #microseconds(): number {
    return Math.floor((performance.now() - this.#epoch) * 1000);
  }
}
