import { expect, test } from "vitest";
import { lengthOf, maxSubject, parseGold, replySubject } from "../src/social/letter.js";

test.each([
  ["", 0n],
  [" 12 ", 12n],
  ["+007", 7n],
  ["１２", 12n],
])("%j is an amount of gold", (typed, gold) => {
  expect(parseGold(typed)).toBe(gold);
});

test.each([
  ["-5", "negative"],
  ["−0.5", "negative"],
  ["1.5", "whole number"],
  ["1,5", "whole number"],
  ["1e3", "whole number"],
  ["0x10", "whole number"],
  ["lots", "whole number"],
  ["9223372036854775808", "that much gold"],
])("%j is refused as gold", (typed, message) => {
  expect(() => parseGold(typed)).toThrow(message);
});

test("length is in composed characters, without the spaces at each end", () => {
  expect(lengthOf(" e\u0301😀\n")).toBe(2);
});

test("a reply's subject has one Re, and fits", () => {
  expect(replySubject(replySubject("Hello"))).toBe("Re: Hello");
  expect(replySubject("😀".repeat(maxSubject))).toBe(`Re: ${"😀".repeat(maxSubject - 4)}`);
});
