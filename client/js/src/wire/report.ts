import { Kind } from "./message.js";
import { equalBytes, Writer } from "./writer.js";

/** Bytes in one input. */
export const maxInput = 256;
export const maxReportInputs = 64;
/** No input is this long, so these stand before a size, as marks. */
const [markGaps, markPress] = [maxInput + 2, maxInput + 3];

/** Tells the server which snapshot datagrams the client has. */
export interface Ack {
  /** The highest sequence number received, or zero. */
  readonly newest: number;
  /** Bit i is set if datagram `newest - i` was received and no entry of it was skipped. */
  readonly applied: number;
}

export interface Input {
  number: number;
  seen: number;
  gaps?: Uint8Array | undefined;
  payload: Uint8Array;
  /** The server must not discard it. */
  press?: boolean;
}

/** Returns the ack that also covers one more datagram. */
export function acknowledge(ack: Ack, sequence: number, complete: boolean): Ack {
  const newest = Math.max(ack.newest, sequence);
  return { newest, applied: (shift(ack.applied, newest - ack.newest) | shift(Number(complete), newest - sequence)) >>> 0 };
}

/** The operator alone would take the count modulo 32. */
function shift(bits: number, count: number): number {
  return count < 32 ? bits << count : 0;
}

/** The inputs must have consecutive numbers. */
export function encodeReport(view: number, ack: Ack, inputs: readonly Input[]): Uint8Array<ArrayBuffer> {
  const w = new Writer().byte(Kind.report).varint(view).varint(ack.newest).fixed32(ack.applied);
  if (inputs[0]) w.varint(inputs[0].number);
  let previous: Input = { number: 0, seen: 0, payload: new Uint8Array() };
  for (const input of inputs) {
    w.zigzag(input.seen - previous.seen);
    if (input.gaps) w.varint(markGaps).varint(input.gaps.length).bytes(input.gaps);
    if (input.press) w.varint(markPress);
    if (equalBytes(input.payload, previous.payload)) w.byte(0);
    else w.varint(input.payload.length + 1).bytes(input.payload);
    previous = input;
  }
  return w.finish();
}
