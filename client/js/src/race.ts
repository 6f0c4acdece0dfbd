import type { Lead } from "./nodes.js";
import type { Connection } from "./transport/connection.js";

/** How many attempts at one node may hang at once. A browser opens only six connections to one host. */
const maxAttempts = 5;

export type Dial = (lead: Lead, signal: AbortSignal) => Promise<Connection>;

/** How the dialling of a lead ended. */
export type Outcome = { lead: Lead; connection: Connection } | { lead: Lead; failure: unknown };

/** Dials several leads at once, so that one that hangs holds up no other. */
export class Race {
  /** Called when there is an outcome to take. */
  onOutcome: (() => void) | undefined;
  readonly #dial: Dial;
  readonly #attempts = new Map<string, AbortController[]>(); // the latest at each node
  readonly #outcomes: Outcome[] = [];

  constructor(dial: Dial) {
    this.#dial = dial;
  }

  start(lead: Lead): void {
    const attempt = new AbortController();
    const attempts = this.#attempts.get(lead.node) ?? [];
    this.#attempts.set(lead.node, attempts);
    if (attempts.push(attempt) > maxAttempts) attempts.shift()?.abort();
    const finish = (outcome: Outcome) => {
      if (attempt.signal.aborted) dismiss(outcome);
      else this.#outcomes.push(outcome);
      this.onOutcome?.();
    };
    const dialled = lead.spare ? Promise.resolve(lead.spare) : this.#dial(lead, attempt.signal);
    dialled.then(
      (connection) => finish({ lead, connection }),
      (failure: unknown) => finish({ lead, failure }),
    );
  }

  /** Reports whether a node has been dialled since the last `abandon`. */
  hasTried(node: string): boolean {
    return this.#attempts.has(node);
  }

  take(): Outcome | undefined {
    return this.#outcomes.shift();
  }

  /** Ends the attempts whose outcome has not been taken. */
  abandon(): void {
    for (const attempt of [...this.#attempts.values()].flat()) attempt.abort();
    this.#attempts.clear();
    this.#outcomes.splice(0).forEach(dismiss);
  }
}

function dismiss(outcome: Outcome): void {
  if ("connection" in outcome) outcome.connection.close();
}
