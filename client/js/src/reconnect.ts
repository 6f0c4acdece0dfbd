import { lost, SessionError } from "./errors.js";
import { greet, type Login } from "./handshake.js";
import { onWake } from "./page.js";
import { abortable, defer } from "./promises.js";
import type { Session } from "./session.js";
import type { Connection } from "./transport/connection.js";

/** The pause before each attempt is jittered, and grows from the first to the longest. */
const firstPause = 100;
const longestPause = 2000;
/** How many attempts may hang at once. A browser opens only six connections to one host. */
const maxAttempts = 5;

/** How to get back to a server. */
export interface Route {
  dial: (signal: AbortSignal | undefined) => Promise<Connection>;
  login: () => Promise<Login>;
}

/** Replaces each link that is lost, for up to `timeout` milliseconds, until the client ends for good. */
export function stayConnected(session: Session, route: Route, timeout: number): void {
  session.onUnlink = (cause) => {
    if (timeout > 0 && (cause.code === "lost" || cause.code === "overflow")) {
      session.inbox.add({ dropped: cause });
      void new Reconnection(session, route).run(cause.code === "lost", timeout);
    } else {
      session.end(cause);
    }
  };
}

/** Reports whether the failure of an attempt is worth another. */
export function passes(failure: unknown): boolean {
  return !(failure instanceof SessionError) || ["unreachable", "lost", "overflow", "timeout", "busy", "internal"].includes(failure.code);
}

/** The attempts after one loss. */
class Reconnection {
  readonly #session: Session;
  readonly #route: Route;
  #pause = firstPause;
  #failure: unknown; // the latest

  constructor(session: Session, route: Route) {
    this.#session = session;
    this.#route = route;
  }

  async run(resume: boolean, timeout: number): Promise<void> {
    const session = this.#session;
    const stopCountdown = countDown(timeout, () => session.end(lost(this.#failure)));
    while (!session.cause) {
      try {
        await this.#wait();
        const login = resume ? undefined : await abortable(this.#route.login(), session.alive);
        await greet(session, await this.#redial(), login, session.alive);
        break;
      } catch (error) {
        this.#failure = error;
        if (!(error instanceof SessionError) || passes(error)) continue;
        if (error.code !== "bad_resume" || !resume) session.end(error);
        resume = false;
        this.#pause = firstPause;
      }
    }
    stopCountdown();
  }

  /** Starts one attempt after another, without waiting for those that hang. */
  async #redial(): Promise<Connection> {
    const attempts: AbortController[] = [];
    const connected = defer<Connection>();
    let winner: Connection | undefined;
    try {
      while (!winner) {
        const attempt = new AbortController();
        if (attempts.push(attempt) > maxAttempts) attempts.shift()?.abort();
        this.#route.dial(attempt.signal).then(
          (connection) => (winner || attempt.signal.aborted ? connection.close() : connected.resolve((winner = connection))),
          (error: unknown) => attempt.signal.aborted || (this.#failure = error),
        );
        await this.#wait(connected.promise);
      }
      return winner;
    } catch (error) {
      winner?.close();
      throw error;
    } finally {
      for (const attempt of attempts) attempt.abort();
    }
  }

  /** Waits out the next pause, unless the page wakes or `until` resolves first. */
  async #wait(until?: Promise<unknown>): Promise<void> {
    const over = defer();
    const finish = () => over.resolve(undefined);
    const timer = setTimeout(finish, (this.#pause * (1 + Math.random())) / 2);
    const stopListening = onWake(finish);
    this.#pause = Math.min(Math.max(2 * this.#pause, longestPause / 2), longestPause);
    try {
      await abortable(Promise.race(until ? [over.promise, until] : [over.promise]), this.#session.alive);
    } finally {
      clearTimeout(timer);
      stopListening();
    }
  }
}

/** Is a timer that runs a second at a time, so that a page that was frozen still gets its attempts. It returns what stops it. */
function countDown(time: number, expired: () => void): () => void {
  let timer: ReturnType<typeof setTimeout>;
  function step(left: number): void {
    timer = left > 1000 ? setTimeout(step, 1000, left - 1000) : setTimeout(expired, left);
  }
  step(time);
  return () => clearTimeout(timer);
}
