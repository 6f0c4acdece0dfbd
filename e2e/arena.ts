// What the tests do on their own page, which plays the arena of client/js/test/server.

import { join } from "node:path";
import type { Transport } from "@tactus/client";
import type { Page } from "playwright-core";
import { expect, inject, onTestFinished } from "vitest";
import { startServer, type GoServer } from "../client/js/test/go-server.js";

/** Runs the server until the end of the test, and shows its page. */
export async function openArena(page: Page): Promise<GoServer> {
  const folder = inject("programs");
  const server = await startServer(folder, "-page", join(folder, "page"));
  onTestFinished(server.stop);
  await page.goto(`http://${server.address}`);
  return server;
}

export async function seatOf(page: Page) {
  return (await page.waitForFunction(() => window.player.seat)).jsonValue();
}

export async function play(page: Page, transport?: Transport) {
  await page.evaluate((transport) => window.play({ transport }), transport);
  return seatOf(page);
}

export const notes = (page: Page) => expect.poll(() => page.evaluate(() => window.player.notes));
