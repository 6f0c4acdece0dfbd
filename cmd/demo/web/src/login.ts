// The way in and out: the name form, the connection, and why it ended.

import { base64Encode } from "@bufbuild/protobuf/wire";
import { connect, type Client } from "@tactus/client";
import { element, reasonOf, setText } from "./dom.js";
import { Game, type Page } from "./game.js";
import { Remembered } from "./remembered.js";

declare global {
  interface Window {
    /** The latest game, to explore from the browser's console. */
    game?: Game;
  }
}

export class Login {
  readonly #page: Page;
  readonly #nameField = element("name", HTMLInputElement);
  readonly #playButton = element("play", HTMLButtonElement);
  /** The server gives a name to the first key that asks for it, so this one holds all of the browser's names. */
  readonly #guestKey = new Remembered("browser", "guestKey");
  readonly #lastName = new Remembered("browser", "lastName");
  /** The name with which a reload goes straight back in. */
  readonly #playingAs = new Remembered("tab", "playingAs");

  constructor(page: Page) {
    this.#page = page;
    element("lobby", HTMLFormElement).onsubmit = (event) => {
      event.preventDefault();
      void this.#play();
    };
  }

  /** Plays at once if the address or this tab has a name, and otherwise asks for one. */
  start(): void {
    const name = new URLSearchParams(location.search).get("name") ?? this.#playingAs.value;
    this.#nameField.value = name || this.#lastName.value;
    if (name) void this.#play();
    else this.#ask("");
  }

  logOut(): void {
    history.replaceState(null, "", location.pathname);
    void this.#page.context.client.close();
  }

  async #play(): Promise<void> {
    const name = this.#nameField.value;
    let client: Client | undefined;
    this.#showLobby("connecting", "", "Connecting…");
    try {
      client = await connect({ name, guestKey: (this.#guestKey.value ||= base64Encode(crypto.getRandomValues(new Uint8Array(18)))) });
      this.#lastName.value = this.#playingAs.value = name;
      window.game = new Game(client, this.#page);
      const cause = await window.game.play();
      if (cause.code === "closed" || cause.code === "replaced") this.#playingAs.value = "";
      if (cause.code === "closed") this.#ask("");
      // The name field is left unfocused, since a key that is still held would type into it.
      else this.#showLobby("closed", cause.reason, "Connect again");
    } catch (error) {
      this.#ask(reasonOf(error));
      await client?.close();
    }
  }

  #ask(reason: string): void {
    this.#showLobby(reason ? "closed" : "form", reason, "Play");
    this.#nameField.focus();
    this.#nameField.select();
  }

  #showLobby(state: "form" | "connecting" | "closed", reason: string, action: string): void {
    const { dataset } = document.body;
    dataset.state = state;
    delete dataset.transport;
    delete dataset.world;
    setText(element("reason", HTMLElement), reason);
    setText(this.#playButton, action);
    this.#playButton.disabled = this.#nameField.disabled = state === "connecting";
    this.#page.context.shortcuts.enabled = false;
    this.#page.stage.showPostcard();
  }
}
