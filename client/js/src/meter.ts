import { create, type DescField } from "@bufbuild/protobuf";
import { firstDifference } from "./difference.js";
import { byId, firstProvisional, provisionalId, type Entity } from "./step.js";

/** How many mispredictions are kept. */
const kept = 64;

/**
 * A case in which the server's state after an input was not the predicted one.
 * Only fields that the client's steps have changed are compared, and not across a teleport.
 */
export interface Misprediction {
  readonly table: string;
  readonly id: number;
  /** The first that differs, such as "x" or "items[2].count". It is empty if one side lacks the entity. */
  readonly field: string;
  /** The number of the last input that both had applied. */
  readonly input: number;
  readonly predicted: string;
  readonly actual: string;
}

/** One of the player's entities as the server last sent it. */
export interface Stamped extends Entity {
  readonly jumps: number;
  readonly origin: number;
  readonly tick: number;
  readonly input: number;
}

/** Finds mispredictions. */
export class Meter {
  count = 0;
  /** Oldest first. */
  latest: readonly Misprediction[] = [];
  /** By table, the fields that a step has changed. The others are the server's alone. */
  readonly #written = new Map<string, Set<DescField>>();

  noteWritten(before: readonly Entity[], after: readonly Entity[]): void {
    const earlier = byId(before);
    for (const { table, id, message } of after) {
      const written = this.#written.get(table.name) ?? new Set();
      const was = earlier.get(id) ?? create(table.schema);
      this.#written.set(table.name, written);
      for (const field of table.schema.fields) {
        if (!written.has(field) && firstDifference(table.schema, was, message, [field])) written.add(field);
      }
    }
  }

  /** Holds what was expected after an input against the server's states. `earlier` are those that it sent before. */
  compare(input: number, expected: readonly Entity[], actual: readonly Stamped[], earlier: readonly Stamped[]): void {
    const guesses = byId(expected);
    const jumpsBefore = new Map(earlier.map(({ id, jumps }) => [id, jumps]));
    const note = ({ table, id }: Entity, [field, predicted, found]: [string, string, string]) => {
      this.count++;
      this.latest = [...this.latest, { table: table.name, id, field, input, predicted, actual: found }].slice(-kept);
    };
    for (const entity of actual) {
      const { table, id, origin, jumps, message } = entity;
      const key = guesses.has(id) ? id : provisionalId(origin);
      const guess = guesses.get(key);
      guesses.delete(key);
      if (!guess) {
        if (jumpsBefore.has(id) || origin !== 0) note(entity, ["", "no entity", "one"]);
      } else if (jumps === (jumpsBefore.get(id) ?? 0)) {
        const written = table.schema.fields.filter((field) => this.#written.get(table.name)?.has(field));
        const difference = firstDifference(table.schema, guess, message, written);
        if (difference) note(entity, difference);
      }
    }
    // The server may take an entity away, but a spawn should have come.
    for (const entity of expected) if (guesses.has(entity.id) && entity.id >= firstProvisional) note(entity, ["", "an entity", "none"]);
  }
}
