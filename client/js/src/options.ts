import type { Conditions } from "./transport/conditions.js";
import type { Transport } from "./transport/connection.js";

export interface Cancellable {
  /** Ends the wait, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** A client's settings. The signal bounds only the connecting. */
export interface ConnectOptions extends Cancellable {
  /** A port, a host and port, or a URL. The default is the page's own server, and in Node 127.0.0.1:4433. */
  address?: string;
  /** The player's name for display, of up to 64 characters. */
  name?: string;
  /** The one transport to use. The default is WebTransport, or WebSocket if that is missing or UDP is blocked. */
  transport?: Transport | "auto";
  /**
   * Trusts the one certificate with this hex SHA-256, such as that of a server in development
   * on another machine. A browser can do so for WebTransport only.
   */
  certificateHash?: string;
  /** A bad link to simulate. Assign to `Client.conditions` to change it. */
  conditions?: Conditions;
}
