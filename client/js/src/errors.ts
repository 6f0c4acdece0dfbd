/** Tells a program why a session ended or a request failed. A newer server may send codes that are not listed here. */
export type Code =
  // These end a session.
  | "closed" // the client ended it
  | "lost" // the connection broke or fell silent
  | "shutdown" // the server is shutting down
  | "kicked" // the game removed the player
  | "protocol_error" // the peer sent something malformed
  | "wrong_version" // the two ends speak different protocol versions
  | "timeout" // a deadline passed
  | "over_limit" // the session went past a limit
  | "replaced" // the player logged in elsewhere
  | "bad_resume" // the session to resume is unknown; the server then asks for a login, and does not close
  | "overflow" // the client fell too far behind; it then starts a new session
  | "bad_token" // the login's token is missing or not valid
  | "expired_token" // the login's token was valid once
  | "moved" // the session goes on at another node; the client follows it
  | "bad_ticket" // a redirect's ticket is forged or has expired; the client then tries without it
  // These refuse a request, or end a stay in a world. The session goes on.
  | "refused" // the game said no
  | "unknown_world" // the server has no such world
  | "world_full" // there is no seat, and no room for another world
  | "world_ended" // the world has ended
  | "left" // the client asked to leave
  | "transferred" // the server moved the player to another world
  | "unhandled" // nothing handles this type of request
  | "busy" // the server is overloaded, or a service has too much waiting for it
  | "internal" // the game failed; the server's log has the cause
  // This one is never on the wire.
  | "unreachable" // no connection could be made
  | (string & {});

/** Says why a session ended or a request failed. */
export class SessionError extends Error {
  override readonly name = "SessionError";

  constructor(
    readonly code: Code,
    /** Meant for the player. The error's message begins with it. */
    readonly reason: string,
    options?: { cause: unknown },
  ) {
    super(reason, options);
  }
}

/** `cause` is why the last attempt to connect again failed. */
export function lost(cause?: unknown): SessionError {
  return new SessionError("lost", "Connection lost", cause === undefined ? undefined : { cause });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Returns the reason to close a session whose server sent a bad message. */
export function malformed(what: string, cause: unknown): SessionError {
  return new SessionError("protocol_error", `Malformed ${what}: ${messageOf(cause)}`);
}

/** Runs a decoder, and reports whatever it throws as a malformed `what`. */
export function decoding<T>(what: string, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    throw malformed(what, error);
  }
}

export function tooLarge(what: string, size: number, limit: number): SessionError {
  return new SessionError("over_limit", `${what} too large: ${size} bytes, and the limit is ${limit}`);
}
