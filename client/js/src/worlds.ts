import { create, fromBinary, toBinary, type DescMessage, type MessageInitShape } from "@bufbuild/protobuf";
import { Backoff, busyPatience } from "./backoff.js";
import { SessionError } from "./errors.js";
import { WorldListSchema, type JoinSchema } from "./gen/tactus/wire/v1/wire_pb.js";
import { abortable, defer } from "./promises.js";
import type { Session } from "./session.js";

/** Picks a world: the one with a key, or else the oldest public one of its kind that has the labels and room, or else a new one. */
export interface Target<Params extends DescMessage = DescMessage> {
  kind: string;
  /** Names the one world that will do, public or private. */
  key?: string;
  /** All must be the world's. A new world is given them. There may be 16, with names and values of up to 128 bytes. */
  labels?: Record<string, string>;
  /** Goes to the game of a new world. */
  params?: { schema: Params; value?: MessageInitShape<Params> };
  /** Asks for a new world even if another has room. */
  new?: boolean;
  /** Asks for a new world that is not listed, and can be reached only by its key. */
  private?: boolean;
}

/** Describes a running world. */
export interface WorldInfo {
  kind: string;
  key: string;
  labels: Record<string, string>;
  players: number;
  capacity: number;
  spectators: number;
}

export async function join(session: Session, target: string | Target, spectate: boolean, signal: AbortSignal | undefined): Promise<void> {
  const { kind, key, labels, params, new: isNew, private: isPrivate }: Target = typeof target === "string" ? { kind: target } : target;
  const value = {
    ...{ kind, key, labels, new: isNew, private: isPrivate, spectate },
    paramsType: params?.schema.typeName,
    params: params && session.checkSize(toBinary(params.schema, create(params.schema, params.value))),
  };
  const [superseded, deadline, backoff] = [session.joins.supersede(), performance.now() + busyPatience, new Backoff()];
  for (;;) {
    try {
      await tryJoin(session, value, signal);
      return;
    } catch (error) {
      const pause = backoff.next();
      if (!(error instanceof SessionError && error.code === "busy") || performance.now() + pause > deadline) throw error;
      await sleep(pause, [superseded, session.alive, signal]);
      signal?.throwIfAborted();
      if (superseded.aborted) throw error;
    }
  }
}

/** Resolves after a time, or as soon as one of the signals aborts. */
async function sleep(time: number, signals: (AbortSignal | undefined)[]): Promise<void> {
  const over = defer();
  const timer = setTimeout(over.resolve, time, undefined);
  await Promise.race(signals.map((signal) => abortable(over.promise, signal))).catch(() => undefined);
  clearTimeout(timer);
  over.resolve(undefined); // which lets go of the other signals
}

async function tryJoin(session: Session, value: Omit<MessageInitShape<typeof JoinSchema>, "$typeName">, signal: AbortSignal | undefined): Promise<void> {
  const { joins } = session;
  joins.begin(value);
  try {
    await session.ask((request) => ({ case: "join", value: { ...value, request } }), { signal, onStray: () => joins.end(value, "stray") });
  } catch (error) {
    joins.end(value, "unseated");
    throw error;
  }
  joins.end(value, session.view ? "seated" : "unseated");
  await session.awaitView(signal);
}

export async function leave(session: Session, signal: AbortSignal | undefined): Promise<void> {
  session.joins.supersede();
  session.joins.wanted = false;
  await session.ask((request) => ({ case: "leave", value: { request } }), { signal });
}

export async function list(session: Session, kind: string, labels: Record<string, string>, signal: AbortSignal | undefined): Promise<WorldInfo[]> {
  const { payload } = await session.ask((request) => ({ case: "list", value: { request, kind, labels } }), { signal });
  const { worlds } = fromBinary(WorldListSchema, payload);
  return worlds.map(({ kind, key, labels, players, capacity, spectators }) => ({ kind, key, labels, players, capacity, spectators }));
}
