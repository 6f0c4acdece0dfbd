import { messageOf, SessionError } from "./errors.js";
import type { Reply } from "./gen/tactus/wire/v1/wire_pb.js";

/** How long to wait for a reply. */
export interface Patience {
  signal?: AbortSignal | undefined;
  timeout?: number;
  /** Called as the signal is aborted, before anything else can be sent, if the request has left. */
  onStray?: () => void;
}

/** Sends a request with a number. What it returns takes that back, and reports whether it had not left. */
type Send = (request: number) => () => boolean;

interface Waiting {
  answer(reply: Reply): void;
  end(cause: SessionError): void;
  giveUp(cause: SessionError): void;
}

const withdrawn = new WeakSet<object>();

/**
 * Reports whether an error is that of a request, join, leave, list or flush that had not left the client when
 * it timed out or was cancelled, or its session or the client ended, as during an outage. It is never sent, and had no effect.
 */
export function isWithdrawn(error: unknown): boolean {
  return error instanceof Error && withdrawn.has(error);
}

/** Numbers requests, and matches the replies to them. */
export class Requests {
  /** The latest number. A reloaded page goes on from it, since replies to the old page may still come. */
  last = 0;
  readonly #waiting = new Map<number, Waiting>();

  /** Calls `send` with a new number, and waits for the reply. */
  ask(send: Send, { signal, timeout = Infinity, onStray }: Patience): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (signal?.aborted) throw unanswered(signal.reason, true);
      const request = (this.last = (this.last % 0xffffffff) + 1);
      const withdraw = send(request);
      const finish = () => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", cancel);
        this.#waiting.delete(request);
      };
      function fail(error: Error): void {
        finish();
        reject(error);
      }
      function answer(reply: Reply): void {
        finish();
        if (reply.error) reject(new SessionError(reply.error.code, reply.error.reason));
        else resolve(reply);
      }
      const giveUp = (cause: SessionError) => fail(unanswered(cause, withdraw()));
      /** Programs compare such a cause, so it is added to only if there is news. It reports whether the request had left. */
      function end(cause: unknown): boolean {
        const isUnsent = withdraw();
        fail(isUnsent ? unanswered(cause, true) : (cause as Error));
        return !isUnsent;
      }
      function cancel(): void {
        const hadLeft = end(signal?.reason);
        if (hadLeft) onStray?.();
      }
      const late = () => giveUp(new SessionError("timeout", "The server did not answer in time"));
      const timer = timeout < 2 ** 31 ? setTimeout(late, timeout) : undefined; // a longer timer would fire at once
      signal?.addEventListener("abort", cancel);
      this.#waiting.set(request, { answer, end, giveUp });
    });
  }

  /** Ends a request, unless nobody waits for it any more. */
  take(reply: Reply): void {
    this.#waiting.get(reply.request)?.answer(reply);
  }

  /** Ends the requests of a session that is lost. */
  giveUpAll(cause: SessionError): void {
    for (const waiting of this.#waiting.values()) waiting.giveUp(cause);
  }

  /** Ends the requests of a client that has ended. */
  failAll(cause: SessionError): void {
    for (const waiting of this.#waiting.values()) waiting.end(cause);
  }
}

/** Adds to the reason for giving up on a request whether it may have had its effect. The error keeps that reason's name and code. */
function unanswered(cause: unknown, isUnsent: boolean): Error {
  const message = `${messageOf(cause)} (the request ${isUnsent ? "was not sent, and had no effect" : "was sent, and may have had its effect"})`;
  const error =
    cause instanceof SessionError
      ? Object.assign(new SessionError(cause.code, cause.reason, { cause }), { message })
      : Object.assign(new Error(message, { cause }), { name: cause instanceof Error ? cause.name : "AbortError" });
  if (isUnsent) withdrawn.add(error);
  return error;
}
