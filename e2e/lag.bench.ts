// Measures the lag of inputs on slow pages, over each transport in turn: npm run lag -w e2e

import type { Transport } from "@tactus/client";
import type { Page } from "playwright-core";
import { afterAll, describe, test } from "vitest";
import { openArena, play } from "./arena.js";
import { browsers, useBrowser, type BrowserName } from "./browser.js";
import { allowOnly, expectState } from "./demo.js";
import { serve } from "./server.js";
import { slowFrames, throttle } from "./slow-page.js";

const seconds = Number(process.env.LAG_SECONDS ?? 10);

async function playDemo(page: Page, transport: Transport): Promise<void> {
  const server = await serve("demo");
  await allowOnly(page, transport);
  await page.goto(`${server.url}/?name=Ann`);
  await expectState(page, "playing");
}

const scenarios: { name: string; only?: BrowserName; start: (page: Page, transport: Transport) => Promise<void> }[] = [
  {
    name: "the demo, throttled six times",
    only: "Chromium",
    async start(page, transport) {
      await slowFrames(page, 0);
      await playDemo(page, transport);
      await throttle(page, 6);
    },
  },
  {
    name: "50 ms frames, by run",
    async start(page, transport) {
      await slowFrames(page, 50);
      await openArena(page);
      await play(page, transport);
      await page.evaluate(() => window.player.walk());
    },
  },
  {
    name: "50 ms frames, back to back",
    async start(page, transport) {
      await slowFrames(page, 50);
      await openArena(page);
      await play(page, transport);
      await page.evaluate(() => {
        window.player.walk();
        window.player.useOwnLoop();
      });
    },
  },
];

/** Runs in the page. A frame's lag is the age of the newest input that the world is known to have applied. */
async function measure(seconds: number) {
  const client = window.game?.client ?? window.player.client;
  const sampled: number[] = []; // when, for each input
  const lags: number[] = [];
  addEventListener("frame", () => {
    const [{ inputs, pendingInputs }, now] = [client.stats(), performance.now()];
    while (sampled.length <= inputs) sampled.push(now);
    lags.push(now - (sampled[inputs - pendingInputs] ?? now));
  });
  const wait = (seconds: number) => new Promise((done) => setTimeout(done, seconds * 1000));
  await wait(1);
  lags.length = 0;
  const { snapshots } = client.stats();
  await wait(seconds);
  lags.sort((a, b) => a - b);
  const percentile = (share: number) => lags[Math.floor(lags.length * share)] ?? NaN;
  return [lags.length / seconds, (client.stats().snapshots - snapshots) / seconds, percentile(0.5), percentile(0.95)].map(Math.round);
}

const table = ["| Browser | Page | Transport | Frames/s | Snapshots/s | Median lag, ms | p95 |", "|---|---|---|---|---|---|---|"];
afterAll(() => console.log(table.join("\n")));

describe.for(browsers)("%s", (browser) => {
  const newPage = useBrowser(browser);
  describe.for(scenarios.filter(({ only = browser }) => only === browser))("$name", ({ name, start }) => {
    test.for(["webtransport", "websocket"] as const)("%s", async (transport) => {
      const page = await newPage();
      await start(page, transport);
      table.push(`| ${[browser, name, transport, ...(await page.evaluate(measure, seconds))].join(" | ")} |`);
    });
  });
});
