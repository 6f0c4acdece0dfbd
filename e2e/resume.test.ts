import { describe, expect, test } from "vitest";
import { notes, openArena, play, seatOf } from "./arena.js";
import { useChromium } from "./browser.js";

const newPage = useChromium();

async function open() {
  const page = await newPage();
  return { server: await openArena(page), page };
}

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
