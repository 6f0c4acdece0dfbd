import { ScalarType, type Message } from "@bufbuild/protobuf";
import { isReflectMessage, type ReflectMessage } from "@bufbuild/protobuf/reflect";

const turn = 2 * Math.PI;

interface FloatField {
  /** The message's property. Undefined if this build's message lacks the field. */
  name: string | undefined;
  angle: boolean;
}

/** The fields of a table that are interpolated: its plain floats and doubles. The methods take one number for each. */
export class Floats {
  readonly #fields: readonly FloatField[];

  constructor(fields: readonly FloatField[]) {
    this.#fields = fields;
  }

  get(message: Message): number[] {
    return this.#fields.map(({ name }) => (name === undefined ? 0 : Number(Reflect.get(message, name))));
  }

  /** Returns a shallow copy of the message, with these floats. */
  with<T extends Message>(message: T, values: readonly number[]): T {
    const copy = shallowCopy(message);
    this.#fields.forEach(({ name }, i) => {
      if (name !== undefined) Reflect.set(copy, name, values[i]);
    });
    return copy;
  }

  /** Returns `to - from`, with angles by the shorter arc. */
  difference(from: readonly number[], to: readonly number[]): number[] {
    return this.#fields.map(({ angle }, i) => {
      const difference = (to[i] ?? 0) - (from[i] ?? 0);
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

/** It keeps the prototype, which holds the defaults of a proto2 message. */
export function shallowCopy<T extends Message>(message: T): T {
  return Object.assign(Object.create(Reflect.getPrototypeOf(message)) as T, message);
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
