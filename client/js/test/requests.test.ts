import { expect, test, vi } from "vitest";
import { typeOf } from "../src/wire/packet.js";
import { joined, useVirtualTime } from "./fake-server.js";
import { NoteSchema, ScoreSchema } from "./gen/tactus/test/v1/test_pb.js";

useVirtualTime();

/** The join was request 1. */
const answer = (request: number, points: number) =>
  ({ case: "reply", value: { request, type: typeOf(ScoreSchema.typeName), payload: Uint8Array.of(8, points) } }) as const;

test("replies find their requests in any order, even just before the end", async () => {
  const { server, client } = await joined();
  const asked = [1, 2, 3].map(() => client.request(NoteSchema, ScoreSchema).then(({ points }) => points, String));
  server.control(answer(3, 30));
  server.control(answer(2, 20));
  server.control({ case: "close", value: { code: "kicked", reason: "Out" } });
  expect(await Promise.all(asked)).toEqual([20, 30, "SessionError: Out"]);
  expect(vi.getTimerCount()).toBe(0);
});

test.for([
  [undefined, 15_000],
  [500, 500],
] as const)("with the timeout %s a request fails after %i ms, and its late reply is ignored", async ([timeout, wait]) => {
  const { server, client } = await joined();
  const failed = vi.fn();
  client.request(NoteSchema, ScoreSchema, {}, { timeout }).catch(failed);
  await vi.advanceTimersByTimeAsync(wait - 1);
  expect(failed).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(failed.mock.calls).toMatchObject([[{ code: "timeout" }]]);
  server.control(answer(2, 1));
  expect(client.update()).toBeUndefined();
});

test("a signal ends the wait, and a request that is cancelled or invalid from the start is not sent", async () => {
  const { server, client } = await joined();
  const cancel = new AbortController();
  const asked = client.request(NoteSchema, ScoreSchema, {}, cancel);
  cancel.abort(new Error("never mind"));
  await expect(asked).rejects.toThrow("never mind");
  await expect(client.request(NoteSchema, ScoreSchema, {}, cancel)).rejects.toThrow("never mind");
  await expect(client.request(NoteSchema, ScoreSchema, {}, { timeout: 0 })).rejects.toThrow("timeout is 0");
  await expect(client.request(NoteSchema, ScoreSchema, { text: "x".repeat(1000) })).rejects.toThrow("Packet too large");
  expect(server.controls.filter((control) => control.case === "request")).toHaveLength(1);
});
