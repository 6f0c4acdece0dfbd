import { create, mergeFromBinary, ScalarType } from "@bufbuild/protobuf";
import type { DescField, DescMessage, Message, Registry } from "@bufbuild/protobuf";
import { reflect } from "@bufbuild/protobuf/reflect";
import { WireType } from "@bufbuild/protobuf/wire";
import { malformed, messageOf, SessionError } from "../errors.js";
import { Encoding, type Field } from "../gen/tactus/wire/v1/wire_pb.js";
import { Writer } from "../wire/writer.js";
import type { CopiedTable, Pose } from "./entity.js";
import { isFloat, isLifted } from "./field.js";
import { Floats } from "./floats.js";
import { floatAt, pathTo, replaceFloat } from "./path.js";

/** Ties a copied table to this build's message for it, which may be older or newer than the server's. */
export class Binding {
  readonly floats: Floats;
  readonly #schema: DescMessage;
  /** For each of the table's fields, the message's, if it has one that can take the value. */
  readonly #targets: (DescField | undefined)[];
  /** The floats that were lifted out of records, by their position in the table. */
  readonly #lifted: { index: number; path: DescField[] }[];

  constructor(
    readonly source: CopiedTable,
    schema: DescMessage,
  ) {
    if (source.type !== schema.typeName) {
      const reason = `Table "${source.name}" holds ${source.type}, but the client declared it with ${schema.typeName}`;
      throw new SessionError("protocol_error", reason);
    }
    const targetOf = ({ number, encoding }: Field) =>
      schema.fields.find((f) => f.number === number && (encoding === Encoding.RECORDS || encoding === encodingOf(f)));
    this.#schema = schema;
    this.#targets = source.fields.map((f) => (isLifted(f) ? undefined : targetOf(f)));
    this.#lifted = source.fields.flatMap((f, index) => (isLifted(f) ? [{ index, path: pathTo(schema, f) }] : []));
    this.floats = new Floats(source.fields.filter(isFloat).map((f) => ({ path: pathTo(schema, f), angle: f.angle, lifted: isLifted(f) })));
  }

  create(): Message {
    return create(this.#schema);
  }

  /** Sets the fields at the given positions. Lists, maps and nested messages are replaced, never changed in place. */
  read(entity: Pose, indexes: Iterable<number>, message: Message): void {
    let records: Writer | undefined;
    for (const index of indexes) {
      const [field, target, value] = [this.source.fields[index], this.#targets[index], entity.values[index]];
      if (!field || !target || value === undefined) continue;
      if (typeof value === "number") {
        Reflect.set(message, target.localName, value);
      } else {
        reflect(this.#schema, message).clear(target); // merging would keep a value that is now zero, and append to a list
        if (value.length > 0) appendRecords((records ??= new Writer()), field, value);
      }
    }
    try {
      if (records) mergeFromBinary(this.#schema, message, records.finish(), { readUnknownFields: false });
    } catch (error) {
      throw malformed("snapshot", `entity ${entity.id} of table "${this.source.name}": ${messageOf(error)}`);
    }
    for (const { index, path } of this.#lifted) {
      const value = entity.values[index];
      if (typeof value === "number" && !Object.is(value, floatAt(message, path))) replaceFloat(message, path, value);
    }
  }
}

/** Returns a copy of each of a table's entities, by id. */
export function readTable(table: CopiedTable, registry: Registry): Map<number, Message> {
  const schema = registry.getMessage(table.type);
  if (!schema) throw new Error(`Table "${table.name}" holds ${table.type}, which is not in the registry`);
  const binding = new Binding(table, schema);
  const messages = new Map<number, Message>();
  for (const [id, entity] of table.entities) {
    const message = create(schema);
    binding.read(entity, entity.values.keys(), message);
    messages.set(id, message);
  }
  return messages;
}

function appendRecords(w: Writer, { number, encoding }: Field, value: Uint8Array): void {
  const tag = (type: WireType) => w.varint(number * 8 + type);
  if (encoding === Encoding.VARINT) tag(WireType.Varint);
  else if (encoding === Encoding.FIXED32) tag(WireType.Bit32);
  else if (encoding === Encoding.FIXED64) tag(WireType.Bit64);
  else if (encoding === Encoding.BYTES) tag(WireType.LengthDelimited).varint(value.length);
  w.bytes(value);
}

function encodingOf(field: DescField): Encoding {
  if (field.fieldKind === "enum") return Encoding.VARINT;
  if (field.fieldKind !== "scalar" || field.oneof) return Encoding.RECORDS;
  switch (field.scalar) {
    case ScalarType.FLOAT:
      return Encoding.FLOAT;
    case ScalarType.DOUBLE:
      return Encoding.DOUBLE;
    case ScalarType.FIXED32:
    case ScalarType.SFIXED32:
      return Encoding.FIXED32;
    case ScalarType.FIXED64:
    case ScalarType.SFIXED64:
      return Encoding.FIXED64;
    case ScalarType.STRING:
    case ScalarType.BYTES:
      return Encoding.BYTES;
    default:
      return Encoding.VARINT;
  }
}
