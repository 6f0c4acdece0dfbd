import { SessionError } from "./errors.js";
import type { Reply } from "./gen/tactus/wire/v1/wire_pb.js";
import { abortable, defer } from "./promises.js";

/** Numbers requests, and matches the replies to them. */
export class Requests {
  /** The latest number. A reloaded page goes on from it, since replies to the old page may still come. */
  last = 0;
  readonly #waiting = new Map<number, (outcome: Reply | SessionError) => void>();

  /** Calls `send` with a new number, and waits for the reply. */
  async ask(send: (request: number) => void, signal: AbortSignal | undefined, timeout = Infinity): Promise<Reply> {
    signal?.throwIfAborted();
    const request = (this.last = (this.last % 0xffffffff) + 1);
    const { promise, resolve } = defer<Reply | SessionError>();
    const late = () => resolve(new SessionError("timeout", "The server did not answer in time"));
    const timer = timeout < 2 ** 31 ? setTimeout(late, timeout) : undefined; // a longer timer would fire at once
    this.#waiting.set(request, resolve);
    try {
      send(request);
      const outcome = await abortable(promise, signal);
      if (outcome instanceof SessionError) throw outcome;
      if (outcome.error) throw new SessionError(outcome.error.code, outcome.error.reason);
      return outcome;
    } finally {
      clearTimeout(timer);
      this.#waiting.delete(request);
    }
  }

  /** Ends a request, unless nobody waits for it any more. */
  take(reply: Reply): void {
    this.#waiting.get(reply.request)?.(reply);
  }

  failAll(cause: SessionError): void {
    for (const settle of this.#waiting.values()) settle(cause);
  }
}
