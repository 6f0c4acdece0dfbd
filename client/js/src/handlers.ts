import { fromBinary, type DescMessage, type Message, type MessageShape, type Registry } from "@bufbuild/protobuf";
import { decoding } from "./errors.js";
import { typeOf, type Packet } from "./wire/packet.js";

type ByType = Map<number, (payload: Uint8Array) => void>;

/** The game's functions for the server's packets. */
export class Handlers {
  readonly #own: ByType = new Map();
  readonly #shared: ByType = new Map();

  set<Schema extends DescMessage>(schema: Schema, handler: (packet: MessageShape<Schema>) => void): void {
    add(this.#own, schema, handler);
  }

  setForAll(registry: Registry, handler: (packet: Message) => void): void {
    this.#shared.clear();
    for (const type of registry) if (type.kind === "message") add(this.#shared, type, handler);
  }

  handle({ type, payload }: Packet): void {
    this.#shared.get(type)?.(payload);
    this.#own.get(type)?.(payload);
  }
}

function add<Schema extends DescMessage>(handlers: ByType, schema: Schema, handler: (packet: MessageShape<Schema>) => void): void {
  handlers.set(typeOf(schema.typeName), (payload) => handler(decoding(schema.typeName, () => fromBinary(schema, payload))));
}
