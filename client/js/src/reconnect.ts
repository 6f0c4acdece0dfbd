import { lost, SessionError } from "./errors.js";
import type { Link } from "./link.js";
import { listedNodes, refer } from "./nodes.js";
import { Search, type Route } from "./search.js";
import type { Session } from "./session.js";
import { Spare } from "./spare.js";

/** For how many timeouts after a drop a busy server makes the timeout start again. */
const maxRenewals = 3;

/** Follows redirects, and replaces each link that is lost for up to `timeout` milliseconds, until the client ends for good. */
export function stayConnected(session: Session, route: Route, timeout: number): void {
  let spare: Spare | undefined;
  session.alive.addEventListener("abort", () => spare?.discard());
  session.onApproach = ({ node, connection }, address) => {
    spare?.discard();
    try {
      const lead = { node: refer(route.locate, node, address), transport: connection.transport };
      spare = new Spare(address, lead, route.dial, () => session.answerApproach());
    } catch {
      session.answerApproach(); // the redirect will say what is wrong with the address, if it comes
    }
  };
  session.onUnlink = (link, cause) => {
    if (cause.code === "lost" || cause.code === "overflow") void reconnect(link, cause);
    else if (cause.code === "moved") void reconnect(link, lost()); // it did not say where
    else session.end(cause);
  };

  async function reconnect({ node, referral, connection, opened }: Link, cause: SessionError): Promise<void> {
    if (cause.code === "lost" && !referral) route.fallback.lost(connection, opened);
    const nodes = [node, ...listedNodes(route.locate, node, session.welcome?.nodes ?? []), ...route.given];
    const search = new Search(session, route, nodes, cause.code === "lost");
    let stopCountdown: (() => void) | undefined;
    let dropped = -Infinity;

    function startCountdown(): void {
      stopCountdown?.();
      stopCountdown = countDown(timeout, () => session.end(search.badTicket ?? lost(search.failure)));
    }

    function drop(): void {
      search.onSetback = undefined;
      session.moving = false;
      if (timeout > 0) {
        session.inbox.add({ dropped: cause });
        dropped = performance.now();
        startCountdown();
      } else {
        session.end(cause);
      }
    }

    session.moving = true;
    search.onSetback = drop;
    search.onBusy = () => {
      if (performance.now() - dropped < maxRenewals * timeout) startCountdown();
    };
    if (!referral) drop();
    try {
      await search.run(session.alive, referral, spare?.take(referral?.redirect.address));
    } catch (error) {
      session.end(error instanceof SessionError ? error : lost(error));
    }
    stopCountdown?.();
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
