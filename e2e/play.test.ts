import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { drawn, expectState, join } from "./arena.js";
import { useChromium } from "./browser.js";
import { serve } from "./server.js";

const newPage = useChromium();
const middle = 1000;

// Two players spawn in the open middle of the arena, in sight and in range of each other.
async function meet(annsName = "Ann"): Promise<[ann: Page, bob: Page]> {
  const server = await serve("demo");
  return [await join(await newPage(), server, annsName, "webtransport"), await join(await newPage(), server, "Bob", "websocket")];
}

/** Steps towards the middle until the observer draws that. A held key could, on a slow machine, walk the mover out of sight. */
async function expectToSeeMove(observer: Page, mover: Page, name: string): Promise<void> {
  const start = await drawn(observer, name);
  const [key, sign] = start.x < middle ? ["d", 1] : ["a", -1];
  await expect
    .poll(async () => {
      await mover.keyboard.press(key, { delay: 60 });
      return sign * ((await drawn(observer, name)).x - start.x);
    })
    .toBeGreaterThan(20);
}

test("two players see each other move", async () => {
  const [ann, bob] = await meet();
  await expectToSeeMove(bob, ann, "Ann");
  await expectToSeeMove(ann, bob, "Bob");
});

test("a player is shot, is told by whom, and respawns; a name with markup stays text", async () => {
  const name = "<img src=x> & <b>";
  const [ann, bob] = await meet(name);
  // Death is brief, so the page itself keeps what it showed.
  const shown = await bob.evaluateHandle(() => {
    const seen = { banner: "", feed: "" };
    new MutationObserver(() => {
      if (document.body.dataset.state !== "dead") return;
      seen.banner = document.querySelector("#banner")?.textContent ?? "";
      seen.feed = document.querySelector("#feed")?.textContent ?? "";
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
    return seen;
  });

  await expect
    .poll(async () => {
      const [from, to] = [await drawn(ann, name), await drawn(ann, "Bob")];
      const aim = Math.atan2(to.y - from.y, to.x - from.x);
      await ann.mouse.click(360 + 80 * Math.cos(aim), 240 + 80 * Math.sin(aim));
      return (await shown.jsonValue()).banner;
    })
    .toContain(name);
  expect((await shown.jsonValue()).feed).toContain(`${name} shot Bob`);
  await expectState(bob, "playing");
  expect(await bob.textContent("#leaders td")).toBe(name);
  expect(await bob.locator("#hud img, #hud b").count()).toBe(0);
});

test("the sliders spoil the link, and the game goes on with both aids off", async () => {
  const [ann, bob] = await meet();
  await ann.getByLabel("Added latency").fill("300");
  await ann.getByLabel("Packet loss").fill("10");
  await ann.getByLabel("Prediction").uncheck();
  await ann.getByLabel("Interpolation").uncheck();

  await expect.poll(() => ann.evaluate(() => window.game?.client.conditions)).toEqual({ latency: 300, loss: 0.1 });
  await expect.poll(async () => parseInt(await ann.innerText("#ping"))).toBeGreaterThan(250);
  expect(await ann.innerText("#down")).toMatch(/^\d+\.\d kB\/s$/);
  await expectToSeeMove(ann, ann, "Ann");
  await expectToSeeMove(ann, bob, "Bob");
});

test("a watcher sees the arena without a body, also after its view is reset", async () => {
  const [server, page] = await Promise.all([serve("watcher"), newPage()]);
  await page.goto(`${server.url}/?name=Wes`);
  await expectState(page, "watching");
  const start = await drawn(page, "Ann");
  await expect.poll(async () => (await drawn(page, "Ann")).x).not.toBe(start.x);

  await page.evaluate(() => window.game?.client.leave());
  await expect.poll(() => page.innerText("#banner")).toBe("You left");
  expect(await page.evaluate(() => window.game?.scene?.bodies.size)).toBe(0);

  await page.evaluate(() => window.game?.client.join("arena"));
  await drawn(page, "Ann");
  expect(await page.innerText("#banner")).toBe("Watching");
});
