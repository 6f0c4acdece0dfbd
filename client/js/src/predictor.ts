import { clone, type DescMessage, type Message } from "@bufbuild/protobuf";
import { firstDifference } from "./difference.js";
import type { SentInput } from "./inputs.js";
import { Meter, type Stamped } from "./meter.js";
import type { Stage } from "./stage.js";
import { byId, cloneState, originOf, provisionalId, roundState, type Entity, type Holdings, type Step, type TableName } from "./step.js";

/** How many inputs may be ahead of the server's answer. */
const maxPredicted = 256;
/** For how many milliseconds the prediction goes on alone while the player's entities are as of different inputs. */
const maxUneven = 250;

/** What a predictor needs of a table. */
export interface PredictedTable {
  readonly stage: Stage;
  /** Returns the player's entities as the server last sent them. */
  owned(): Stamped[];
}

/** An input's number, and the states after it. No state changes once its turn is over. */
interface Outcome {
  number: number;
  after: Entity[];
  /** Whether it was predicted from every input before it. */
  sound: boolean;
}

type Turn = Outcome & SentInput;

/** Runs what the player owns ahead of the server. */
export class Predictor implements Holdings {
  readonly meter = new Meter();
  /** Before the newest input, and after it. */
  previous: Entity[] = [];
  state: Entity[] = [];

  readonly #tables: ReadonlyMap<string, PredictedTable>;
  /** The game's steps, by table. That for all tables has the empty name. */
  readonly #rules = new Map<string, { schema: DescMessage; run: (step: Step, input: Message) => void }>();
  #stamps: Stamped[] = []; // of the server's states that it started from
  #confirmed: Outcome = { number: 0, after: [], sound: false }; // the last input that they reflect
  #turns: Turn[] = []; // the inputs since
  #latest = this.#confirmed; // the turn that is running, or last was
  #spawns = 0; // by that one
  #idle = false; // a period has passed since, without an input
  #unevenSince: number | undefined;

  constructor(tables: ReadonlyMap<string, PredictedTable>) {
    this.#tables = tables;
  }

  /** How many inputs it is ahead. */
  get ahead(): number {
    return this.#turns.length;
  }

  setRule(table: string, schema: DescMessage, run: (step: Step, input: Message) => void): void {
    this.#rules.delete(table);
    this.#rules.set(table, { schema, run });
  }

  /** Starts afresh, for a new view. */
  reset(): void {
    [this.previous, this.state, this.#stamps, this.#turns] = [[], [], [], []];
    this.#latest = this.#confirmed = { number: 0, after: [], sound: false };
    this.#unevenSince = undefined;
  }

  /** Applies a new input. Undefined stands for a period in which none was sent. */
  predict(input: SentInput | undefined): void {
    if (this.#rules.size === 0) return;
    this.#idle = !input;
    if (input) {
      const turn = { ...input, after: [], sound: false };
      if (this.#turns.push(turn) > maxPredicted) this.#turns.shift();
      this.#run(turn, false);
      this.meter.noteWritten(this.previous, this.state);
    }
    this.#show(false);
  }

  /**
   * Holds the prediction against the server's latest states. If they differ, it starts again from those.
   * `settled` is the last input whose spawns have come, for a player who owns nothing that could tell.
   */
  reconcile(frame: number, settled: number): void {
    if (this.#rules.size === 0) return;
    const earlier = this.#stamps;
    const actual = [...this.#tables.values()].flatMap((table) => (table.stage.predicted ? table.owned() : []));
    const inputs = actual.length > 0 ? actual.map(({ input }) => input) : [Math.max(settled, this.#confirmed.number)];
    const oldest = inputs.reduce((a, b) => Math.min(a, b));
    const even = inputs.every((input) => input === oldest);
    const same = actual.length === earlier.length && actual.every((entity, i) => sameEntity(entity, earlier[i]));
    if (same && oldest === this.#confirmed.number && actual.every(({ tick }, i) => tick === earlier[i]?.tick)) return;
    if (same && this.#awaits(!even, frame)) return;

    const expected = this.#confirm(oldest);
    this.#stamps = actual;
    if (expected && even) {
      this.meter.compare(oldest, expected, actual, earlier);
      if (same && agree(expected, actual)) return;
    }
    this.#confirmed = { number: oldest, after: cloneState(actual), sound: even };
    this.#replay();
  }

  /** Makes a table a predicted one, when a step first asks for it. */
  use({ name, schema }: TableName): void {
    const table = this.#tables.get(name);
    if (table?.stage.of.schema.typeName !== schema.typeName) {
      throw new TypeError(`The step uses a table "${name}" of ${schema.typeName}: declare it with client.table`);
    }
    if (table.stage.predicted) return;
    table.stage.predicted = true;
    this.previous = [...this.previous, ...cloneState(table.owned())];
    this.state = [...this.state, ...cloneState(table.owned())];
  }

  nextId(): number {
    return provisionalId(originOf(this.#latest.number, ++this.#spawns));
  }

  #run(turn: Turn, replay: boolean): void {
    [this.previous, this.state] = [this.state, cloneState(this.state)];
    turn.sound = this.#latest.sound && turn.number === this.#latest.number + 1;
    [this.#latest, this.#spawns] = [turn, 0];
    for (const { schema, run } of this.#rules.values()) {
      if (schema.typeName !== turn.schema.typeName) continue;
      run({ seconds: turn.seconds, replay, holdings: this }, clone(turn.schema, turn.message));
      roundState(this.state);
    }
    turn.after = this.state;
  }

  #show(corrected: boolean): void {
    if (this.#idle) this.previous = this.state;
    for (const { stage } of this.#tables.values()) stage.follow(this.state, this.previous, corrected);
  }

  /** Reports whether to wait for the rest of a snapshot, since a step may make one entity's state from another's. */
  #awaits(uneven: boolean, frame: number): boolean {
    this.#unevenSince = uneven ? (this.#unevenSince ?? frame) : undefined;
    return this.#unevenSince !== undefined && frame - this.#unevenSince < maxUneven;
  }

  /** Drops the turns up to an input, and returns what was predicted for it, if that was from every input. */
  #confirm(input: number): Entity[] | undefined {
    this.#confirmed = this.#turns.findLast(({ number }) => number <= input) ?? this.#confirmed;
    this.#turns = this.#turns.filter(({ number }) => number > input);
    const { number, sound, after } = this.#confirmed;
    return sound && number === input ? after : undefined;
  }

  /** Applies the turns again. An entity whose state already reflects one is put back after it. */
  #replay(): void {
    const start = this.#confirmed.after;
    [this.previous, this.state, this.#latest] = [[], start, this.#confirmed];
    for (const turn of this.#turns) {
      this.#run(turn, true);
      for (const [i, { id, input, origin }] of this.#stamps.entries()) {
        const entity = start[i];
        if (input < turn.number || !entity) continue;
        const rest = this.state.filter((other) => other.id !== id && other.id !== provisionalId(origin));
        turn.after = this.state = [...rest, entity].sort((a, b) => a.id - b.id);
      }
    }
    this.#show(true);
  }
}

function sameEntity(a: Stamped, b: Stamped | undefined): boolean {
  return a.id === b?.id && a.mine === b.mine && a.jumps === b.jumps;
}

function agree(a: readonly Entity[], b: readonly Entity[]): boolean {
  const messages = byId(b);
  const matches = ({ table, id, message }: Entity) => {
    const other = messages.get(id);
    return other && !firstDifference(table.schema, message, other);
  };
  return a.length === b.length && a.every(matches);
}
