import { Encoding, type Field } from "../gen/tactus/wire/v1/wire_pb.js";
import type { Reader } from "../wire/reader.js";
import { equalBytes } from "../wire/writer.js";
import { Patch } from "./patch.js";

const maxFieldNumber = 2 ** 29 - 1;
const maxWithin = 4;

/** A field as the client holds it. All but floats stay encoded, so 64-bit integers lose nothing. */
export type Value = number | Uint8Array;

const unset = new Uint8Array();

export function isFloat(field: Field): boolean {
  return field.encoding === Encoding.FLOAT || field.encoding === Encoding.DOUBLE;
}

/** Whether it is a float that was lifted out of another field's records. */
export function isLifted(field: Field): boolean {
  return field.optional || field.within.length > 0;
}

export function zeroOf(field: Field): Value {
  return isFloat(field) ? 0 : unset;
}

export function sameValue(a: Value | undefined, b: Value): boolean {
  return Object.is(a, b) || (typeof a === "object" && typeof b === "object" && equalBytes(a, b));
}

/** Says what is wrong with a field's description, if anything is. */
export function faultIn(field: Field): string | undefined {
  const { number, encoding, bits, min, max, angle } = field;
  const ranged = min !== 0 || max !== 0;
  if (field.within.length > maxWithin) return "it is within too many messages";
  if (number < 1 || number > maxFieldNumber) return "its number is out of range";
  if (encoding < Encoding.VARINT || encoding > Encoding.RECORDS) return `encoding ${encoding} is unknown`;
  if ((bits > 0 || ranged || angle) && !isFloat(field)) return "min, max, bits and angle need a plain float or double";
  if (isLifted(field) && !isFloat(field)) return "only a float or double can be lifted";
  if (bits === 1 || bits > 32) return "bits must be from 2 to 32";
  if (angle && ranged) return "an angle always spans a full turn";
  if (bits === 0 && ranged) return "min and max do nothing without bits";
  if (bits > 0 && !angle && !(min < max && Number.isFinite(max - min))) return "bits needs a finite range";
  return undefined;
}

/** Reads a value, which is exact if the player owns the entity. Its bytes alias the reader's. */
export function readValue(r: Reader, field: Field, owned: boolean): Value | Patch {
  if (field.bits > 0 && !owned) {
    const value = restore(field, r.fixed(Math.ceil(field.bits / 8)));
    return field.encoding === Encoding.FLOAT ? Math.fround(value) : value;
  }
  switch (field.encoding) {
    case Encoding.FLOAT:
      return r.float(4);
    case Encoding.DOUBLE:
      return r.float(8);
    case Encoding.VARINT:
      return unlessZero(r.varintBytes());
    case Encoding.FIXED32:
      return unlessZero(r.bytes(4));
    case Encoding.FIXED64:
      return unlessZero(r.bytes(8));
    case Encoding.RECORDS: {
      const size = r.varint();
      const bytes = r.bytes(Math.floor(size / 2));
      return size % 2 === 1 ? new Patch(bytes) : bytes;
    }
    default:
      return r.bytes(r.varint());
  }
}

function unlessZero(bytes: Uint8Array): Uint8Array {
  return bytes.some((byte) => byte !== 0) ? bytes : unset;
}

function restore({ bits, min, max, angle }: Field, quantized: number): number {
  if (!angle) return quantized === 2 ** bits - 1 ? 0 : min + (quantized / (2 ** bits - 2)) * (max - min);
  const share = quantized / 2 ** bits;
  return (share > 0.5 ? share - 1 : share) * (2 * Math.PI);
}

/** Returns what a field becomes by an entry, from what it was so many ticks before. A whole entity has no `behind`. */
export function resolve(sent: Value | Patch, held: Value | undefined, behind: number | undefined): Value {
  if (!(sent instanceof Patch)) return sent;
  if (behind === undefined || typeof held !== "object") throw new Error("a whole entity holds a patch");
  return sent.applyTo(held, behind);
}
