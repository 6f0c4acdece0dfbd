import { expect, test } from "vitest";
import { useChromium } from "./browser.js";
import { serve } from "./server.js";

const newPage = useChromium();

test("in the minimal example, a player takes the coin and a rival sees it", async () => {
  const server = await serve("minimal");
  const [ann, bob] = [await newPage(), await newPage()];
  for (const page of [ann, bob]) {
    await page.goto(server.url);
    await page.waitForSelector(".me");
  }

  // The first coin lies straight to the right of the start, and the wall beyond it.
  await ann.keyboard.down("ArrowRight");
  await expect.poll(() => bob.getAttribute(".rival", "cx")).toBe("300");
  await expect.poll(() => ann.getAttribute(".me", "cx")).toBe("300");
  expect(Number(await bob.textContent(".rival + text"))).toBeGreaterThan(0);
  expect(await bob.getAttribute(".me", "cx")).toBe("-200");

  await server.stop();
  await expect.poll(() => ann.innerText("#message")).toBe("Server shutting down");
});
