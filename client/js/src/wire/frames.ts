import { malformed, tooLarge } from "../errors.js";
import { Writer } from "./writer.js";

const maxFrame = 16 << 20;
const maxLengthBytes = 5;

export function encodeFrame(message: Uint8Array): Uint8Array<ArrayBuffer> {
  return new Writer().varint(message.length).bytes(message).finish();
}

/** Finds the messages in a stream that arrives in chunks of any size. It cannot go on after an error. */
export class FrameSplitter {
  #size = 0;
  #lengthBytes = 0;
  #message: Uint8Array | undefined; // set once its length is known
  #filled = 0;

  /** Yields the messages that the chunk completes. Each has memory of its own. */
  *split(chunk: Uint8Array): Generator<Uint8Array> {
    for (let at = 0; at < chunk.length; ) {
      const message = this.#message;
      if (!message) {
        this.#readLength(chunk[at++] ?? 0);
        continue;
      }
      const part = chunk.subarray(at, at + message.length - this.#filled);
      message.set(part, this.#filled);
      at += part.length;
      this.#filled += part.length;
      if (this.#filled === message.length) {
        this.#message = undefined;
        yield message;
      }
    }
  }

  #readLength(byte: number): void {
    this.#size += (byte & 0x7f) * 0x80 ** this.#lengthBytes++;
    if (byte >= 0x80) {
      if (this.#lengthBytes === maxLengthBytes) throw malformed("frame", "its length has more than 5 bytes");
      return;
    }
    if (this.#size === 0) throw malformed("frame", "it is empty");
    if (this.#size > maxFrame) throw tooLarge("Frame", this.#size, maxFrame);
    this.#message = new Uint8Array(this.#size);
    this.#size = this.#lengthBytes = this.#filled = 0;
  }
}
