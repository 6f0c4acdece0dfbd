import { expect, test } from "vitest";
import { pathProxy, useGoServer } from "./go-fixture.js";

const serve = useGoServer();

test("a server is reached under a proxy's path, and the error for another path says how", async () => {
  const { server, player } = await serve();
  const proxy = await pathProxy(server, "/Games/one");
  const client = await player({ address: `${proxy}/Games/one/tactus` });
  await client.join("arena");
  expect(client.world?.kind).toBe("arena");
  await expect(player({ address: `${proxy}/Games/one/` })).rejects.toThrow(/404.*give that path and then \/tactus/);
});
