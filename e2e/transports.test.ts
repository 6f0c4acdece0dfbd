import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { notes, openArena, play, seatOf } from "./arena.js";
import { browsers, useBrowser } from "./browser.js";
import { chatLog, drawSeldom, expectText, expectToSeeMove, join, say } from "./demo.js";
import { relayUDP } from "./relay.js";
import { serve } from "./server.js";
import { slowFrames } from "./slow-page.js";

/** Lets no WebSocket open, so that on a starved machine none wins a race. It returns what undoes that. */
async function blockWebSocket(page: Page): Promise<() => Promise<void>> {
  const real = await page.evaluateHandle(() => WebSocket);
  await page.evaluate("void (window.WebSocket = class extends EventTarget { close() {} })");
  return () => real.evaluate((real) => void (window.WebSocket = real));
}

/** Counts the datagrams that the browser has been given and has not finished with. */
function watchDatagrams(page: Page) {
  return page.evaluateHandle(() => {
    const waiting = { now: 0, most: 0 };
    window.WebTransport = class extends WebTransport {
      constructor(url: string | URL, options?: WebTransportOptions) {
        super(url, options);
        const writer = this.datagrams.writable.getWriter();
        function write(datagram: Uint8Array) {
          waiting.most = Math.max(waiting.most, ++waiting.now);
          return writer.write(datagram).finally(() => waiting.now--);
        }
        Object.assign(this.datagrams, { createWritable: () => ({ getWriter: () => ({ write }) }) });
      }
    };
    return waiting;
  });
}

describe.for(browsers)("in %s", (browser) => {
  const newPage = useBrowser(browser);

  test("players of the demo on both transports see each other move, and chat", async () => {
    const server = await serve("demo");
    const ann = await join(await newPage(), server, "Ann", "webtransport");
    const bob = await join(await newPage(), server, "Bob", "websocket");
    await expectToSeeMove(bob, ann, "Ann");
    await expectToSeeMove(ann, bob, "Bob");
    await say(ann, "hello");
    await expectText(chatLog(bob), "Ann: hello");
    await say(bob, "hi");
    await expectText(chatLog(ann), "Bob: hi");
  });

  test("on a slow page, datagrams do not pile up in the browser", async () => {
    const page = await newPage();
    await slowFrames(page, 50);
    await openArena(page);
    const waiting = await watchDatagrams(page);
    await play(page, "webtransport");
    await page.evaluate(() => {
      window.player.walk();
      window.player.useOwnLoop();
    });
    await page.waitForFunction(() => {
      const { inputs, pendingInputs } = window.player.client.stats();
      return inputs - pendingInputs > 180;
    });

    // One report waits at most. It is one datagram, or up to eight after a long pause.
    const { most } = await waiting.jsonValue();
    expect(most).toBeGreaterThan(0);
    expect(most).toBeLessThanOrEqual(8);
  });

  test("when each UDP flow stalls after 30 packets, the player goes on over WebSocket, and not for good", async () => {
    const page = await newPage();
    const server = await openArena(page);
    const relay = await relayUDP(page, server.port, Infinity);
    await page.reload();
    const unblock = await blockWebSocket(page);
    const seat = await play(page);
    expect(seat?.transport).toBe("webtransport");
    await unblock();

    relay.limit = 30;
    await page.evaluate(() => {
      window.player.walk();
      window.player.note("across");
    });
    await expect.poll(() => seatOf(page)).toEqual({ ...seat, transport: "websocket" });
    await page.evaluate(() => window.player.save());
    await notes(page).toEqual(["across", "saved"]);
    expect(await page.evaluate(() => window.player.resumes)).not.toContain(false);

    relay.limit = Infinity;
    await blockWebSocket(page);
    await server.crash();
    await expect.poll(() => seatOf(page)).toEqual(seat);
  });

  test("the demo can be played where each UDP flow stalls from the start", async () => {
    const [server, page] = await Promise.all([serve("demo"), newPage()]);
    await relayUDP(page, Number(new URL(server.url).port), 30);
    await page.addInitScript(drawSeldom);
    await page.goto(`${server.url}/?name=Ann`);
    await expect.poll(() => page.getAttribute("body", "data-transport")).toBe("websocket");
    await expectToSeeMove(page, page, "Ann");
  });
});
