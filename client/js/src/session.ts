import { malformed, SessionError, tooLarge } from "./errors.js";
import type { Control, Welcome } from "./gen/tactus/wire/v1/wire_pb.js";
import { Inbox } from "./inbox.js";
import { Link, type Receiver } from "./link.js";
import { abortable, defer } from "./promises.js";
import type { Connection } from "./transport/connection.js";
import { View } from "./view.js";
import { encodeControl, Kind, unexpected, version, type ControlInit } from "./wire/message.js";
import { decodePacket, encodePacket, typeOf, type Packet } from "./wire/packet.js";

const handshakeTimeout = 10_000;
/** How long a join waits for a world that has let it in but sends nothing. */
const firstSnapshotWait = 2000;
/** The handshake waits like a request, under a number that no reply can have. */
const handshake = -1;

/** The part of a client that runs as messages arrive, whether or not there are frames. */
export class Session implements Receiver {
  readonly link: Link;
  readonly inbox = new Inbox();
  readonly ended = defer<SessionError>();
  welcome: Welcome | undefined;
  /** The latest. Undefined outside a world. */
  view: View | undefined;
  /** Counts the ticks for which a snapshot arrived. */
  snapshots = 0;

  readonly #waiting = new Map<number, (failure: SessionError | undefined) => void>();
  #lastRequest = 0;
  #sentUnreliable = 0;
  #newestUnreliable = 0;

  constructor(connection: Connection) {
    this.link = new Link(connection, this);
  }

  /** Says hello, and waits for the welcome. If that fails, the connection is closed. */
  async greet(name: string, signal: AbortSignal | undefined): Promise<void> {
    const timer = setTimeout(() => {
      this.link.abort(new SessionError("timeout", "The server did not answer the handshake"));
    }, handshakeTimeout);
    try {
      await this.#ask(handshake, { case: "hello", value: { version, name } }, signal);
    } catch (error) {
      this.link.abort(closedByClient());
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  async join(kind: string, signal: AbortSignal | undefined): Promise<void> {
    signal?.throwIfAborted();
    const request = ++this.#lastRequest;
    try {
      await this.#ask(request, { case: "join", value: { request, kind } }, signal);
    } catch (error) {
      if (signal?.aborted) this.link.send(encodeControl({ case: "leave", value: {} }));
      throw error;
    }
    const filled = this.view?.filled;
    if (!filled) return;
    const timer = setTimeout(filled.resolve, firstSnapshotWait, undefined);
    await abortable(filled.promise, signal).catch(() => undefined); // the seat is taken by now
    clearTimeout(timer);
  }

  request(kind: "leave" | "flush", signal: AbortSignal | undefined): Promise<void> {
    const request = ++this.#lastRequest;
    return this.#ask(request, { case: kind, value: { request } }, signal);
  }

  send(typeName: string, payload: Uint8Array, reliable: boolean): void {
    const limit = this.welcome?.maxPacket ?? 0;
    // Not a SessionError, which would end the session if the caller is a handler.
    if (payload.length > limit) throw new RangeError(tooLarge("Packet", payload.length, limit).reason);
    const packet = { type: typeOf(typeName), seen: this.view?.seen ?? 0, payload };
    if (reliable) this.link.send(encodePacket(packet));
    else this.link.sendUnreliable(encodePacket({ ...packet, sequence: ++this.#sentUnreliable }));
  }

  async #ask(request: number, message: ControlInit, signal: AbortSignal | undefined): Promise<void> {
    if (this.link.cause) throw this.link.cause;
    const reply = defer<SessionError | undefined>();
    this.#waiting.set(request, reply.resolve);
    try {
      this.link.send(encodeControl(message));
      const failure = await abortable(reply.promise, signal);
      if (failure) throw failure;
    } finally {
      this.#waiting.delete(request);
    }
  }

  control(control: Control["message"]): void {
    if (!this.welcome) {
      this.#takeWelcome(control);
    } else if (control.case === "reply") {
      const { request, error } = control.value;
      this.#waiting.get(request)?.(error && new SessionError(error.code, error.reason));
    } else if (control.case === "view") {
      this.view = new View(control.value, this.link);
      this.inbox.add({ joined: this.view });
    } else if (control.case === "left") {
      this.view = undefined;
      this.inbox.add({ left: new SessionError(control.value.code, control.value.reason) });
    }
  }

  message(kind: number, body: Uint8Array): void {
    if (kind === Kind.changes || kind === Kind.snapshot) {
      if (this.view?.apply(kind, body)) this.snapshots++;
    } else if (kind === Kind.packet || kind === Kind.unreliablePacket) {
      this.#takePacket(decodePacket(kind, body));
    } else {
      throw unexpected(kind);
    }
  }

  closing(cause: SessionError): void {
    for (const settle of this.#waiting.values()) settle(cause);
    this.view?.filled.resolve(undefined);
    this.ended.resolve(cause);
  }

  #takeWelcome(control: Control["message"]): void {
    if (control.case !== "welcome") throw malformed("handshake", "the server's first control message must be a welcome");
    if (control.value.version !== version) {
      const reason = `Wrong protocol version: the client speaks ${version} and the server speaks ${control.value.version}`;
      throw new SessionError("wrong_version", reason);
    }
    this.welcome = control.value;
    this.#waiting.get(handshake)?.(undefined);
    this.link.heart.ping();
  }

  #takePacket(packet: Packet): void {
    if (packet.sequence !== undefined) {
      if (packet.sequence <= this.#newestUnreliable || this.inbox.crowded) return;
      this.#newestUnreliable = packet.sequence;
    }
    this.inbox.add({ packet });
  }
}

export function closedByClient(): SessionError {
  return new SessionError("closed", "The client closed the connection");
}
