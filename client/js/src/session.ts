import { Channel } from "./channel.js";
import { SessionError, tooLarge } from "./errors.js";
import type { Control, Reply, Welcome } from "./gen/tactus/wire/v1/wire_pb.js";
import { Inbox, type Event, type Fence } from "./inbox.js";
import { Joins } from "./joins.js";
import type { Link, Receiver } from "./link.js";
import { abortable, defer } from "./promises.js";
import { Requests, type Patience } from "./requests.js";
import { View } from "./view.js";
import { encodeControl, Kind, unexpected, type ControlInit } from "./wire/message.js";
import { decodePacket, encodePacket, momentsPerTick, type Packet } from "./wire/packet.js";

/** How long anything waits for a view that has stopped filling, as when the world's update keeps failing. */
const maxStandstill = 2000;
const backlog = "Too much is waiting to be sent";

/** What resumes a session. */
export interface Resume {
  playerId: string;
  token: string;
}

/**
 * The part of a client that runs as messages arrive, whether or not there are frames.
 * It lasts across links, and across the new sessions that take the place of a lost one.
 */
export class Session implements Receiver {
  readonly inbox = new Inbox();
  readonly requests = new Requests();
  readonly joins = new Joins(() => this.#sendNumbered(encodeControl({ case: "leave", value: {} })));
  readonly traffic = { bytesSent: 0, bytesReceived: 0 };
  readonly ended = defer<SessionError>();
  channel = new Channel();
  resume: Resume | undefined;
  /** The latest that was welcomed. */
  link: Link | undefined;
  /** Whether the link has ended with a redirect, and following it has not failed. */
  moving = false;
  welcome: Welcome | undefined;
  /** The latest. Undefined outside a world. */
  view: View | undefined;
  /** Counts the ticks for which a snapshot arrived. */
  snapshots = 0;
  /** Why the client has ended for good. */
  cause: SessionError | undefined;
  /** Called when a welcomed link ends. */
  onUnlink: ((link: Link, cause: SessionError) => void) | undefined;
  /** Called when the server says where it is likely to send the client next. */
  onApproach: ((link: Link, address: string) => void) | undefined;
  /** Called after a change to what a resume needs. */
  onChange: (() => void) | undefined;

  readonly #alive = new AbortController();
  readonly #waiters = new Set<() => void>(); // called at each change to the view
  #sentUnreliable = 0;
  #newestUnreliable = 0;

  /** Is aborted when the client ends for good. */
  get alive(): AbortSignal {
    return this.#alive.signal;
  }

  /** Goes on over a link that the server has just welcomed. */
  attach(link: Link, welcome: Welcome, resumed: boolean): void {
    const channel = resumed ? this.channel : new Channel();
    channel.attach(link, welcome);
    if (this.link && !this.moving) this.inbox.add({ resumed });
    this.moving = false;
    if (!resumed || !this.link) this.joins.wanted = welcome.seated;
    if (!resumed) {
      const cause = new SessionError("lost", "The session was lost, and a new one has begun");
      this.requests.giveUpAll(cause);
      if (!welcome.seated) this.#takeLeft(cause);
    }
    this.link = link;
    this.channel = channel;
    this.welcome = welcome;
    this.resume = { playerId: welcome.playerId, token: welcome.resumeToken };
    this.#sentUnreliable = this.#newestUnreliable = 0;
    link.receiver = this;
    link.heart.ping();
    this.onChange?.();
  }

  /** Ends the client for good. The first cause stands. */
  end(cause: SessionError): void {
    if (this.cause) return;
    this.cause = cause;
    this.moving = false;
    this.channel.flush();
    this.link?.close(cause);
    this.requests.failAll(cause);
    this.#wakeWaiters();
    this.#alive.abort(cause);
    this.ended.resolve(cause);
  }

  /** Waits, within reason, until the view of the world in which the player has a seat is whole. */
  awaitView(signal: AbortSignal | undefined): Promise<void> {
    const began = performance.now();
    return this.#await(signal, () => (this.view?.copy.whole ? 0 : Math.max(began, this.view?.changed ?? began) + maxStandstill - performance.now()));
  }

  /** Waits until `update` can pass on all that has arrived. */
  awaitPackets(signal: AbortSignal | undefined): Promise<void> {
    const fence = this.inbox.lastFence;
    return this.#await(signal, () => this.holds(fence));
  }

  /** Returns for how much longer a fence may hold. */
  holds(fence: Fence | undefined): number {
    if (!fence) return 0;
    const { view, tick, arrived } = fence;
    if (view !== this.view || view.copy.whole >= tick || view.link.cause || this.inbox.full) return 0;
    return Math.max(0, Math.max(arrived, view.changed) + maxStandstill - performance.now());
  }

  /** Returns the next event, unless it is held. */
  takeEvent(): Event | undefined {
    if (this.holds(this.inbox.nextFence) > 0) return undefined;
    const event = this.inbox.take();
    if (!event && this.view) this.view.copy.packetsWait = false;
    return event;
  }

  /** Sends a control message that takes a request's number, and waits for the reply. */
  ask(compose: (request: number) => ControlInit, patience: Patience): Promise<Reply> {
    const send = (request: number) => {
      if (this.cause) throw this.cause;
      const [channel, message] = [this.channel, encodeControl(compose(request))];
      if (!this.#sendNumbered(message)) throw new SessionError("over_limit", backlog);
      return () => {
        const withdrawn = channel.withdraw(message);
        this.onChange?.();
        return withdrawn;
      };
    };
    return this.requests.ask(send, patience);
  }

  /** Its errors, like those of `checkSize`, are not SessionErrors, which would end the client if the caller is a handler. */
  send(type: number, payload: Uint8Array, reliable: boolean): void {
    const packet = { type, seen: this.view?.seen ?? 0, gaps: this.view?.gaps, payload: this.checkSize(payload) };
    if (!reliable) this.link?.sendUnreliable(encodePacket({ ...packet, sequence: ++this.#sentUnreliable }));
    else if (!this.cause && !this.#sendNumbered(encodePacket(packet))) throw new RangeError(backlog);
  }

  /** The answer is lost if the channel is full, and the server does not wait long for it. */
  answerApproach(): void {
    this.#sendNumbered(encodeControl({ case: "approached", value: {} }));
  }

  checkSize(payload: Uint8Array): Uint8Array {
    const limit = this.welcome?.maxPacket ?? 0;
    if (payload.length > limit) throw new RangeError(tooLarge("Packet", payload.length, limit).reason);
    return payload;
  }

  control(control: Control["message"]): void {
    if (control.case === "receipt") {
      this.channel.confirm(Number(control.value.received));
      return;
    }
    if (control.case === "reply") {
      this.#takeReply(control.value);
    } else if (control.case === "view" && this.link) {
      this.view = new View(control.value, this.link);
      this.inbox.add({ joined: this.view });
      this.#wakeWaiters();
    } else if (control.case === "pace") {
      this.view?.clock.pace(control.value.stride);
    } else if (control.case === "nodes" && this.welcome) {
      this.welcome.nodes = control.value.addresses;
    } else if (control.case === "approach" && this.link) {
      this.onApproach?.(this.link, control.value.address);
    } else if (control.case === "left") {
      this.#takeLeft(new SessionError(control.value.code, control.value.reason));
    }
    this.#count(control.case === "reply" ? control.value.payload.length : 0);
  }

  message(kind: number, body: Uint8Array): void {
    if (kind === Kind.changes || kind === Kind.snapshot) {
      this.#takeSnapshot(kind, body);
    } else if (kind === Kind.packet) {
      this.#takePacket(decodePacket(kind, body));
      this.#count(body.length);
    } else if (kind === Kind.unreliablePacket) {
      this.#takeUnreliable(decodePacket(kind, body));
    } else {
      throw unexpected(kind);
    }
  }

  beat(): void {
    this.channel.report();
  }

  closing(cause: SessionError): void {
    if (this.link && !this.cause) this.onUnlink?.(this.link, cause);
  }

  /** Reports whether there was room. */
  #sendNumbered(message: Uint8Array): boolean {
    const queued = this.channel.send(message);
    this.onChange?.();
    return queued;
  }

  #count(size: number): void {
    this.channel.receive(size);
    this.onChange?.();
  }

  #takeReply(reply: Reply): void {
    if (reply.request !== 0) this.requests.take(reply);
    else if (reply.error) this.inbox.add({ refused: new SessionError(reply.error.code, reply.error.reason) });
  }

  #takeLeft(cause: SessionError): void {
    if (this.view) this.inbox.add({ left: cause });
    this.view = undefined;
    this.joins.wanted = false;
    this.#wakeWaiters();
  }

  #takePacket(packet: Packet): void {
    const view = this.view?.link === this.link ? this.view : undefined;
    if (view) view.copy.packetsWait = true;
    const tick = Math.floor(packet.seen / momentsPerTick);
    this.inbox.add({ packet, fence: view && tick > 0 ? { view, tick, arrived: performance.now() } : undefined });
  }

  /** Waits for as long as a function says, and asks it again at each change to the view. It never rejects. */
  async #await(signal: AbortSignal | undefined, longer: () => number): Promise<void> {
    while (!this.cause && !signal?.aborted && longer() > 0) {
      const woken = defer();
      const wake = () => woken.resolve(undefined);
      const timer = setTimeout(wake, Math.ceil(longer()));
      this.#waiters.add(wake);
      await abortable(woken.promise, signal).catch(() => undefined);
      this.#waiters.delete(wake);
      clearTimeout(timer);
    }
  }

  #wakeWaiters(): void {
    for (const wake of this.#waiters) wake();
  }

  #takeSnapshot(kind: number, body: Uint8Array): void {
    const { view } = this;
    if (!view || view.link !== this.link) return;
    if (view.apply(kind, body)) this.snapshots++;
    if (kind === Kind.changes) this.#wakeWaiters();
  }

  #takeUnreliable(packet: Packet): void {
    const { sequence = 0 } = packet;
    if (sequence <= this.#newestUnreliable || this.inbox.crowded) return;
    this.#newestUnreliable = sequence;
    this.inbox.add({ packet });
  }
}
