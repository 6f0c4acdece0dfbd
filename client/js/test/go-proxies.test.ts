import { expect, test } from "vitest";
import { NoteSchema } from "./gen/tactus/test/v1/test_pb.js";
import { until, useGoServer } from "./go-fixture.js";
import { pathProxy, slowProxy } from "./proxies.js";

const serve = useGoServer();

test("a server is reached under a proxy's path, and the error for another path says how", async () => {
  const { server, player } = await serve();
  const proxy = await pathProxy(server, "/Games/one");
  const client = await player({ address: `${proxy}/Games/one/tactus` });
  await client.join("arena");
  expect(client.world?.kind).toBe("arena");
  await expect(player({ address: `${proxy}/Games/one/` })).rejects.toThrow(/404.*give that path and then \/tactus/);
});

test("a packet that takes 4 s each way is not taken for silence", async () => {
  const { server, player } = await serve();
  const client = await player({ address: await slowProxy(server, 16_000) });
  await client.join("arena");
  const events: string[] = [];
  client.onDrop(({ reason }) => events.push(reason));
  client.handle(NoteSchema, ({ text }) => events.push(`${text.length} letters`));
  client.send(NoteSchema, { text: "a".repeat(64_000) });
  await until(client, () => events.length > 0);
  expect(events).toEqual(["64000 letters"]);
});
