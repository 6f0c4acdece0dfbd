import { expect, test } from "vitest";
import { Channel } from "../src/gen/demo/v1/chat_pb.js";
import { ChatHistory, linesPerChannel, type Entry } from "../src/social/history.js";
import { Recall } from "../src/social/recall.js";

const entry = (channel: Channel, text: string): Entry => ({ channel, text, from: "Ann", to: "", at: 0, unread: true });

test("a busy channel loses its own oldest lines, and no other's", () => {
  const history = new ChatHistory();
  history.add(entry(Channel.WHISPER, "psst"));
  for (let i = 0; i <= linesPerChannel; i++) history.add(entry(Channel.GLOBAL, `line ${i}`));

  expect(history.entries).toHaveLength(1 + linesPerChannel);
  expect(history.entries.slice(0, 2).map(({ text }) => text)).toEqual(["psst", "line 1"]);
});

test("a history comes back as it was saved", () => {
  const history = new ChatHistory();
  history.add(entry(Channel.MAP, '"\u202e<b>\u0000😀'));
  expect(new ChatHistory(history.save()).entries).toEqual(history.entries);
});

test.each(["", "{", "{}", "null", '[null, 3, {"text": "hi"}]'])("%j is an empty history", (saved) => {
  expect(new ChatHistory(saved).entries).toEqual([]);
});

test("recall goes back to the oldest line, and forward to the draft", () => {
  const recall = new Recall();
  for (const line of ["two", "one", "two"]) recall.add(line);
  let box = "draft";
  const steps = ([-1, 1, 1, 1, -1, -1, -1] as const).map((by) => (box = recall.step(by, box)));
  expect(steps).toEqual(["draft", "two", "one", "one", "two", "draft", "draft"]);
});

test("a recalled line that is edited becomes the draft", () => {
  const recall = new Recall();
  recall.add("one");
  const edited = `${recall.step(1, "")} more`;
  expect(recall.step(-1, recall.step(1, edited))).toBe("one more");
});
