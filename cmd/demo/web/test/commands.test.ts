import { expect, test } from "vitest";
import { Channel } from "../src/gen/demo/v1/chat_pb.js";
import { parseCommand, type Situation } from "../src/social/commands.js";
import { sameName } from "../src/social/names.js";

const situation: Situation = { audience: { channel: Channel.PARTY, to: "" }, replyTo: "Bob", names: ["Ann", "Ann Lee", "Zoë B"] };
const parse = (typed: string) => parseCommand(typed, situation);

test.each([
  [" hello ", Channel.PARTY, "", "hello"],
  ["//help is a command", Channel.PARTY, "", "/help is a command"],
  ["/m hello", Channel.MAP, "", "hello"],
  ["  /G\u3000Hello there", Channel.GLOBAL, "", "Hello there"],
  ["/Party /leave", Channel.PARTY, "", "/leave"],
  ["/r yes", Channel.WHISPER, "Bob", "yes"],
  ["/w Cy hello there", Channel.WHISPER, "Cy", "hello there"],
  ["/w ann hello", Channel.WHISPER, "Ann", "hello"],
  ["/W ANN  lee hello", Channel.WHISPER, "Ann Lee", "hello"],
  ["/w zoe\u0308 b hello", Channel.WHISPER, "Zoë B", "hello"],
  ['/w "Ann" Lee is late', Channel.WHISPER, "Ann", "Lee is late"],
  ['/w “Mary Jane” say "hi"', Channel.WHISPER, "Mary Jane", 'say "hi"'],
])("%j is said", (typed, channel, to, text) => {
  expect(parse(typed)).toEqual({ kind: "say", audience: { channel, to }, text });
});

test.each([
  ["/g", { kind: "switch", audience: { channel: Channel.GLOBAL, to: "" } }],
  ["/w ann lee", { kind: "switch", audience: { channel: Channel.WHISPER, to: "Ann Lee" } }],
  ["/INVITE  Mary   Jane ", { kind: "invite", name: "Mary Jane" }],
  ['/ignore "Mary Jane"', { kind: "ignore", name: "Mary Jane" }],
  ['/unignore "Doc" Brown', { kind: "unignore", name: '"Doc" Brown' }],
  ["/ignore", { kind: "listIgnored" }],
  ["/Leave", { kind: "leave" }],
  ["/help", { kind: "help" }],
])("%j is a command", (typed, command) => {
  expect(parse(typed)).toEqual(command);
});

test.each([
  ["/dance", "no such command"],
  ["/w", "who to whisper to"],
  ["/invite ", "Give a name"],
  ['/unignore ""', "Give a name"],
])("%j is explained", (typed, message) => {
  expect(() => parse(typed)).toThrow(message);
});

test("a reply needs a whisper", () => {
  expect(() => parseCommand("/r hi", { ...situation, replyTo: undefined })).toThrow("Nobody has whispered");
});

test.each([
  ["Ann Lee", "  aNN \t lee "],
  ["Zoë", "ZOE\u0308"],
  ["Straße", "STRASSE"],
  ["Οδυσσεύς", "ΟΔΥΣΣΕΎΣ"],
  ["Ann", "Ａｎ\u200bｎ"],
  ["❤", "❤\ufe0f"],
])("%j and %j are one name", (a, b) => {
  expect(sameName(a, b)).toBe(true);
});

test.each([
  ["Ann Lee", "AnnLee"],
  ["Zoë", "Zoe"],
])("%j and %j are two names", (a, b) => {
  expect(sameName(a, b)).toBe(false);
});
