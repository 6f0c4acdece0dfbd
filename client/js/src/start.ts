import { base64Encode } from "@bufbuild/protobuf/wire";
import type { Login } from "./handshake.js";
import { Memory } from "./memory.js";
import type { ConnectOptions } from "./options.js";
import { inPage } from "./page.js";
import { abortable } from "./promises.js";
import { stayConnected } from "./reconnect.js";
import { passes, Search, type Route } from "./search.js";
import type { Session } from "./session.js";
import { typeOf } from "./wire/packet.js";

/** Connects a new client's session, from the page's memory if it can, and keeps it connected. It returns the guest key. */
export async function start(session: Session, route: Omit<Route, "login">, options: ConnectOptions): Promise<string> {
  const { name = "", token, reconnectTimeout = 60_000, remember = true, signal } = options;
  if (Number.isNaN(reconnectTimeout)) throw new RangeError("reconnectTimeout is NaN, and must be a number");
  const askToken = async () => (typeof token === "function" ? await token() : token) ?? "";

  signal?.throwIfAborted();
  const firstToken = await abortable(askToken(), signal);
  const [randomKey, randomId] = [random(), random()];
  const memory = remember && inPage() ? new Memory(session, describe(options, firstToken), randomKey, randomId) : undefined;
  const gameVersion = options.gameVersion ?? "";
  const guestKey = options.guestKey?.length ? options.guestKey : (memory?.guestKey ?? randomKey);
  const clientId = memory?.clientId ?? randomId;

  async function login(): Promise<Login> {
    const token = await askToken();
    if (memory) memory.login = describe(options, token);
    return { name, token, guestKey, clientId, gameVersion, automatic: true };
  }

  stayConnected(session, { ...route, login }, Math.max(reconnectTimeout, 0));
  session.alive.addEventListener("abort", () => {
    // After `replaced` the guest is someone else's to play.
    memory?.release(session.cause?.code === "closed" || session.cause?.code === "replaced" ? "nothing" : "guest");
  });
  try {
    const automatic = memory?.interrupted ?? false;
    const first = { ...route, login: () => Promise.resolve({ name, token: firstToken, guestKey, clientId, gameVersion, automatic }) };
    await new Search(session, first, route.given, session.resume !== undefined).run(signal);
  } catch (error) {
    session.onUnlink = undefined;
    memory?.release(passes(error) ? "session" : "guest");
    throw error;
  }
  if (session.welcome?.seated) await session.awaitView(signal);
  return guestKey;
}

function random(): string {
  return base64Encode(crypto.getRandomValues(new Uint8Array(18)));
}

/** Tells logins apart. Of each secret it holds only a 32-bit hash, from which the secret cannot be rebuilt. */
function describe({ address = "", name = "", guestKey = "" }: ConnectOptions, token: string): string {
  return JSON.stringify([String(address).trim().toLowerCase(), name.trim(), typeOf(token), typeOf(guestKey)]);
}
