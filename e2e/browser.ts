import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Browser, type Page } from "playwright-core";
import { beforeAll, expect, onTestFinished } from "vitest";

function findChromium(): string {
  const name = process.env.CHROMIUM ?? "chromium";
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));
  const found = [...onPath, name].find((path) => existsSync(path));
  if (!found) throw new Error(`Found no "${name}": install Chromium, or set CHROMIUM to its path`);
  return found;
}

/** Runs Chromium for a file's tests, and returns a function that opens a page. A page's uncaught error fails its test. */
export function useChromium(): () => Promise<Page> {
  let browser: Browser;
  beforeAll(async () => {
    // Playwright's own flags stop the background networking, and leave QUIC on for WebTransport.
    browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu"] });
    return () => browser.close();
  });

  return async () => {
    // A small window is cheap to draw without a GPU. This is the narrowest in which the demo starts with its chat open.
    const page = await browser.newPage({ viewport: { width: 720, height: 480 } });
    page.setDefaultTimeout(60_000);
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    return page;
  };
}
