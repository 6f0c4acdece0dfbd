import { addressOf, hasToken, read, Refusal, setToken } from "./api.js";
import { ask } from "./dialog.js";
import { find } from "./dom.js";
import { entityQuery } from "./entities.js";
import { showNodes } from "./nodes.js";
import { showHealth, showOverview } from "./overview.js";
import { refreshParked, showParkedView } from "./parked.js";
import { refreshKeys, refreshService, showServicesView } from "./records.js";
import "./sessions.js";
import { forgetWorld, showNoWorld, showWorld } from "./world.js";

const search = find("search", HTMLInputElement);
const freeze = find("freeze");
freeze.onclick = () => (freeze.ariaPressed = String(freeze.ariaPressed !== "true"));

/** The chosen world is in the address, so that it can be linked to. */
function chosen(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get("world");
}

function parkedChosen(): boolean {
  return location.hash === "#parked";
}

/** Returns "" for the view of services with none chosen, and null for another view. */
function chosenService(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get("service");
}

showParkedView(parkedChosen());
showServicesView(chosenService());
window.onhashchange = () => {
  freeze.ariaPressed = "false";
  forgetWorld();
  showParkedView(parkedChosen());
  showServicesView(chosenService());
};

/** Repeats a step, one at a time, while the page is in sight. Each has its own loop, so that a slow one holds up no other. */
async function repeat(pause: number, step: () => Promise<void>): Promise<never> {
  for (;;) {
    if (!document.hidden && freeze.ariaPressed !== "true") await step().catch(reportError);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

async function refreshServer(): Promise<void> {
  const server = await read("server", { search: search.value }).catch(explain);
  document.body.classList.toggle("offline", !server);
  if (!server) return;
  if (!chosen() && !parkedChosen() && chosenService() === null) {
    const first = server.worlds.find((world) => world.stuck) ?? server.worlds.toSorted((a, b) => b.players - a.players)[0];
    if (first) location.replace(`#${new URLSearchParams({ world: addressOf(first) }).toString()}`);
    else showNoWorld("No world is running.");
  }
  showOverview(server, chosen());
}

async function explain(error: unknown): Promise<undefined> {
  if (!(error instanceof Refusal && error.status === 401)) {
    showHealth(error instanceof Refusal ? error.message : "No answer from the server", "bad");
    return;
  }
  showHealth("Locked", "warn");
  const text = hasToken() ? "That is not this server's token" : "This server needs its admin token";
  setToken((await ask({ text, verb: "Unlock", field: "Token", secret: true })) ?? "");
}

async function refreshWorld(): Promise<void> {
  const world = chosen();
  if (!world) return;
  const detail = await read("world", { world, ...entityQuery() }).catch((error: unknown) => {
    if (error instanceof Refusal && error.status !== 401) showNoWorld(error.status === 404 ? `${world} is not running on this server.` : error.message);
  });
  if (detail && world === chosen()) showWorld(detail);
}

async function refreshNodes(): Promise<void> {
  const nodes = await read("nodes").catch(() => undefined); // the header says what is wrong
  if (nodes) showNodes(nodes);
}

void repeat(1000, refreshServer);
void repeat(2000, refreshNodes);
void repeat(2000, refreshParked);
void repeat(2000, refreshKeys);
void repeat(1000, refreshService);
void repeat(200, refreshWorld);
