import { clone, create, type DescMessage, type MessageShape } from "@bufbuild/protobuf";
import type { Client } from "@tactus/client";
import { element, make, reasonOf } from "./dom.js";
import { AccountSchema, GetAccountSchema, NoticeSchema, OptionsSchema, SaveOptionsSchema, type Options } from "./gen/demo/v1/account_pb.js";
import { GetPartySchema, PartySchema } from "./gen/demo/v1/party_pb.js";
import { emptyScene } from "./scene.js";
import { Shortcuts } from "./shortcuts.js";
import { Watched } from "./watched.js";
import { Windows } from "./windows.js";

const maxToasts = 4;
const toastMilliseconds = 5000;
const bubbleMilliseconds = 6000;

/** What each window's module is given. Windows are made once, and outlast the clients: each login has its own. */
export class Context {
  readonly shortcuts = new Shortcuts();
  readonly windows = new Windows(this.shortcuts);
  readonly account = new Watched(create(AccountSchema));
  /** Change them with `changeOptions`. */
  readonly options = new Watched(create(OptionsSchema));
  /** A request that is answered with the Party should `set` it. */
  readonly party = new Watched(create(PartySchema));
  /** Set at each frame. */
  readonly scene = new Watched(emptyScene);

  #client: Client | undefined;
  #playerId = "";
  readonly #handlers: ((client: Client) => void)[] = [];
  readonly #sessionListeners: ((newPlayer: boolean) => void | Promise<void>)[] = [];
  readonly #noticeListeners: ((text: string) => void)[] = [];
  readonly #bubbles = new Map<string, { text: string }>();

  constructor() {
    this.handle(AccountSchema, (account) => this.account.set(account));
    this.handle(PartySchema, (party) => this.party.set(party));
    this.handle(NoticeSchema, ({ text }) => this.#noticeListeners.forEach((listener) => listener(text)));
    this.onNotice((text) => this.toast(text));
    this.options.watch(({ bindings }) => (this.shortcuts.bindings = bindings));
  }

  /** The latest login's. There is none until the first session, and so none while windows are being made. */
  get client(): Client {
    if (!this.#client) throw new Error("Nobody has logged in yet");
    return this.#client;
  }

  /** Is `Client.handle` for every client to come. A type has one handler, and Account, Party and Notice have theirs. */
  handle<Schema extends DescMessage>(schema: Schema, handler: (packet: MessageShape<Schema>) => void): void {
    this.#handlers.push((client) => client.handle(schema, handler));
  }

  /**
   * Adds a function to call at each new session, when packets may have been missed: the time to fetch a window's data.
   * With `newPlayer`, what the window holds is someone else's. A rejection becomes a toast. A replay has no such sessions.
   */
  onSession(listener: (newPlayer: boolean) => void | Promise<void>): void {
    this.#sessionListeners.push(listener);
  }

  /** Adds a function to call with each Notice, besides its toast. */
  onNotice(listener: (text: string) => void): void {
    this.#noticeListeners.push(listener);
  }

  /** Changes the options at once, and saves them. If the server refuses, it says why in a toast and changes them back. */
  async changeOptions(change: (options: Options) => void): Promise<void> {
    const before = this.options.value;
    const options = clone(OptionsSchema, before);
    change(options);
    this.options.set(options);
    try {
      await this.client.request(SaveOptionsSchema, AccountSchema, { options });
    } catch (error) {
      if (this.options.value === options) this.options.set(before);
      this.toast(`Your options were not saved. ${reasonOf(error)}`);
    }
  }

  /** Shows a line for a few seconds. */
  toast(text: string): void {
    const toasts = element("toasts", HTMLElement);
    const toast = make("p", "", text);
    toasts.append(toast);
    if (toasts.children.length > maxToasts) toasts.firstElementChild?.remove();
    setTimeout(() => toast.remove(), toastMilliseconds);
  }

  /** Shows a line of map chat over its speaker's head. */
  showBubble(playerId: string, text: string): void {
    const bubble = { text };
    this.#bubbles.set(playerId, bubble);
    setTimeout(() => this.#bubbles.get(playerId) === bubble && this.#bubbles.delete(playerId), bubbleMilliseconds);
  }

  bubbleOf(playerId: string): string | undefined {
    return this.#bubbles.get(playerId)?.text;
  }

  /** Takes up a new login's client. */
  attach(client: Client): void {
    this.#client = client;
    for (const setHandler of this.#handlers) setHandler(client);
  }

  /** Fetches the account and the party, and then has the windows fetch theirs. */
  async startSession(): Promise<void> {
    const { client } = this;
    const [account, party] = await Promise.all([client.request(GetAccountSchema, AccountSchema), client.request(GetPartySchema, PartySchema)]);
    const newPlayer = this.#playerId !== client.identity.id;
    this.#playerId = client.identity.id;
    this.account.set(account);
    this.options.set(account.options ?? create(OptionsSchema));
    this.party.set(party);
    for (const listener of this.#sessionListeners) {
      Promise.resolve(listener(newPlayer)).catch((error: unknown) => this.toast(reasonOf(error)));
    }
  }
}
