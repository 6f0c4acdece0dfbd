import { clone, create, type DescMessage, type Message, type MessageInitShape, type MessageShape } from "@bufbuild/protobuf";
import { reflect } from "@bufbuild/protobuf/reflect";
import { roundFloats } from "./replica/floats.js";

/** A table's name, and the type that a step expects in it. */
export interface TableName {
  readonly name: string;
  readonly schema: DescMessage;
}

/** An entity that the player owns. */
export interface Entity {
  readonly table: TableName;
  readonly id: number;
  /** Whether it stands for the player in its table. */
  readonly mine: boolean;
  readonly message: Message;
}

/** What a player owns, for a step to change. Those of one table are in the order of their age. */
export interface Holdings {
  state: Entity[];
  /** Throws if there is no such table. */
  use(table: TableName): void;
  /** Returns the id of the next spawn, or zero if it cannot be kept. */
  nextId(): number;
}

/** One input's turn. */
export interface Step {
  /** The time that the input stands for. */
  readonly seconds: number;
  /** Whether the input is being applied again, after a correction. Play a sound or shake the camera only when it is not. */
  readonly replay: boolean;
  /** @internal */
  readonly holdings: Holdings;
}

/** The entities in a table that a step's player owns. Change them by plain assignment. */
export interface Owned<Schema extends DescMessage> {
  /** Returns the entity that stands for the player in the table. */
  mine(step: Step): MessageShape<Schema> | undefined;
  /** Returns an entity, if the player owns it. */
  get(step: Step, id: number): MessageShape<Schema> | undefined;
  /** Returns a new list of the entities, oldest first. */
  all(step: Step): [id: number, entity: MessageShape<Schema>][];
  /** Adds an entity that the player owns. It is drawn at once, under a provisional id until the world's comes: so do not keep the id in a field. */
  spawn(step: Step, entity: MessageInitShape<Schema>): number;
  /** Removes an entity, and reports whether the player owned it. */
  despawn(step: Step, id: number): boolean;
}

/** Names a table for a game's step. The step throws if the client has not declared that table. */
export function owned<Schema extends DescMessage>(name: string, schema: Schema): Owned<Schema> {
  const table = { name, schema };
  const entities = ({ holdings }: Step) => {
    holdings.use(table);
    return holdings.state.filter((entity) => entity.table.name === name) as (Entity & { message: MessageShape<Schema> })[];
  };
  return {
    mine: (step) => entities(step).find(({ mine }) => mine)?.message,
    get: (step, id) => entities(step).find((entity) => entity.id === id)?.message,
    all: (step) => entities(step).map(({ id, message }) => [id, message]),
    spawn(step, init) {
      const mine = !entities(step).some((entity) => entity.mine);
      const [id, message] = [step.holdings.nextId(), create(schema, init)];
      roundFloats(reflect(schema, message, false));
      if (id !== 0) step.holdings.state.push({ table, id, mine, message });
      return id;
    },
    despawn(step, id) {
      const found = entities(step).some((entity) => entity.id === id);
      if (found) step.holdings.state = step.holdings.state.filter((entity) => entity.id !== id);
      return found;
    },
  };
}

/** Returns a copy that shares no message. */
export function cloneState(state: readonly Entity[]): Entity[] {
  return state.map((entity) => ({ ...entity, message: clone(entity.table.schema, entity.message) }));
}

/** Rounds each `float` to the 32 bits that the server keeps of it. */
export function roundState(state: readonly Entity[]): void {
  for (const { table, message } of state) roundFloats(reflect(table.schema, message, false));
}

export function byId(state: readonly Entity[]): Map<number, Message> {
  return new Map(state.map(({ id, message }) => [id, message]));
}

/** How many of one input's spawns have an origin. */
const maxSpawns = 255;
/** Provisional ids begin here, which a world's reach after 4 billion spawns. */
export const firstProvisional = 0xf0000000;

/** Names an input's nth spawn, counting from 1, in a way that the client and its world agree on. Zero means none. */
export function originOf(input: number, nth: number): number {
  return nth > maxSpawns ? 0 : input * 256 + nth;
}

/** Returns the id that an entity has until the world's is known, or zero if it has no origin. */
export function provisionalId(origin: number): number {
  return origin === 0 ? 0 : firstProvisional + (origin % 2 ** 28);
}
