// A path is the fields that lead from a message to a float in it. It may end early, since a FloatValue is held as a number.

import { isMessage, ScalarType, type DescField, type DescMessage, type Message } from "@bufbuild/protobuf";
import { Encoding, type Field } from "../gen/tactus/wire/v1/wire_pb.js";

/** Returns the path to a table's float, which is empty if the message has no such field. */
export function pathTo(schema: DescMessage, { within, number, encoding }: Field): DescField[] {
  const path: DescField[] = [];
  let message: DescMessage | undefined = schema;
  for (const step of [...within, number]) {
    const field: DescField | undefined = message?.fields.find((f) => f.number === step);
    if (field?.fieldKind !== "message" && field?.fieldKind !== "scalar") return [];
    path.push(field);
    message = field.message;
  }
  return path.at(-1)?.scalar === (encoding === Encoding.FLOAT ? ScalarType.FLOAT : ScalarType.DOUBLE) ? path : [];
}

/** Returns undefined if the float is unset, or a message on the way is. */
export function floatAt(message: Message, path: readonly DescField[]): number | undefined {
  let value: unknown = message;
  for (const field of path) if (isMessage(value)) value = valueIn(value, field);
  return typeof value === "number" ? value : undefined;
}

/** Sets a float, if the message has it. The nested messages on the way are replaced, never changed in place. */
export function replaceFloat(message: Message, path: readonly DescField[], float: number, depth = 0): void {
  const field = path[depth];
  const old = field && valueIn(message, field);
  if (!field || old === undefined) return;
  const value = isMessage(old) ? shallowCopy(old) : float;
  if (typeof value !== "number") replaceFloat(value, path, float, depth + 1);
  if (field.oneof) Reflect.set(message, field.oneof.localName, { case: field.localName, value });
  else Reflect.set(message, field.localName, value);
}

function valueIn(message: Message, { oneof, localName }: DescField): unknown {
  if (!oneof) return Object.hasOwn(message, localName) ? Reflect.get(message, localName) : undefined;
  const member = Reflect.get(message, oneof.localName) as { case?: string; value?: unknown };
  return member.case === localName ? member.value : undefined;
}

/** It keeps the prototype, which holds the defaults of a proto2 message. */
export function shallowCopy<T extends Message>(message: T): T {
  return Object.assign(Object.create(Reflect.getPrototypeOf(message)) as T, message);
}
