// The game of client/circuit_test.go, with a world for it that follows docs/protocol.md.

import { clone, create, equals, fromBinary } from "@bufbuild/protobuf";
import { vi } from "vitest";
import { Encoding } from "../src/gen/tactus/wire/v1/wire_pb.js";
import { owned, type Step } from "../src/index.js";
import { roundState, type Holdings } from "../src/step.js";
import { Kind } from "../src/wire/message.js";
import { Reader } from "../src/wire/reader.js";
import type { Input } from "../src/wire/report.js";
import { Writer } from "../src/wire/writer.js";
import { FakeServer, play } from "./fake-server.js";
import { ControlsSchema, PieceSchema, type Controls, type Piece } from "./gen/tactus/test/v1/netcode_pb.js";

const names = ["runners", "cars", "rockets", "targets"] as const;
const [runners, cars, rockets] = [owned("runners", PieceSchema), owned("cars", PieceSchema), owned("rockets", PieceSchema)];
export const [rocketSpeed, rocketLife, wall] = [3, 40, 900];

export function race(step: Step, input: Controls): void {
  const me = runners.mine(step);
  if (!me) return;
  const move = (x: number) => Math.fround(Math.min(x + input.dx * 60 * step.seconds, wall));
  me.x = move(me.x);
  if (input.dash) me.dashes++;
  for (const [, car] of cars.all(step)) car.x = move(car.x);
  for (const [id, rocket] of rockets.all(step)) {
    rocket.x += rocketSpeed;
    if (++rocket.age === rocketLife) rockets.despawn(step, id);
  }
  if (input.fire) rockets.spawn(step, { x: me.x });
}

interface Thing {
  table: (typeof names)[number];
  piece: Piece;
  role: number;
  origin?: number;
  hidden?: boolean;
  /** Whether it teleports as it changes hands. */
  teleported?: boolean;
  /** What the client was last sent on the stream. */
  sent?: { role: number; tick: number } | undefined;
  past: Map<number, Piece>;
}

/** A world of 60 ticks a second. It sends every field of every entity in each snapshot. */
export class Circuit {
  readonly server = new FakeServer();
  readonly things = new Map<number, Thing>();
  tick = 0;
  /** Ticks between snapshots. */
  interval = 1;
  onInput: ((controls: Controls, input: Input) => void) | undefined;
  onTick: (() => void) | undefined;
  #lastId = 0;
  #applied = 0;
  #sequence = 0;
  #held = new Set<number>();

  spawn(table: Thing["table"], x: number, role = 0): [id: number, thing: Thing] {
    const thing = { table, piece: create(PieceSchema, { x }), role, past: new Map<number, Piece>() };
    this.things.set(++this.#lastId, thing);
    return [this.#lastId, thing];
  }

  async join(interval: number) {
    const { server } = this;
    const client = await server.connect();
    const fields = PieceSchema.fields.map(({ number }) => ({ number, encoding: number === 1 ? Encoding.FLOAT : Encoding.VARINT }));
    const tables = names.map((name) => ({ name, type: PieceSchema.typeName, fields, rewinds: name === "targets" }));
    const rates = { tickRate: 60, snapshotRate: 60 / interval, inputRate: 60 };
    server.control({ case: "view", value: { number: 1, kind: "circuit", ...rates, inputType: ControlsSchema.typeName, tables } });
    this.interval = interval;
    const [, runner] = this.spawn("runners", 0, 2);
    const began = performance.now();
    const run = () => {
      this.#update();
      setTimeout(run, Math.round(began + (this.tick * 1000) / 60 - performance.now()));
    };
    run();
    await vi.advanceTimersByTimeAsync(100);

    const table = (name: string) => client.table(name, PieceSchema);
    const shown = { runners: table("runners"), cars: table("cars"), rockets: table("rockets"), targets: table("targets") };
    const controls = { dx: 0 };
    /** Where each entity was drawn in each of its frames. */
    const film = new Map<number, number[]>();
    shown.rockets.onConfirm((provisional, id) => film.set(id, film.get(provisional) ?? []).delete(provisional));
    client.sampleInputs(ControlsSchema, () => controls);
    client.predictStep(ControlsSchema, race);
    client.conditions = { rtt: 150, loss: 0.05 };
    const frames = (count: number) =>
      play(client, (count * 1000 + 1) / 60, 60, () => {
        for (const [id, { x }] of Object.values(shown).flatMap((each) => [...each.allSmooth()])) film.set(id, [...(film.get(id) ?? []), x]);
      });
    await frames(90);
    return { client, shown, controls, film, frames, runner: runner.piece };
  }

  /** Returns an entity as the world takes it to have been drawn before an input. */
  asSeenBy({ seen, gaps = new Uint8Array() }: Input, id: number): Piece {
    const [tick, whole] = [seen / 256, Math.floor(seen / 256)];
    const usual = whole - (whole % this.interval);
    let gap = { before: usual, rest: 0, length: this.interval };
    for (const r = new Reader(gaps); r.unread > 0; ) {
      const [named, back, rest, length] = [r.varint(), r.varint(), r.varint(), r.varint()];
      if (named === id || named === 0) gap = { before: whole - back, rest, length };
      if (named === id) break;
    }
    const { before, rest, length } = gap;
    const at = (when: number) => this.things.get(id)?.past.get(when) ?? create(PieceSchema);
    const share = length > 0 ? Math.max(0, (tick - before - rest) / length) : 0;
    return { ...at(before), x: at(before).x + share * (at(before + rest + length).x - at(before).x) };
  }

  #update(): void {
    this.tick++;
    const input = this.server.inputs.find(({ number }) => number > this.#applied);
    if (input) this.#apply(input);
    this.onTick?.();
    if (this.tick % this.interval === 0) this.#snapshot();
  }

  #apply(input: Input): void {
    const controls = fromBinary(ControlsSchema, input.payload);
    const mine = [...this.things].filter(([, { role }]) => role > 0);
    const state = mine.map(([id, { table, piece, role }]) => ({ table: { name: table, schema: PieceSchema }, id, mine: role === 2, message: piece }));
    const holdings: Holdings = { state, use: () => undefined, nextId: () => ++this.#lastId };
    this.#applied = input.number;
    this.onInput?.(controls, input);
    race({ seconds: 0.016666666, replay: false, holdings }, controls);
    roundState(holdings.state);
    for (const [id] of mine) if (!holdings.state.some((entity) => entity.id === id)) this.things.delete(id);
    for (const { id, message } of holdings.state.filter((entity) => !this.things.has(entity.id))) {
      this.things.set(id, { table: "rockets", piece: message as Piece, role: 1, origin: input.number * 256 + 1, past: new Map() });
    }
  }

  #snapshot(): void {
    const { tick } = this;
    for (const thing of this.things.values()) {
      thing.piece.x = Math.fround(thing.piece.x);
      thing.past.set(tick, clone(PieceSchema, thing.piece));
      if (thing.hidden) thing.sent = undefined;
    }
    const inView = [...this.things].filter(([, { hidden }]) => !hidden);
    const left = [...this.#held].filter((id) => !inView.some(([other]) => other === id));
    this.#held = new Set(inView.map(([id]) => id));
    const enters = ({ sent, role }: Thing) => sent?.role !== role;
    const bound = inView.some(([, thing]) => enters(thing) && thing.role > 0);
    const onStream = inView.filter(([, thing]) => enters(thing) || (bound && thing.role > 0));
    const rest = inView.filter((entry) => !onStream.includes(entry));

    if (left.length + onStream.length > 0) {
      const w = new Writer().byte(Kind.changes).varint(tick).varint(this.#applied).varint(left.length);
      for (const id of left) w.varint(id);
      this.server.send(this.#withEntries(w, onStream));
      for (const [, thing] of onStream) thing.sent = { role: thing.role, tick };
    }
    this.server.send(this.#withEntries(new Writer().byte(Kind.snapshot).varint(1).varint(++this.#sequence).varint(tick).varint(this.#applied), rest));
  }

  #withEntries(w: Writer, things: [number, Thing][]): Uint8Array {
    let previous = 0;
    for (const [id, { table, piece, role, origin, teleported, sent }] of things) {
      const age = sent?.role === role ? this.tick - sent.tick : 0;
      const hold = age === 0 && (origin ?? Number(teleported));
      w.varint((id - previous) * 16 + (hold ? 15 : 7)).varint(names.indexOf(table) * 4 + role).varint(age).byte(0b11111);
      if (hold) w.varint(hold);
      w.bytes(new Uint8Array(Float32Array.of(piece.x).buffer)).varint(Number(piece.crouched)).varint(piece.age).varint(piece.dashes).varint(piece.hp);
      previous = id;
    }
    return w.finish();
  }
}

/** Reports whether two pieces are alike, to within a float's rounding. */
export function alike(a: Piece, b: Piece): boolean {
  return Math.abs(a.x - b.x) < 1e-3 && equals(PieceSchema, { ...a, x: 0 }, { ...b, x: 0 });
}
