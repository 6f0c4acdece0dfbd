import { decoding } from "../errors.js";
import { Kind } from "./message.js";
import { Reader } from "./reader.js";
import { Writer } from "./writer.js";

/** A moment is a point on a world's clock, in 256ths of a tick. Zero means none. */
export const momentsPerTick = 256;

/** Stands in a packet before its gaps, which its moment then follows. */
const gapsFirst = 1;

/** A game's message, in either direction. */
export interface Packet {
  type: number;
  /** The moment that the client was drawing when it sent the packet. From a server, the one by which the view must be whole first. */
  seen: number;
  gaps?: Uint8Array | undefined;
  payload: Uint8Array;
  /** Only an unreliable packet has one. */
  sequence?: number;
}

/** Returns the 32-bit FNV-1a hash of a message's full name, which is ASCII. */
export function typeOf(name: string): number {
  let hash = 2166136261;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 16777619);
  return hash >>> 0;
}

export function encodePacket({ type, seen, gaps, payload, sequence }: Packet): Uint8Array<ArrayBuffer> {
  const w = new Writer();
  if (sequence === undefined) w.byte(Kind.packet);
  else w.byte(Kind.unreliablePacket).varint(sequence);
  w.fixed32(type);
  if (gaps || seen === gapsFirst) w.varint(gapsFirst).varint(gaps?.length ?? 0).bytes(gaps ?? new Uint8Array());
  return w.varint(seen).bytes(payload).finish();
}

export function decodePacket(kind: number, body: Uint8Array): Packet {
  const r = new Reader(body);
  return decoding("packet", () => {
    const head = { sequence: kind === Kind.unreliablePacket ? r.varint() : undefined, type: r.fixed(4), seen: r.varint() };
    return { ...head, ...(head.seen === gapsFirst && { gaps: r.bytes(r.varint()), seen: r.varint() }), payload: r.rest() };
  });
}
