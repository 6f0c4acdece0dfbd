import type { MessageInitShape } from "@bufbuild/protobuf";
import { lost, malformed, SessionError } from "./errors.js";
import type { Control, HelloSchema } from "./gen/tactus/wire/v1/wire_pb.js";
import { Link } from "./link.js";
import type { Lead, Referral } from "./nodes.js";
import { abortable, defer } from "./promises.js";
import type { Session } from "./session.js";
import type { Connection } from "./transport/connection.js";
import { encodeControl, Kind, version } from "./wire/message.js";

/** How long the server has for its welcome, besides the time that it asks for. */
const handshakeTimeout = 10_000;
const maxWait = 24 * 3600_000;

/** What a client presents to start a session. */
export interface Login {
  name: string;
  token: string;
  guestKey: string;
  clientId: string;
  gameVersion: string;
  /** The player did not ask for it, so it replaces only a session of the same client. */
  automatic: boolean;
}

/**
 * Starts a new session on a connection or, without a login, resumes the present one.
 * If the server asks for a login in place of the resume, `relogin` gives it, or else the connection is lost.
 * It resolves to nothing at the server's welcome. After a redirect or a failure, the connection is closed.
 */
export async function greet(
  session: Session,
  { node, ticket }: Lead,
  connection: Connection,
  login: Login | undefined,
  relogin: () => Promise<Login | undefined>,
  signal: AbortSignal | undefined,
): Promise<Referral | SessionError | undefined> {
  const outcome = defer<SessionError | undefined>();
  const giveUpAfter = (asked: number) =>
    setTimeout(outcome.resolve, asked + handshakeTimeout, new SessionError("timeout", "The server did not answer the handshake"));
  let timer = giveUpAfter(0);
  let resuming = !login;
  const link = new Link(node, connection, session.traffic, {
    control(control) {
      if (control.case === "wait") {
        clearTimeout(timer);
        timer = giveUpAfter(Math.min(Number(control.value.milliseconds), maxWait));
      } else if (control.case === "relogin" && resuming) {
        resuming = false;
        clearTimeout(timer);
        timer = giveUpAfter(0);
        relogin().then((login) => (login ? sayHello(login) : hangUp()), hangUp);
      } else {
        session.attach(link, welcomeIn(control), resuming);
        outcome.resolve(undefined);
      }
    },
    message(kind) {
      if (kind < Kind.snapshot) throw noWelcome(); // but a datagram may overtake it
    },
    beat: () => undefined,
    closing: outcome.resolve,
  });
  const hangUp = () => link.abort(session.cause ?? lost()); // after any other cause, the server would give up the seat
  const sayHello = (hello: MessageInitShape<typeof HelloSchema>) =>
    link.send(encodeControl({ case: "hello", value: Object.assign({ version, features: ["approach"] }, hello) }));
  try {
    const hello = login ?? { resume: { ...session.resume, received: BigInt(session.channel.state.received) } };
    sayHello({ ...hello, ticket });
    const failure = await abortable(outcome.promise, signal);
    if (failure) hangUp();
    return failure && (link.referral ?? failure);
  } catch (error) {
    hangUp();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

function welcomeIn(control: Control["message"]) {
  if (control.case !== "welcome") throw noWelcome();
  if (control.value.version === version) return control.value;
  const reason = `Wrong protocol version: the client speaks ${version} and the server speaks ${control.value.version}`;
  throw new SessionError("wrong_version", reason);
}

function noWelcome(): SessionError {
  return malformed("handshake", "the server's first control message must be a welcome");
}
