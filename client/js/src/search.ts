import { Backoff, busyPatience, jitter } from "./backoff.js";
import { messageOf, SessionError } from "./errors.js";
import type { Fallback } from "./fallback.js";
import { greet, type Login } from "./handshake.js";
import { leadOf, maxListed, type Lead, type Referral } from "./nodes.js";
import { onWake } from "./page.js";
import { abortable, defer } from "./promises.js";
import { Race, type Dial } from "./race.js";
import type { Session } from "./session.js";
import type { Connection } from "./transport/connection.js";
import { unreachable, type Locator } from "./transport/dial.js";

/** How long a redirect's node, or an address given to `connect`, is tried alone. */
const headStart = 1000;
/** Pauses between attempts are jittered, down to half of these. */
const [firstPause, shortPause, longPause] = [100, 1000, 2000];
/** How many redirects in a row are followed without a pause. */
const maxHops = 8;

/** How to get to a server. */
export interface Route {
  given: string[];
  locate: Locator;
  dial: Dial;
  fallback: Fallback;
  login: () => Promise<Login>;
}

/** Reports whether the failure of an attempt is worth another. */
export function passes(failure: unknown): boolean {
  const codes = ["unreachable", "lost", "overflow", "timeout", "busy", "internal", "moved", "bad_ticket"];
  return !(failure instanceof SessionError) || codes.includes(failure.code);
}

/**
 * Tries nodes, and follows their redirects, until one welcomes the client.
 * Many may be dialled at once, but only one connection at a time says hello.
 */
export class Search {
  /** Called whenever the way to a welcome turns out not to be straight. */
  onSetback: (() => void) | undefined;
  /** Called whenever a server turns the client away for now. */
  onBusy: (() => void) | undefined;
  /** The latest failure. */
  failure: unknown;
  /** It outlasts other failures, since it points to a fault in the cluster. */
  badTicket: SessionError | undefined;

  readonly #session: Session;
  readonly #route: Route;
  readonly #race: Race;
  readonly #nodes: Set<string>; // in the order in which to try them
  readonly #failures = new Map<string, unknown>();
  readonly #backoff = new Backoff();
  readonly #isFirst: boolean;
  readonly #deadline: number;
  #persistent: boolean; // goes round the nodes, rather than give each one try
  #resume: boolean;
  #login: Login | undefined;
  #due: number; // when the next attempt is
  #attempts = 0;
  #hops = 0;

  constructor(session: Session, route: Route, nodes: string[], resume: boolean) {
    this.#session = session;
    this.#route = route;
    this.#race = new Race(route.dial);
    this.#nodes = new Set(nodes);
    this.#resume = resume;
    this.#isFirst = !session.link;
    this.#persistent = !this.#isFirst;
    this.#deadline = this.#isFirst ? performance.now() + busyPatience : Infinity; // also for redirects that lead nowhere
    this.#due = this.#isFirst ? 0 : performance.now() + jitter(firstPause);
  }

  /** Resolves once the session is attached to a new link. It begins with the redirect, if one is given, and on its spare. */
  async run(signal: AbortSignal | undefined, referral?: Referral, spare?: Connection): Promise<void> {
    try {
      if (referral) this.#follow({ ...leadOf(this.#route.locate, referral), spare });
      for (;;) {
        signal?.throwIfAborted();
        const outcome = this.#race.take();
        if (!outcome) await (performance.now() < this.#due ? this.#wait(signal) : this.#tryNext(signal));
        else if ("failure" in outcome) this.#fail(outcome.lead.node, outcome.failure);
        else if (await this.#greet(outcome.lead, outcome.connection, signal)) return;
      }
    } finally {
      this.#race.abandon();
    }
  }

  /** Waits for an outcome, or until the next attempt is due. A page that wakes makes it due. */
  async #wait(signal: AbortSignal | undefined): Promise<void> {
    const over = defer();
    const finish = () => over.resolve(undefined);
    const timer = setTimeout(finish, Math.ceil(this.#due - performance.now()));
    const stopListening = onWake(() => {
      if (this.#persistent && this.#hops === 0) this.#due = 0;
      finish();
    });
    this.#race.onOutcome = finish;
    try {
      await abortable(over.promise, signal);
    } finally {
      clearTimeout(timer);
      stopListening();
    }
  }

  async #tryNext(signal: AbortSignal | undefined): Promise<void> {
    this.onSetback?.();
    const candidates = [...this.#nodes].filter((node) => this.#persistent || !this.#failures.has(node));
    if (this.#persistent ? performance.now() >= this.#deadline : candidates.length === 0) throw this.#giveUp();
    this.#hops = 0;
    this.#attempts++;
    const node = candidates.find((node) => this.#persistent || !this.#race.hasTried(node));
    if (node !== undefined && (await this.#prepare(signal))) this.#start({ node });
    this.#pause();
  }

  /** Gets the login, if one is needed, ahead of the connection: a server does not wait long for a hello. */
  async #prepare(signal: AbortSignal | undefined): Promise<boolean> {
    try {
      if (!this.#resume) this.#login ??= await abortable(this.#route.login(), signal);
    } catch (error) {
      if (!passes(error)) throw error;
      this.failure = error;
    }
    return !signal?.aborted && (this.#resume || this.#login !== undefined);
  }

  #start(lead: Lead): void {
    // It goes to the back, and redirects cannot make the list grow without end.
    if (this.#nodes.delete(lead.node) || this.#nodes.size < 4 * maxListed) this.#nodes.add(lead.node);
    this.#race.start(lead);
  }

  #pause(): void {
    const longest = this.#nodes.size > 1 || this.#attempts <= 1 ? shortPause : longPause;
    this.#due = performance.now() + (this.#persistent ? jitter(longest) : headStart);
  }

  /** Goes where a node has sent the client, at once. */
  #follow(lead: Lead): void {
    this.#persistent = true; // a cluster is there, and may take seconds to notice a dead node
    if (++this.#hops > maxHops) {
      this.#pause();
      this.#fail(lead.node, unreachable(lead.node, "too many redirects in a row"));
    } else {
      this.#start(lead);
      this.#due = performance.now() + headStart;
    }
  }

  /** Says hello, and reports whether the client was welcomed. It throws a refusal that is final. */
  async #greet(lead: Lead, connection: Connection, signal: AbortSignal | undefined): Promise<boolean> {
    let relogin: Promise<Login | undefined> | undefined;
    const login = this.#resume ? undefined : this.#login;
    const answer = await greet(this.#session, lead, connection, login, () => (relogin = this.#giveUpSession(signal)), signal);
    if (!answer) return true;
    if (relogin && !(await relogin)) {
      this.#pause();
    } else if (!(answer instanceof SessionError)) {
      this.#follow(leadOf(this.#route.locate, answer));
    } else if (lead.spare) {
      this.#follow({ ...lead, spare: undefined });
    } else if (answer.code === "bad_ticket" && lead.ticket) {
      this.badTicket = answer;
      this.#follow({ node: lead.node, transport: connection.transport });
    } else if (this.#resume && this.#isFirst && ["overflow", "replaced"].includes(answer.code)) {
      if (await this.#giveUpSession(signal)) this.#start({ node: lead.node });
      this.#pause();
    } else if (answer.code === "lost" && this.#route.fallback.unanswered(connection)) {
      this.onSetback?.();
      this.#race.abandon();
      this.#start({ node: lead.node });
      this.#pause();
    } else if (passes(answer) || (answer.code === "shutdown" && this.#nodes.size > 1)) {
      this.#race.abandon(); // the hello may have been taken, and a server refuses connections older than a session's latest
      this.#persistent ||= answer.code === "busy";
      this.#login = undefined;
      // A player who is coming back does not hang back.
      if (answer.code === "busy" && this.#isFirst) this.#due = Math.min(performance.now() + this.#backoff.next(), this.#deadline);
      else this.#pause();
      this.#fail(lead.node, answer);
      if (answer.code === "busy") this.onBusy?.();
    } else {
      throw answer;
    }
    return false;
  }

  /** Turns to logging in, after a refused resume. It returns the login, if that can be had now. */
  async #giveUpSession(signal: AbortSignal | undefined): Promise<Login | undefined> {
    this.onSetback?.();
    this.#race.abandon();
    this.#route.fallback.acquit();
    this.#resume = false;
    return (await this.#prepare(signal)) ? this.#login : undefined;
  }

  #fail(node: string, failure: unknown): void {
    this.onSetback?.();
    this.#route.fallback.acquit();
    this.failure = failure;
    if (this.#nodes.has(node)) this.#failures.set(node, failure);
    if (!this.#persistent) this.#due = 0;
  }

  /** Says what went wrong at each node. A server's refusal gives the code. */
  #giveUp(): unknown {
    const failures = [...this.#nodes].map((node) => this.#failures.get(node) ?? unreachable(node, "no welcome came in time"));
    if (this.badTicket || failures.length === 1) return this.badTicket ?? failures[0];
    const refusal = failures.find((failure): failure is SessionError => failure instanceof SessionError && failure.code !== "unreachable");
    return new SessionError(refusal?.code ?? "unreachable", failures.map(messageOf).join("\n"));
  }
}
