import { create, toBinary } from "@bufbuild/protobuf";
import type { DescMessage, Message, MessageInitShape, MessageShape, Registry } from "@bufbuild/protobuf";
import { SessionError } from "./errors.js";
import { eachFrame } from "./frame-loop.js";
import type { Cancellable, ConnectOptions } from "./options.js";
import { abortable } from "./promises.js";
import { readTable } from "./replica/binding.js";
import { Scene } from "./scene.js";
import { closedByClient, Session } from "./session.js";
import type { Stats } from "./stats.js";
import type { Table } from "./table.js";
import { parseCertificateHash } from "./transport/address.js";
import { checkConditions, degrade, type Conditions } from "./transport/conditions.js";
import type { Connection, Transport } from "./transport/connection.js";
import { parseTransport, type Dialer } from "./transport/dial.js";
import type { World } from "./view.js";

/**
 * One session with a server. The connection runs by itself, but tables change and handlers run inside `update`.
 * The exception is a tab that draws no frames: when 1 MiB of packets is waiting, they are passed on without one.
 */
export class Client {
  readonly #session: Session;
  readonly #scene = new Scene();
  #conditions: Readonly<Required<Conditions>>;

  private constructor(connection: Connection, conditions: Required<Conditions>) {
    this.#conditions = conditions;
    this.#session = new Session(degrade(connection, () => this.#conditions));
    this.#session.inbox.onFull = () => this.#update(performance.now(), false);
  }

  /** @internal */
  static async connect(dial: Dialer, options: ConnectOptions): Promise<Client> {
    const { address, name = "", signal } = options;
    const conditions = checkConditions(options.conditions ?? {});
    const transport = parseTransport(options.transport);
    const certificateHash = options.certificateHash ? parseCertificateHash(options.certificateHash) : undefined;
    const client = new Client(await dial({ address, transport, certificateHash }, signal), conditions);
    await client.#session.greet(name, signal);
    return client;
  }

  /** Who the server takes the player to be. */
  get identity(): { id: string; name: string } {
    const { playerId = "", name = "" } = this.#session.welcome ?? {};
    return { id: playerId, name };
  }

  get transport(): Transport {
    return this.#session.link.connection.transport;
  }

  /** The bad link being simulated. Assign a new object to change it. */
  get conditions(): Readonly<Required<Conditions>> {
    return this.#conditions;
  }

  set conditions(conditions: Conditions) {
    this.#conditions = checkConditions(conditions);
  }

  /** Declares the copy of a table, or of a single or per-player message. It is empty in a world that has no such table. */
  table<Schema extends DescMessage>(name: string, schema: Schema): Table<MessageShape<Schema>> {
    return this.#scene.table(name, schema);
  }

  /** Sets the handler for the server's packets of one type, reliable or not. Types without a handler are ignored. */
  handle<Schema extends DescMessage>(schema: Schema, handler: (packet: MessageShape<Schema>) => void): void {
    this.#scene.handlers.set(schema, handler);
  }

  /** Sets a handler for every packet whose type is in the registry. It runs before the packet's own. */
  handleAll(registry: Registry, handler: (packet: Message) => void): void {
    this.#scene.handlers.setForAll(registry, handler);
  }

  /** Sends the world a packet, reliably and in order. It throws a RangeError if the packet is too large, and does nothing after the end. */
  send<Schema extends DescMessage>(schema: Schema, packet?: MessageInitShape<Schema>): void {
    this.#session.send(schema.typeName, toBinary(schema, create(schema, packet)), true);
  }

  /** Is `send` for a packet that may be lost, and is dropped if overtaken. */
  sendUnreliable<Schema extends DescMessage>(schema: Schema, packet?: MessageInitShape<Schema>): void {
    this.#session.send(schema.typeName, toBinary(schema, create(schema, packet)), false);
  }

  /** Waits until the server has handled the reliable packets sent so far. What it sent back reliably is then ready for `update`. */
  flush({ signal }: Cancellable = {}): Promise<void> {
    return this.#session.request("flush", signal);
  }

  /**
   * Sets the function that reads the player's controls. `update` calls it once for each
   * input that falls due, at the world's input rate. It may return undefined to send none.
   */
  sampleInputs<Schema extends DescMessage>(schema: Schema, sample: () => MessageInitShape<Schema> | null | undefined): void {
    this.#scene.inputs.sampler = { schema, sample };
  }

  /** Sends one input now, for a program that paces its own. The world applies no more of them than its input rate allows. */
  sendInput<Schema extends DescMessage>(schema: Schema, input: MessageInitShape<Schema>): void {
    const { view, inputs } = this.#scene;
    if (this.error) return;
    if (!view) throw new Error("The client is in no world: call join and then update");
    inputs.add(view, schema, input);
    view.reporter.report(performance.now());
  }

  /**
   * Takes a seat in a world of the given kind, which the server starts if need be. When it resolves, the next
   * `update` fills the tables. A refusal is a SessionError. If it is cancelled, the client ends up in no world.
   */
  join(kind: string, { signal }: Cancellable = {}): Promise<void> {
    return this.#session.join(kind, signal);
  }

  /** Gives up the client's seat, if it has one. The session goes on. */
  leave({ signal }: Cancellable = {}): Promise<void> {
    return this.#session.request("leave", signal);
  }

  /** Sets a function for `update` to call when the client enters a world, before any of its entities. */
  onJoin(joined: (world: World) => void): void {
    this.#scene.onJoin = joined;
  }

  /** Sets a function for `update` to call when the client is out of a world again, after the tables have emptied. */
  onLeave(left: (cause: SessionError) => void): void {
    this.#scene.onLeave = left;
  }

  /** The world that the tables show. */
  get world(): World | undefined {
    return this.#scene.view?.world;
  }

  /** Estimates what the world's clock read on the server at the last `update`, in milliseconds. */
  get worldTime(): number {
    const scene = this.#scene;
    return scene.view ? scene.view.clock.arriving(scene.time()) + this.#session.link.heart.rtt / 2 : 0;
  }

  /**
   * Is one frame. It brings the tables up to date, runs the handlers for what has arrived, and sends the inputs
   * that are due. Entities enter and change before packets are handled, and leave after.
   *
   * Once the session has ended it returns the reason, and the tables keep what they last held.
   * It throws only what the game's own functions throw.
   */
  update(): SessionError | undefined {
    return this.#update(performance.now(), true);
  }

  /**
   * Calls `update` and then `frame` at each animation frame, or 60 times a second where there are none.
   * It resolves to the reason when the session ends, and rejects if one of the game's functions throws.
   */
  async run(frame?: () => void, { signal }: Cancellable = {}): Promise<SessionError> {
    const cause = await eachFrame(abortable(this.closed, signal), (time) => {
      if (!this.#update(time, true)) frame?.();
    });
    this.update(); // for what came just before the end, also in a tab that draws no frames
    return cause;
  }

  /** Ends the session after the packets sent so far. It waits 2 s at most, and never rejects. */
  close(): Promise<void> {
    this.#session.link.close(closedByClient());
    return this.#session.link.hungUp;
  }

  /** Resolves to the reason when the session ends. It never rejects. */
  get closed(): Promise<SessionError> {
    return this.#session.ended.promise;
  }

  /** Why the session ended. Undefined while it lasts. */
  get error(): SessionError | undefined {
    return this.#session.link.cause;
  }

  stats(): Stats {
    const { link, view, snapshots } = this.#session;
    return {
      rtt: link.heart.rtt,
      bytesSent: link.bytesSent,
      bytesReceived: link.bytesReceived,
      snapshots,
      inputs: this.#scene.inputs.count,
      pendingInputs: view?.reporter.pending ?? 0,
      tick: view?.copy.tick ?? 0,
      lastSnapshot: view?.clock.arrived ?? 0,
    };
  }

  /**
   * Returns a copy of everything that the client holds of its world now, by table and id, without waiting
   * for `update`. It is for tools and tests, and throws if the registry lacks a table's type.
   */
  state(registry: Registry): Map<string, Map<number, Message>> {
    const tables = this.#session.view?.copy.tables ?? [];
    return new Map(tables.map((table) => [table.name, readTable(table, registry)]));
  }

  #update(time: number, withInputs: boolean): SessionError | undefined {
    const { link, inbox } = this.#session;
    try {
      this.#scene.catchUp(inbox, time);
      if (withInputs && !link.cause) this.#scene.sendInputs();
    } catch (error) {
      if (!(error instanceof SessionError)) throw error;
      link.close(error);
    }
    return link.cause;
  }
}
