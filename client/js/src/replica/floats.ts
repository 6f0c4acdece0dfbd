import { ScalarType, type DescField, type Message } from "@bufbuild/protobuf";
import { isReflectMessage, type ReflectMessage } from "@bufbuild/protobuf/reflect";
import { floatAt, replaceFloat, shallowCopy } from "./path.js";

const turn = 2 * Math.PI;

interface FloatField {
  /** Leads to it through nested messages. Empty if this build's message lacks the field. */
  path: readonly DescField[];
  angle: boolean;
  /** It is in a nested message, or optional, so a message may not have it. */
  lifted: boolean;
}

/**
 * The fields of a table that are interpolated: its floats and doubles, but for those in lists and maps.
 * The methods take one number for each, which is NaN for one that a message does not have.
 */
export class Floats {
  readonly #fields: readonly FloatField[];

  constructor(fields: readonly FloatField[]) {
    this.#fields = fields;
  }

  get(message: Message): number[] {
    return this.#fields.map(({ path, lifted }) => floatAt(message, path) ?? (lifted ? NaN : 0));
  }

  /** Returns a shallow copy of the message, with these floats where both have them. */
  with<T extends Message>(message: T, values: readonly number[]): T {
    const copy = shallowCopy(message);
    this.#fields.forEach(({ path, lifted }, i) => {
      const value = values[i] ?? NaN;
      if (!lifted || !Number.isNaN(value)) replaceFloat(copy, path, value);
    });
    return copy;
  }

  /** Returns `to - from`, with angles by the shorter arc. It is zero for a float that either lacks. */
  difference(from: readonly number[], to: readonly number[]): number[] {
    return this.#fields.map(({ angle, lifted }, i) => {
      const difference = (to[i] ?? 0) - (from[i] ?? 0);
      if (lifted && Number.isNaN(difference)) return 0;
      return angle ? difference - turn * Math.round(difference / turn) : difference;
    });
  }

  /** Returns the point that lies a share of the way between two others. */
  blend(from: readonly number[], to: readonly number[], share: number): number[] {
    return addScaled(from, this.difference(from, to), share);
  }
}

/** Returns `sum + term * scale`, leaving out the parts of the term that are missing or not finite. */
export function addScaled(sum: readonly number[], term: readonly number[], scale: number): number[] {
  return sum.map((value, i) => {
    const added = (term[i] ?? 0) * scale;
    return Number.isFinite(added) ? value + added : value;
  });
}

/** Rounds each `float` in a message, at any depth, to the 32 bits that the server keeps of it. */
export function roundFloats(message: ReflectMessage): void {
  for (const field of message.fields) {
    if ((field.scalar !== ScalarType.FLOAT && !field.message) || !message.isSet(field)) continue;
    const round = (value: unknown, set: (rounded: number) => void) => {
      if (isReflectMessage(value)) roundFloats(value);
      else set(Math.fround(Number(value)));
    };
    if (field.fieldKind === "list") {
      const list = message.get(field);
      for (const [i, value] of list.entries()) round(value, (rounded) => list.set(i, rounded));
    } else if (field.fieldKind === "map") {
      const map = message.get(field);
      for (const [key, value] of map) round(value, (rounded) => map.set(key, rounded));
    } else {
      round(message.get(field), (rounded) => message.set(field, rounded));
    }
  }
}
