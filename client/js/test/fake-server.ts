import { create, fromBinary, toBinary, type DescMessage, type MessageInitShape } from "@bufbuild/protobuf";
import { afterEach, beforeEach, vi } from "vitest";
import { Client } from "../src/client.js";
import { Encoding, type Control, type Hello, type WelcomeSchema } from "../src/gen/tactus/wire/v1/wire_pb.js";
import type { ConnectOptions } from "../src/options.js";
import type { Connection, Listener } from "../src/transport/connection.js";
import { nodeJS } from "../src/transport/dial-node.js";
import { encodeFrame, FrameSplitter } from "../src/wire/frames.js";
import { decodeControl, encodeControl, Kind, type ControlInit } from "../src/wire/message.js";
import { decodePacket, encodePacket, typeOf } from "../src/wire/packet.js";
import { Reader } from "../src/wire/reader.js";
import type { Input } from "../src/wire/report.js";
import { Writer } from "../src/wire/writer.js";
import { BodySchema, MoveSchema, NoteSchema } from "./gen/tactus/test/v1/test_pb.js";

/** Runs each test of a file on virtual time, with seeded random numbers. */
export function useVirtualTime(): void {
  beforeEach(() => {
    vi.useFakeTimers();
    let seed = 1;
    vi.spyOn(Math, "random").mockImplementation(() => (seed = (seed * 48271) % 2147483647) / 2147483647);
  });
  afterEach(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
    vi.unstubAllGlobals();
  });
}

/** One entry of a snapshot. Without an age, the body enters. */
export interface BodyEntry {
  id: number;
  x: number;
  heading?: number;
  mine?: boolean;
  age?: number;
  hold?: number;
}

export const arena = {
  number: 1,
  kind: "arena",
  tickRate: 50,
  snapshotRate: 50,
  inputRate: 60,
  inputType: MoveSchema.typeName,
  tables: [
    {
      name: "bodies",
      type: BodySchema.typeName,
      fields: [
        { number: 1, encoding: Encoding.FLOAT },
        { number: 3, encoding: Encoding.FLOAT, angle: true },
      ],
    },
  ],
};

/** The other end of a connection, which answers the handshake, joins and pings, and records the rest. */
export class FakeServer {
  version = 2;
  resumeToken = "";
  /** Returns what to add to the welcome, a code to close with, "relogin", or where to redirect to. */
  greet: ((hello: Hello) => MessageInitShape<typeof WelcomeSchema> | string | URL | undefined) | undefined;
  /** The code with which joins are refused. */
  refusal: string | undefined;
  mute = false;
  hungUp = false;
  backlog = 0;
  readonly controls: Control["message"][] = [];
  readonly messages: Uint8Array[] = [];
  readonly reports: { newest: number; inputs: Input[] }[] = [];
  /** Without repeats. */
  readonly inputs: Input[] = [];
  readonly connection: Connection;
  listener!: Listener;
  #sequence = 0;

  constructor(hasDatagrams = true) {
    const frames = new FrameSplitter();
    this.connection = {
      transport: hasDatagrams ? "webtransport" : "websocket",
      hasDatagrams,
      backlog: () => this.backlog,
      listen: (listener) => (this.listener = listener),
      write: (bytes) => [...frames.split(bytes)].forEach((message) => this.#take(message)),
      sendDatagram: (message) => {
        this.#take(message);
        return undefined;
      },
      close: () => (this.hungUp = true),
    };
  }

  /** The numbers of the notes that came reliably. */
  get numbers(): number[] {
    const packets = this.messages.filter(([kind]) => kind === Kind.packet);
    return packets.map((message) => fromBinary(NoteSchema, decodePacket(Kind.packet, message.subarray(1)).payload).number);
  }

  connect(options: ConnectOptions = {}): Promise<Client> {
    return Client.connect({ ...nodeJS, dial: () => Promise.resolve(this.connection) }, options);
  }

  send(message: Uint8Array): void {
    if (this.connection.hasDatagrams && (message[0] ?? 0) >= Kind.snapshot) this.listener.datagram(message);
    else this.listener.stream(encodeFrame(message));
  }

  control(control: ControlInit): void {
    this.send(encodeControl(control));
  }

  redirect(address: string): void {
    this.control({ case: "redirect", value: { address, ticket: Uint8Array.of(7) } });
    this.control({ case: "close", value: { code: "moved" } });
  }

  packet<Schema extends DescMessage>(schema: Schema, packet: MessageInitShape<Schema>, sequence?: number): void {
    const payload = toBinary(schema, create(schema, packet));
    this.send(encodePacket({ type: typeOf(schema.typeName), seen: 0, payload, sequence }));
  }

  changes(tick: number, entries: BodyEntry[], { left = [] as number[], input = 0 } = {}): void {
    const w = new Writer().byte(Kind.changes).varint(tick).varint(input).varint(left.length);
    for (const id of left) w.varint(id);
    this.send(withEntries(w, entries));
  }

  /** Sends a datagram whose entries, by default, hold all that changed since tick 1. */
  snapshot(tick: number, entries: BodyEntry[], input = 0): void {
    const aged = entries.map((entry) => ({ age: tick - 1, ...entry }));
    if (!this.connection.hasDatagrams) this.changes(tick, aged, { input });
    else this.send(withEntries(new Writer().byte(Kind.snapshot).varint(1).varint(++this.#sequence).varint(tick).varint(input), aged));
  }

  #take(message: Uint8Array): void {
    const [kind, body] = [message[0], message.subarray(1)];
    if (kind === Kind.control) {
      const control = decodeControl(body);
      this.controls.push(control);
      this.#later(() => this.#answer(control));
    } else if (kind === Kind.ping) {
      this.#later(() => this.send(message.with(0, Kind.pong)));
    } else if (kind === Kind.report) {
      this.#takeReport(new Reader(body));
    } else {
      this.messages.push(message);
    }
  }

  #later(answer: () => void): void {
    if (!this.mute) queueMicrotask(answer);
  }

  #answer(control: Control["message"]): void {
    if (control.case === "hello") {
      const answer = this.greet?.(control.value);
      const welcome = { version: this.version, playerId: "p1", name: control.value.name, maxPacket: 1000, resumeToken: this.resumeToken };
      if (answer === "relogin") this.control({ case: "relogin", value: {} });
      else if (typeof answer === "string") this.control({ case: "close", value: { code: answer } });
      else if (answer instanceof URL) this.redirect(answer.href);
      else if (!this.mute) this.control({ case: "welcome", value: Object.assign(welcome, answer) });
    } else if (control.case === "join" && this.refusal) {
      this.control({ case: "reply", value: { request: control.value.request, error: { code: this.refusal } } });
    } else if (control.case === "join") {
      this.control({ case: "view", value: arena });
      this.control({ case: "reply", value: { request: control.value.request } });
    }
  }

  #takeReport(r: Reader): void {
    const [, newest] = [r.varint(), r.varint(), r.fixed(4)];
    const inputs: Input[] = [];
    let input: Input = { number: r.unread > 0 ? r.varint() - 1 : 0, seen: 0, payload: new Uint8Array() };
    while (r.unread > 0) {
      const zigzag = r.varint();
      let size = r.varint();
      const gaps = size === 258 ? r.bytes(r.varint()) : undefined;
      if (gaps) size = r.varint();
      const press = size === 259;
      if (press) size = r.varint();
      const seen = input.seen + (zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2);
      inputs.push((input = { number: input.number + 1, seen, ...(gaps && { gaps }), ...(press && { press }), payload: size > 0 ? r.bytes(size - 1) : input.payload }));
      if (input.number > (this.inputs.at(-1)?.number ?? 0)) this.inputs.push(input);
    }
    this.reports.push({ newest, inputs });
  }
}

function withEntries(w: Writer, entries: BodyEntry[]): Uint8Array {
  let previous = 0;
  for (const { id, x, heading = 0, mine, age = 0, hold } of entries) {
    w.varint(((id - previous) >>> 0) * 16 + (hold === undefined ? 7 : 15)).varint(mine ? 2 : 0).varint(age).byte(0b11);
    if (hold !== undefined) w.varint(hold);
    w.bytes(new Uint8Array(Float32Array.of(x, heading).buffer));
    previous = id;
  }
  return w.finish();
}

/** Returns a client that has joined, been sent these bodies at tick 1, and not yet updated. */
export async function joined(entries: BodyEntry[] = [], server = new FakeServer()) {
  const client = await server.connect();
  const joining = client.join("arena");
  await vi.advanceTimersByTimeAsync(0);
  server.changes(1, entries);
  await joining;
  return { server, client, bodies: client.table("bodies", BodySchema) };
}

/** Lets time pass in frames. Each is an update and then a call. */
export async function play(client: Client, milliseconds: number, fps = 100, frame?: () => void): Promise<void> {
  const start = performance.now();
  for (let i = 1; i <= (milliseconds * fps) / 1000; i++) {
    await vi.advanceTimersByTimeAsync(Math.round(start + (i * 1000) / fps - performance.now()));
    client.update();
    frame?.();
  }
}

/** Calls back 50 times a second with ticks 2, 3 and so on. */
export function eachTick(tick: (tick: number) => void): void {
  let next = 2;
  setInterval(() => tick(next++), 20);
}

/** Returns the differences between neighbours. */
export function steps(values: number[]): number[] {
  return values.slice(1).map((value, i) => value - (values[i] ?? NaN));
}
