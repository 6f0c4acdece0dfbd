import { join } from "node:path";
import type { Transport } from "@tactus/client";
import type { Page } from "playwright-core";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { startServer } from "../client/js/test/go-server.js";
import { useChromium } from "./browser.js";

const newPage = useChromium();

async function open() {
  const folder = inject("programs");
  const server = await startServer(folder, "-page", join(folder, "page"));
  onTestFinished(server.stop);
  const page = await newPage();
  await page.goto(`http://${server.address}`);
  return { server, page };
}

async function seatOf(page: Page) {
  return (await page.waitForFunction(() => window.player.seat)).jsonValue();
}

async function play(page: Page, transport: Transport) {
  await page.evaluate((transport) => window.play({ transport }), transport);
  return seatOf(page);
}

const notes = (page: Page) => expect.poll(() => page.evaluate(() => window.player.notes));

describe.for(["webtransport", "websocket"] as const)("over %s", (transport) => {
  test("a refresh resumes, and each packet is handled once by one page or the other", async () => {
    const { page } = await open();
    const seat = await play(page, transport);
    expect(seat?.transport).toBe(transport);
    await page.evaluate(() => window.player.note("handled"));
    await notes(page).toEqual(["handled"]);

    await page.evaluate(async () => {
      const { player } = window;
      player.stopFrames();
      await new Promise(requestAnimationFrame);
      player.note("received");
      await player.client.flush();
      addEventListener("pagehide", () => player.note("sent at the last moment"));
    });
    await page.reload();
    expect(await play(page, transport)).toEqual(seat);
    await page.evaluate(() => window.player.note("new"));
    await notes(page).toEqual(["received", "sent at the last moment", "new"]);
  });

  test("a server that is killed and restarted, with a new certificate, gets its player back", async () => {
    const { server, page } = await open();
    const seat = await play(page, transport);
    await page.evaluate(() => window.player.save());
    await notes(page).toEqual(["saved"]);
    const { hash } = server;

    await server.crash();
    expect(server.hash).not.toBe(hash);
    await page.waitForFunction(() => window.player.resumes.includes(false) && window.player.views > 1);
    await page.evaluate(() => window.player.note("back"));
    await notes(page).toContain("back");
    expect(await seatOf(page)).toEqual(seat);
  });
});

test("a tab that the page opens, with a copy of its storage, is another player", async () => {
  const { page } = await open();
  await play(page, "websocket");
  await page.reload();
  const seat = await play(page, "websocket");

  const [copy] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void window.open(location.href))]);
  await copy.waitForFunction(() => "play" in window);
  expect((await play(copy, "websocket"))?.player).not.toBe(seat?.player);
  await page.evaluate(() => window.player.client.flush());
  expect(await seatOf(page)).toEqual(seat);
});
