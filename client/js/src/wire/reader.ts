const maxVarintBytes = 10;
const cutShort = "it is cut short";

/** Takes values from the front of a message, and throws if one is malformed. Bytes are not copied. */
export class Reader {
  readonly #bytes: Uint8Array;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get unread(): number {
    return this.#bytes.length - this.#at;
  }

  byte(): number {
    const byte = this.#bytes[this.#at];
    if (byte === undefined) throw new Error(cutShort);
    this.#at++;
    return byte;
  }

  /** Reads a varint below 2^53. It multiplies, because shifts keep only 32 bits. */
  varint(): number {
    let value = 0;
    for (let i = 0, scale = 1; i < maxVarintBytes; i++, scale *= 0x80) {
      const byte = this.byte();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80 && Number.isSafeInteger(value)) return value;
      if (byte < 0x80) break;
    }
    throw new Error("a number is too large");
  }

  /** Reads a varint of up to 64 bits, and leaves it encoded. */
  varintBytes(): Uint8Array {
    const start = this.#at;
    for (let i = 1; ; i++) {
      const byte = this.byte();
      if (i === maxVarintBytes && byte > 1) throw new Error("a number is too large");
      if (byte < 0x80) return this.#bytes.subarray(start, this.#at);
    }
  }

  /** Reads a little-endian integer of up to 4 bytes. */
  fixed(size: number): number {
    let value = 0;
    for (let i = 0; i < size; i++) value |= this.byte() << (8 * i);
    return value >>> 0;
  }

  float(size: 4 | 8): number {
    const bytes = this.bytes(size);
    const view = new DataView(bytes.buffer, bytes.byteOffset, size);
    return size === 4 ? view.getFloat32(0, true) : view.getFloat64(0, true);
  }

  bytes(size: number): Uint8Array {
    if (size > this.unread) throw new Error(cutShort);
    return this.#bytes.subarray(this.#at, (this.#at += size));
  }

  rest(): Uint8Array {
    return this.bytes(this.unread);
  }
}
