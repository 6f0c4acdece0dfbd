// The way in and out: the name form, the connection, and why it ended.

import { connect, type Client } from "@tactus/client";
import { Controls } from "./controls.js";
import { element, setState, setText } from "./dom.js";
import { Game } from "./game.js";
import { Lab } from "./lab.js";
import { Painter } from "./painter.js";

declare global {
  interface Window {
    /** The latest game, to explore from the browser's console. */
    game?: Game;
  }
}

const nameField = element("name", HTMLInputElement);
const playButton = element("play", HTMLButtonElement);
const canvas = element("arena", HTMLCanvasElement);
const page = { painter: new Painter(canvas), controls: new Controls(canvas), lab: new Lab() };

/** Runs one session, from the form and back to it. */
async function play(): Promise<void> {
  showLobby("connecting", "");
  let client: Client | undefined;
  try {
    client = await connect({ name: nameField.value });
    const game = (window.game = new Game(client, page));
    await client.join("arena");
    document.body.dataset.transport = client.transport;
    const cause = await client.run(() => game.frame());
    showLobby("closed", cause.reason);
  } catch (error) {
    showLobby("closed", error instanceof Error ? error.message : String(error));
    nameField.focus(); // but not after playing, when a held key would type into it
  } finally {
    delete document.body.dataset.transport;
    await client?.close();
  }
}

function showLobby(state: "connecting" | "closed", reason: string): void {
  setState(state);
  setText("reason", reason);
  playButton.disabled = nameField.disabled = state === "connecting";
  playButton.textContent = state === "connecting" ? "Connecting…" : "Try again";
}

element("lobby", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  void play();
});

const name = new URLSearchParams(location.search).get("name");
if (name !== null) {
  nameField.value = name;
  void play();
}
