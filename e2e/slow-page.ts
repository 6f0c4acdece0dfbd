// Makes a page slow, as a heavy game on a weak machine is.

import type { Page } from "playwright-core";

/** From the next navigation on, each animation frame ends with so many milliseconds of work. The event "frame" comes before that work. */
export async function slowFrames(page: Page, work: number): Promise<void> {
  await page.addInitScript((work) => {
    const request = requestAnimationFrame;
    window.requestAnimationFrame = (frame) =>
      request((time) => {
        frame(time);
        dispatchEvent(new Event("frame"));
        const end = performance.now() + work;
        while (performance.now() < end);
      });
  }, work);
}

/** Slows all of a page's main thread by a factor. It works in Chromium only. */
export async function throttle(page: Page, rate: number): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Emulation.setCPUThrottlingRate", { rate });
}
