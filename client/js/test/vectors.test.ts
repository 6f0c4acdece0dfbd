// The same files hold the Go codec: see internal/vectors.

import { readFileSync } from "node:fs";
import { createRegistry, fromBinary, fromJson, toBinary, type JsonValue } from "@bufbuild/protobuf";
import { describe, expect, test } from "vitest";
import { SessionError } from "../src/errors.js";
import { ControlSchema, ViewSchema } from "../src/gen/tactus/wire/v1/wire_pb.js";
import { Binding, readTable } from "../src/replica/binding.js";
import { Copy } from "../src/replica/copy.js";
import { History } from "../src/replica/history.js";
import { encodeFrame, FrameSplitter } from "../src/wire/frames.js";
import { decodeControl, encodeControl, Kind } from "../src/wire/message.js";
import { decodePacket, encodePacket, typeOf } from "../src/wire/packet.js";
import { encodeReport, type Ack } from "../src/wire/report.js";
import { file_tactus_test_v1_test } from "./gen/tactus/test/v1/test_pb.js";

interface Messages {
  frames: { name: string; stream: string; messages: string[]; error?: string }[];
  controls: { name: string; control: JsonValue; message: string }[];
  packets: { name: string; type: string; value: JsonValue; seen: number; sequence?: number; message: string }[];
  reports: { name: string; view: number; ack: Ack; inputs: { number: number; seen: number; gaps?: string; payload: string }[]; message: string }[];
}

interface Step extends Ack {
  message: string;
  tick: number;
  input: number;
  state: { table: string; id: number; role: number; value: JsonValue }[];
  drawn?: { tick: number; floats: number[] }[];
}

interface Story {
  name: string;
  view: JsonValue;
  steps: Step[];
  error?: string;
}

const registry = createRegistry(file_tactus_test_v1_test);
const schemaOf = (type = "") => registry.getMessage(type) ?? expect.unreachable(type);
const bytes = (hex: string) => Uint8Array.from(hex.match(/\w\w/g) ?? [], (pair) => parseInt(pair, 16));

function load(name: string): unknown {
  return JSON.parse(readFileSync(new URL(`../../../internal/vectors/testdata/${name}`, import.meta.url), "utf8"));
}

const { frames, controls, packets, reports } = load("messages.json") as Messages;
const stories = [...(load("encoded.json") as Story[]), ...(load("crafted.json") as Story[])];

describe.for([1, 3, 1000])("frames in chunks of %i bytes", (size) => {
  test.for(frames)("$name", (v) => {
    const [stream, splitter, messages] = [bytes(v.stream), new FrameSplitter(), [] as Uint8Array[]];
    const read = () => {
      for (let at = 0; at < stream.length; at += size) {
        for (const message of splitter.split(stream.subarray(at, at + size))) messages.push(message);
      }
    };
    if (v.error) {
      expect(read).toThrow(v.error);
    } else {
      read();
      expect(messages.flatMap((message) => [...encodeFrame(message)])).toEqual([...stream]);
    }
    expect(messages).toEqual(v.messages.map(bytes));
  });
});

test.for(controls)("control message: $name", (v) => {
  const { message } = fromJson(ControlSchema, v.control);
  expect(encodeControl(message)).toEqual(bytes(v.message));
  expect(decodeControl(bytes(v.message).subarray(1))).toEqual(message);
});

test.for(packets)("packet: $name", ({ type, value, seen, sequence, message }) => {
  const packet = { type: typeOf(type), seen, sequence, payload: toBinary(schemaOf(type), fromJson(schemaOf(type), value)) };
  expect(encodePacket(packet)).toEqual(bytes(message));
  expect(decodePacket(bytes(message)[0] ?? 0, bytes(message).subarray(1))).toEqual(packet);
});

test.for(reports)("report: $name", (v) => {
  const inputs = v.inputs.map((input) => ({ ...input, gaps: input.gaps ? bytes(input.gaps) : undefined, payload: bytes(input.payload) }));
  expect(encodeReport(v.view, v.ack, inputs)).toEqual(bytes(v.message));
});

function take(copy: Copy, message: Uint8Array): void {
  if (message[0] === Kind.changes) copy.applyChanges(message.subarray(1));
  else copy.applySnapshot(message.subarray(1));
}

/** Gives the client a message, and returns the entities that it then holds. */
function apply(copy: Copy, message: Uint8Array) {
  take(copy, message);
  return copy.tables.flatMap((table) =>
    [...readTable(table, registry)]
      .sort(([a], [b]) => a - b)
      .map(([id, value]) => ({ table: table.name, id, role: table.entities.get(id)?.role, value })),
  );
}

/** Returns what is drawn of the first entity, whose history has taken its earlier states. */
function floatsAt({ tables: [table] }: Copy, history: History, tick: number): number[] | undefined {
  const entity = table?.entities.values().next().value;
  if (!entity) return undefined;
  const binding = new Binding(table, schemaOf(table.type));
  history.take(entity);
  return binding.floats.get(history.at(tick, binding));
}

function follow(view: JsonValue, steps: Step[]): Copy {
  const copy = new Copy(fromJson(ViewSchema, view));
  const history = new History();
  for (const table of copy.tables) table.recorded = true;
  for (const { message, tick, input, newest, applied, state, drawn = [] } of steps) {
    const want = state.map((entity) => {
      const schema = schemaOf(copy.tables.find(({ name }) => name === entity.table)?.type);
      // By way of the binary form, which rounds each float to 32 bits.
      return { ...entity, value: fromBinary(schema, toBinary(schema, fromJson(schema, entity.value))) };
    });
    expect(apply(copy, bytes(message))).toEqual(want);
    expect(copy).toMatchObject({ tick, input, ack: { newest, applied } });
    for (const d of drawn) expect(floatsAt(copy, history, d.tick)).toEqual(d.floats.map((value): unknown => expect.closeTo(value, 6)));
  }
  return copy;
}

test.for(stories.filter(({ error }) => !error))("snapshots: $name", ({ view, steps }) => {
  follow(view, steps);
});

test.for(stories.filter(({ error }) => error))("refused: $name", ({ view, steps, error }) => {
  const last = steps.at(-1);
  const copy = last && follow(view, steps.slice(0, -1));
  const attempt = () => (copy ? apply(copy, bytes(last.message)) : follow(view, []));
  expect(attempt).toThrow(error);
  expect(attempt).toThrow(SessionError);
});

const changing = ["every kind of field", "patches", "options in nested messages, and groups"];

test.for(changing)("reading only the changes into one message gives the same states: %s", (story) => {
  const { view, steps } = stories.find(({ name }) => name === story) ?? expect.unreachable();
  const copy = new Copy(fromJson(ViewSchema, view));
  const table = copy.tables[0] ?? expect.unreachable();
  const [binding, message] = [new Binding(table, schemaOf(table.type)), fromJson(schemaOf(table.type), {})];
  for (const step of steps) {
    const [whole] = apply(copy, bytes(step.message));
    const entity = table.entities.get(1) ?? expect.unreachable();
    binding.read(entity, entity.unread, message);
    entity.unread.clear();
    expect(message).toEqual(whole?.value);
  }
});

test("nested and optional floats are interpolated while they exist, in a copy", () => {
  const { view, steps } = stories.find(({ name }) => name === changing[2]) ?? expect.unreachable();
  const copy = new Copy(fromJson(ViewSchema, view));
  const table = copy.tables[0] ?? expect.unreachable();
  const { floats } = new Binding(table, schemaOf(table.type));
  const states = steps.map(({ message }) => apply(copy, bytes(message))[0]?.value ?? expect.unreachable());
  const halfway = (step: number) => {
    const [from = expect.unreachable(), to = expect.unreachable()] = states.slice(step);
    return floats.with(from, floats.blend(floats.get(from), floats.get(to), 0.5));
  };
  expect(halfway(0)).toMatchObject({ fuel: 4.5, leader: { at: { y: 2 } } });
  expect(states[0]).toMatchObject({ fuel: 0, leader: { at: { y: 0 } } });
  expect(halfway(3)).toEqual(states[3]);
});

test("no damage to one byte of a snapshot throws anything but a SessionError", () => {
  const errors = new Set<unknown>();
  for (const { name, view, steps } of load("encoded.json") as Story[]) {
    const [description, messages] = [fromJson(ViewSchema, view), steps.map(({ message }) => bytes(message))];
    for (const [i, message] of messages.slice(0, name === "patches" ? 5 : 1).entries()) {
      for (let at = 1; at < message.length; at++) {
        for (const byte of [0, 0x7f, 0xff]) {
          const copy = new Copy(description);
          for (const earlier of messages.slice(0, i)) take(copy, earlier);
          try {
            apply(copy, message.with(at, byte));
          } catch (error) {
            errors.add(error instanceof SessionError ? error.code : error);
          }
        }
      }
    }
  }
  expect([...errors]).toEqual(["protocol_error"]);
});
