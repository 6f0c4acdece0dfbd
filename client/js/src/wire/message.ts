// A message is a kind byte and a body. See docs/protocol.md.

import { create, fromBinary, toBinary, type MessageInitShape } from "@bufbuild/protobuf";
import { decoding, malformed, type SessionError } from "../errors.js";
import { ControlSchema, type Control } from "../gen/tactus/wire/v1/wire_pb.js";
import { Writer } from "./writer.js";

export const version = 2;
/** The longest message that goes in a datagram. */
export const maxDatagram = 1100;

export const Kind = {
  control: 1,
  packet: 2,
  changes: 3,
  // From here on they are unreliable: they go in datagrams where they can.
  snapshot: 4,
  report: 5,
  unreliablePacket: 6,
  ping: 7,
  pong: 8,
} as const;

export type ControlInit = NonNullable<MessageInitShape<typeof ControlSchema>["message"]>;

export function encodeControl(message: ControlInit): Uint8Array<ArrayBuffer> {
  const control = create(ControlSchema, { message });
  return new Writer().byte(Kind.control).bytes(toBinary(ControlSchema, control)).finish();
}

export function decodeControl(body: Uint8Array): Control["message"] {
  return decoding("control message", () => fromBinary(ControlSchema, body).message);
}

/** Returns the reason to close a session whose server sent a message out of place. */
export function unexpected(kind: number): SessionError {
  return malformed("message", `kind ${kind} is not expected here`);
}
