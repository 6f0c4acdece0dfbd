import type { DescField, DescMessage, Message } from "@bufbuild/protobuf";
import { isReflectList, isReflectMap, isReflectMessage, reflect, type ReflectMessage } from "@bufbuild/protobuf/reflect";

/** A field, such as "items[2].name", and its two values. */
export type Difference = [field: string, a: string, b: string];

/** Returns the first of some fields in which two messages differ. */
export function firstDifference(schema: DescMessage, a: Message, b: Message, fields: readonly DescField[] = schema.fields): Difference | undefined {
  const found = inMessages(reflect(schema, a, false), reflect(schema, b, false), fields);
  return found && [found[0].slice(1), found[1], found[2]];
}

function inMessages(a: ReflectMessage, b: ReflectMessage, fields: readonly DescField[]): Difference | undefined {
  for (const field of fields) {
    const canBeUnset = field.fieldKind === "message" || field.oneof !== undefined || field.proto.proto3Optional;
    const [x, y] = [a, b].map((message): unknown => (canBeUnset && !message.isSet(field) ? undefined : message.get(field)));
    const found = inValues(x, y);
    if (found) return within(`.${field.name}`, found);
  }
  return undefined;
}

function inValues(a: unknown, b: unknown): Difference | undefined {
  if (isReflectMessage(a) && isReflectMessage(b)) return inMessages(a, b, a.fields);
  if (isReflectList(a) && isReflectList(b)) {
    const common = [...a.keys()].slice(0, b.size);
    return inElements(common, (i) => [a.get(i), b.get(i)]) ?? (a.size === b.size ? undefined : ["", `length ${a.size}`, `${b.size}`]);
  }
  if (isReflectMap(a) && isReflectMap(b)) return inElements([...a.keys(), ...b.keys()], (key) => [a.get(key), b.get(key)]);
  if (a === b || Object.is(a, b)) return undefined;
  const [x, y] = [show(a), show(b)];
  return x === y ? undefined : ["", x, y];
}

function inElements<Key>(keys: readonly Key[], pair: (key: Key) => [unknown, unknown]): Difference | undefined {
  for (const key of keys) {
    const found = inValues(...pair(key));
    if (found) return within(`[${show(key)}]`, found);
  }
  return undefined;
}

function within(path: string, [field, a, b]: Difference): Difference {
  return [path + field, a, b];
}

function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "number" || typeof value === "bigint" || typeof value === "boolean") return String(value);
  if (value instanceof Uint8Array) return `bytes ${value.join(" ")}`;
  return value === undefined ? "unset" : "set";
}
