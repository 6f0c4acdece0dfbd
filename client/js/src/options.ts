import type { Conditions } from "./transport/conditions.js";
import type { Transport } from "./transport/connection.js";

export interface Cancellable {
  /**
   * Ends the wait, which then rejects with the signal's reason. For a request that
   * `isWithdrawn`, the error has that reason as its `cause`, and the same `name`.
   */
  signal?: AbortSignal;
}

export interface RequestOptions extends Cancellable {
  /** How long to wait for the answer, in milliseconds. The default is 15 s. */
  timeout?: number;
}

/** A client's settings. The signal bounds only the connecting. */
export interface ConnectOptions extends Cancellable {
  /**
   * A port, a host and port, or a URL. The default is the page's own server, and in Node 127.0.0.1:4433.
   * Several, in an array or separated by commas, are nodes of one cluster. Each is tried
   * when those before it have failed, or have not answered for a second.
   */
  address?: string | readonly string[];
  /** The player's name for display, of up to 64 characters. */
  name?: string;
  /**
   * For the server's authenticator. A function is asked at `connect`, and again for each new login after a session
   * is lost. If it then fails it is asked again, unless it threw a SessionError such as `bad_token`, which ends the client.
   */
  token?: string | (() => string | undefined | Promise<string | undefined>);
  /** A secret of at least 16 characters that makes a guest the same player each time. The default is a random one. */
  guestKey?: string;
  /** Names this build of the game, in up to 64 bytes, for the server's authenticator. */
  gameVersion?: string;
  /**
   * How long the client tries to get a lost connection back, in milliseconds. The default is a minute; 0 or less
   * does not try. A server that is busy makes it start again, up to four times as long in all.
   */
  reconnectTimeout?: number;
  /**
   * Whether a reloaded page goes on with the session, if it connects with the same address, name, token and guest key.
   * The default is true. It uses sessionStorage, and never stores the token.
   */
  remember?: boolean;
  /** The one transport to use. The default is WebTransport, or WebSocket if that is missing or UDP is blocked. */
  transport?: Transport;
  /**
   * Trusts the one certificate with this hex SHA-256, such as that of a server in development
   * on another machine. A browser can do so for WebTransport only.
   */
  certificateHash?: string;
  /** A bad link to simulate. Assign to `Client.conditions` to change it. */
  conditions?: Conditions;
}
