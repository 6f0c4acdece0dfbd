import { maxUnconfirmed } from "./channel.js";
import { lost, malformed, SessionError } from "./errors.js";
import type { Control } from "./gen/tactus/wire/v1/wire_pb.js";
import { Heart } from "./heart.js";
import type { Referral } from "./nodes.js";
import { Outbox } from "./outbox.js";
import { defer } from "./promises.js";
import { maxUnreliableBacklog, type Connection } from "./transport/connection.js";
import { encodeFrame, FrameSplitter } from "./wire/frames.js";
import { decodeControl, encodeControl, Kind, maxDatagram, unexpected } from "./wire/message.js";

/** How many bytes may wait for the stream before the connection is given up. */
const maxQueued = 2 * maxUnconfirmed;
/** How long a closing link waits for the server to hang up, which is the only proof that it has read everything. */
const lingerTime = 2000;

/** Takes the server's messages, and may keep their bytes. An exception closes the link. */
export interface Receiver {
  control(message: Control["message"]): void;
  message(kind: number, body: Uint8Array): void;
  /** Is called once a second. */
  beat(): void;
  /** The link has a cause to end, and passes on nothing more. */
  closing(cause: SessionError): void;
}

/** Bytes above the transport, counted across links. */
interface Traffic {
  bytesSent: number;
  bytesReceived: number;
}

/** Turns a connection into messages. */
export class Link {
  /** Why the link ended. Undefined while it is open. */
  cause: SessionError | undefined;
  /** The redirect that ended it, if one did. */
  referral: Referral | undefined;
  readonly heart: Heart;
  readonly opened = performance.now();

  readonly #outbox = new Outbox({
    datagram: (message) => {
      this.#traffic.bytesSent += message.length;
      return this.connection.sendDatagram(message);
    },
    stream: (messages) => {
      if (this.connection.backlog() > 0) return false;
      for (const message of messages) this.send(message);
      return true;
    },
  });
  readonly #traffic: Traffic;
  readonly #frames = new FrameSplitter();
  readonly #hungUp = defer();
  #linger: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly node: string,
    readonly connection: Connection,
    traffic: Traffic,
    public receiver: Receiver,
  ) {
    this.#traffic = traffic;
    this.heart = new Heart({
      send: (message) => this.sendUnreliable(message),
      beat: () => this.receiver.beat(),
      fellSilent: () => this.abort(new SessionError("lost", "Connection lost: the other end fell silent")),
    });
    connection.listen({
      stream: (chunk) => this.#receive(chunk, false),
      datagram: (message) => this.#receive(message, true),
      end: () => this.abort(lost()),
    });
  }

  /** Resolves once the connection is closed and no timer is left. */
  get hungUp(): Promise<void> {
    return this.#hungUp.promise;
  }

  /** Queues a message for the stream. If the server is too far behind to take it, the link closes. */
  send(message: Uint8Array): void {
    if (this.connection.backlog() + message.length > maxQueued) {
      this.abort(new SessionError("overflow", `Connection too slow: more than ${maxQueued} bytes were waiting to be sent`));
    }
    if (!this.cause) this.#write(message);
  }

  /** Sends an unreliable message, or drops it if the link is behind. */
  sendUnreliable(message: Uint8Array<ArrayBuffer>): void {
    if (this.cause) return;
    if (this.connection.hasDatagrams && message.length <= maxDatagram) this.#outbox.send(message);
    else if (this.connection.backlog() <= maxUnreliableBacklog) this.send(message);
  }

  /** Sends the parts of a report. Call `withdrawReport` first. Without datagrams nothing is repeated, so nothing is dropped. */
  sendReport(parts: Uint8Array<ArrayBuffer>[], hasNewInputs: boolean): void {
    if (this.cause) return;
    if (this.connection.hasDatagrams) this.#outbox.sendReport(parts, hasNewInputs);
    else for (const part of parts) this.send(part);
  }

  /** Takes back the last report if it is still waiting, and reports whether it was. */
  withdrawReport(): boolean {
    return this.#outbox.withdrawReport();
  }

  /** Sends the cause after what is queued, and ends the link. The first cause stands. */
  close(cause: SessionError): void {
    if (this.cause) return;
    this.cause = cause;
    this.heart.stop();
    this.#outbox.clear();
    this.#linger = setTimeout(() => this.abort(cause), lingerTime);
    this.#write(encodeControl({ case: "close", value: { code: cause.code, reason: cause.reason } }));
    this.receiver.closing(cause);
  }

  /** Ends the link without waiting for the server, which has left or is not listening. */
  abort(cause: SessionError): void {
    this.close(cause);
    clearTimeout(this.#linger);
    this.connection.close();
    this.#hungUp.resolve(undefined);
  }

  #write(message: Uint8Array): void {
    const frame = encodeFrame(message);
    this.#traffic.bytesSent += frame.length;
    this.connection.write(frame);
  }

  #receive(bytes: Uint8Array, isDatagram: boolean): void {
    this.#traffic.bytesReceived += bytes.length;
    this.heart.heard();
    if (this.cause) return;
    try {
      for (const message of isDatagram ? [bytes] : this.#frames.split(bytes)) this.#deliver(message, isDatagram);
    } catch (error) {
      this.close(error instanceof SessionError ? error : malformed("message", error));
    }
  }

  #deliver(message: Uint8Array, isDatagram: boolean): void {
    const [kind, body] = [message[0], message.subarray(1)];
    if (this.cause) return;
    if (kind === undefined) throw malformed("datagram", "it is empty");
    if (isDatagram && kind < Kind.snapshot) throw unexpected(kind);

    if (kind === Kind.ping) this.heart.takePing(body);
    else if (kind === Kind.pong) this.heart.takePong(body);
    else if (kind === Kind.control) this.#control(decodeControl(body));
    else this.receiver.message(kind, body);
  }

  #control(control: Control["message"]): void {
    if (control.case === "close") {
      this.abort(new SessionError(control.value.code, control.value.reason));
    } else if (control.case === "redirect") {
      this.referral = { redirect: control.value, from: { node: this.node, transport: this.connection.transport } };
      this.abort(lost()); // any other code would end the session
    } else {
      this.receiver.control(control);
    }
  }
}
