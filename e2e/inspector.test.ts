import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { useChromium } from "./browser.js";
import { expectText, join } from "./demo.js";
import { serve } from "./server.js";

const newPage = useChromium();

async function freeAddress(): Promise<string> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

test("an operator unlocks the inspector, sees a player, saves, kicks and drains", async () => {
  const address = await freeAddress();
  vi.stubEnv("TACTUS_ADMIN", address).stubEnv("TACTUS_ADMIN_TOKEN", "open sesame");
  onTestFinished(() => void vi.unstubAllEnvs());
  const ann = await join(await newPage(), await serve("demo"), "Ann");
  const page = await newPage();
  const confirm = async (text: string) => {
    await page.getByRole("dialog").locator("input").fill(text);
    await page.keyboard.press("Enter");
  };

  await page.goto(`http://${address}`);
  await confirm(" open sesame ");
  await page.getByRole("button", { name: "bodies" }).click();
  await expectText(page.getByRole("region", { name: "Entities" }), "Ann");
  await expectText(page.getByRole("region", { name: "Bandwidth by field" }), "bodies");
  await page.getByRole("button", { name: "Save a checkpoint" }).click();
  await expectText(page.getByRole("status"), "Saved town/1");

  await page.getByRole("row", { name: "Ann" }).getByRole("button", { name: "Kick" }).click();
  await confirm("Time for bed");
  await expectText(ann.locator("body"), "Time for bed");

  // The demo runs alone, so the cluster here is a mock. Its node's id must stay text.
  const nodes = page.getByRole("region", { name: "Nodes" });
  expect(await nodes.isVisible()).toBe(false);
  const node = { id: "<i>b</i>", address: "127.0.0.1:1", self: false, draining: false, worlds: 2, players: 3 };
  await page.route("**/api/nodes?", (route) => route.fulfill({ json: [node] }));
  await page.route("**/api/drain", (route) => {
    node.draining = new URLSearchParams(route.request().postData() ?? "").get("node") === node.id;
    return route.fulfill({ json: {} });
  });
  await expectText(nodes, "<i>b</i>");
  await nodes.getByRole("button", { name: "Drain" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Drain" }).click();
  await expectText(nodes, "Draining");
});
