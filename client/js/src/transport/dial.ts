import { SessionError } from "../errors.js";
import { abortable } from "../promises.js";
import type { Connection, Transport } from "./connection.js";

const dialTimeout = 15_000;

/** Where and how to connect. */
export interface Target {
  /** As a Locator returns it. */
  node: string;
  transport: Transport | undefined;
  certificateHash: Uint8Array<ArrayBuffer> | undefined;
}

/** Turns an address, or none for the default, into a URL that is the same however it was typed. It throws a TypeError for one that is invalid. */
export type Locator = (address: string | undefined) => string;

/** A browser's way to connect, or Node's. */
export interface Platform {
  locate: Locator;
  /** The signal bounds only the connecting. */
  dial: (target: Target, signal: AbortSignal | undefined) => Promise<Connection>;
}

export function parseTransport(name: string | null | undefined): Transport | undefined {
  const transport = name?.trim().toLowerCase();
  if (transport === "webtransport" || transport === "websocket") return transport;
  if (!transport || transport === "auto") return undefined;
  throw new TypeError(`Unknown transport "${name}": use webtransport, websocket or auto`);
}

export function unreachable(server: string, detail: string): SessionError {
  return new SessionError("unreachable", `Cannot connect to ${server}: ${detail}`);
}

/**
 * Gives an attempt 15 s. The signal that it gets is aborted once the outcome is known, to end whatever else it started.
 * `advice` says what to check if nothing answers.
 */
export async function withDeadline(
  server: string,
  advice: string,
  signal: AbortSignal | undefined,
  attempt: (signal: AbortSignal) => Promise<Connection>,
): Promise<Connection> {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const cancel = () => controller.abort(signal?.reason);
  const timer = setTimeout(() => {
    controller.abort(unreachable(server, `no answer in ${dialTimeout / 1000} s (${advice})`));
  }, dialTimeout);
  signal?.addEventListener("abort", cancel);
  try {
    return await abortable(attempt(controller.signal), controller.signal);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
    controller.abort();
  }
}
