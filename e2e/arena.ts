// What the tests do on the demo's page.

import type { Page } from "playwright-core";
import { expect } from "vitest";
import type { Server } from "./server.js";

export type Transport = "webtransport" | "websocket";

export async function hideWebTransport(page: Page): Promise<void> {
  await page.addInitScript("delete window.WebTransport");
}

/**
 * Joins by the address alone, on a transport.
 *
 * On a starved machine WebSocket could win the race against WebTransport, so for the latter it is held back.
 */
export async function join(page: Page, server: Server, name: string, transport: Transport = "websocket"): Promise<Page> {
  if (transport === "websocket") await hideWebTransport(page);
  else await page.addInitScript("window.WebSocket = class extends EventTarget { close() {} }");
  await page.goto(`${server.url}/?name=${encodeURIComponent(name)}`);
  await expectState(page, "playing");
  expect(await page.getAttribute("body", "data-transport")).toBe(transport);
  return page;
}

export async function expectState(page: Page, state: string): Promise<void> {
  await expect.poll(() => page.getAttribute("body", "data-state")).toBe(state);
}

/** Waits until a page draws a body, and returns it as drawn. */
export async function drawn(page: Page, name: string) {
  const found = await page.waitForFunction((name) => {
    const body = [...(window.game?.scene?.bodies.values() ?? [])].find((body) => body.name === name);
    return body && { x: body.x, y: body.y, health: body.health };
  }, name);
  const body = await found.jsonValue();
  if (!body) throw new Error(`${name} is not drawn`);
  return body;
}
