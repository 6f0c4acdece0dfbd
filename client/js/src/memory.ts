// Carries a session over a reload, in sessionStorage.
//
// A record is written as its page goes away, and removed by the client that takes it up. So the storage holds
// nothing of a running client: a duplicated tab, a tab that the page opens and a second client find nothing to take.

import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { Channel } from "./channel.js";
import { onPage } from "./page.js";
import type { Session } from "./session.js";
import { Kind } from "./wire/message.js";
import { decodePacket, encodePacket } from "./wire/packet.js";

const storageKey = "tactus.sessions.v1";
/** How many records are kept for clients that do not come back. */
const maxRecords = 8;

interface StoredRecord {
  /** Only a client with the same login may take the record. */
  login: string;
  /** The random one. It also tells records apart. */
  guestKey: string;
  /** Of a client that was running when its page went away. */
  clientId?: string;
  session?: StoredSession;
}

/** Messages are in base64. */
interface StoredSession {
  playerId: string;
  token: string;
  lastRequest: number;
  received: number;
  confirmed: number;
  unconfirmed: string[];
  unhandled: string[];
}

/** One client's record. */
export class Memory {
  /** Stands for the latest login, without its secrets. */
  login: string;
  readonly guestKey: string;
  readonly clientId: string;
  /** Whether this client goes on for one that was running when its page went away. */
  readonly interrupted: boolean;
  readonly #session: Session;
  readonly #recalled: boolean;
  readonly #stopListening: () => void;

  /** Takes up the oldest record of this login into the session, if there is one. Otherwise `guestKey` and `clientId` are the given ones. */
  constructor(session: Session, login: string, guestKey: string, clientId: string) {
    const record = read().find((record) => record.login === login);
    this.login = login;
    this.guestKey = record?.guestKey ?? guestKey;
    this.clientId = typeof record?.clientId === "string" ? record.clientId : clientId;
    this.interrupted = this.clientId !== clientId;
    this.#session = session;
    this.#recalled = record !== undefined;
    if (record) this.#store(undefined);
    if (record?.session) restore(session, record.session);

    this.#stopListening = onPage(["pagehide", "pageshow"], ({ type }) => {
      // The page's own listeners may yet use the client, and the back button may bring the page back.
      session.onChange = type === "pagehide" ? () => this.#keep("session") : undefined;
      this.#keep(type === "pagehide" ? "session" : "nothing");
    });
  }

  /** Leaves this much for a later client, in this page or the next. */
  release(what: "session" | "guest" | "nothing"): void {
    this.#stopListening();
    this.#session.onChange = undefined;
    this.#keep(what);
  }

  #keep(what: "session" | "guest" | "nothing"): void {
    const guest = { login: this.login, guestKey: this.guestKey };
    const running = this.interrupted || this.#session.resume ? { ...guest, clientId: this.clientId } : guest;
    if (what === "nothing" || !(this.#recalled || this.#session.resume)) this.#store(undefined);
    else if (what === "guest") this.#store(guest);
    // A session may be too large for the storage. A new one still gets the seat.
    else if (!this.#store({ ...running, session: save(this.#session) })) this.#store(running);
  }

  /** Replaces this client's record, and reports whether the storage allowed it. */
  #store(record: StoredRecord | undefined): boolean {
    const records = read();
    const at = records.findIndex(({ guestKey }) => guestKey === this.guestKey);
    records.splice(at < 0 ? records.length : at, 1, ...(record ? [record] : []));
    try {
      if (records.length > 0) sessionStorage.setItem(storageKey, JSON.stringify(records.slice(-maxRecords)));
      else sessionStorage.removeItem(storageKey);
      return true;
    } catch {
      return false;
    }
  }
}

/** Finds no records in a storage that is forbidden, or holds something else. */
function read(): StoredRecord[] {
  try {
    const records = JSON.parse(sessionStorage.getItem(storageKey) ?? "[]") as Partial<StoredRecord>[];
    return records.filter((record): record is StoredRecord => typeof record.login === "string" && typeof record.guestKey === "string");
  } catch {
    return [];
  }
}

function save({ resume, channel, requests, inbox }: Session): StoredSession | undefined {
  const { received, confirmed, unconfirmed } = channel.state;
  return (
    resume && {
      ...resume,
      lastRequest: requests.last,
      received,
      confirmed,
      unconfirmed: unconfirmed.map((message) => base64Encode(message)),
      unhandled: inbox.reliablePackets().map((packet) => base64Encode(encodePacket(packet))),
    }
  );
}

/** Leaves the session as it is if the record is damaged. */
function restore(session: Session, stored: StoredSession): void {
  const { playerId, token, lastRequest, received, confirmed } = stored;
  if (![playerId, token].every((text) => typeof text === "string")) return;
  if (![lastRequest, received, confirmed].every((count) => Number.isSafeInteger(count) && count >= 0)) return;
  try {
    const unhandled = stored.unhandled.map((text) => decodePacket(Kind.packet, base64Decode(text).subarray(1)));
    session.channel = new Channel({ received, confirmed, unconfirmed: stored.unconfirmed.map((text) => base64Decode(text)) });
    for (const packet of unhandled) session.inbox.add({ packet });
  } catch {
    return;
  }
  session.resume = { playerId, token };
  session.requests.last = lastRequest;
}
