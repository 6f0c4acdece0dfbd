import { describe, expect, test } from "vitest";
import { pathProxy, slowProxy } from "../client/js/test/proxies.js";
import { notes, openArena, seatOf } from "./arena.js";
import { browsers, useBrowser } from "./browser.js";

describe.for(browsers)("in %s", (browser) => {
  const newPage = useBrowser(browser);

  test("a packet that takes 4 s each way over WebSocket is not taken for silence", async () => {
    const page = await newPage();
    const address = await slowProxy(await openArena(page), 16_000);
    await page.evaluate((address) => window.play({ address, transport: "websocket" }), address);
    const text = "a".repeat(64_000);
    await page.evaluate((text) => window.player.note(text), text);
    await notes(page).toEqual([text]);
    expect(await page.evaluate(() => window.player.resumes)).toEqual([]);
  });

  test("a server is reached under a proxy's path", async () => {
    const page = await newPage();
    const proxy = await pathProxy(await openArena(page), "/games/one");
    await page.evaluate((address) => window.play({ address, transport: "websocket" }), `${proxy}/games/one/tactus`);
    expect(await seatOf(page)).toMatchObject({ transport: "websocket" });
  });
});
