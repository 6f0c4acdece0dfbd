// The rules for writing a letter. The server checks lengths, the recipient and the balance, and says what is wrong.

export const maxSubject = 60;
export const maxBody = 2000;

const maxGold = 2n ** 63n - 1n;

/** Counts characters as the server does. */
export function lengthOf(text: string): number {
  return Array.from(text.normalize("NFC").trim()).length;
}

/** Reads an amount of gold, where nothing is 0. It throws an Error that is meant for the player. */
export function parseGold(typed: string): bigint {
  const text = typed.normalize("NFKC").trim();
  if (/^[-−]\s*[\d.]/.test(text)) throw new Error("The amount of gold cannot be negative");
  if (!/^(\+?\d+)?$/.test(text)) throw new Error("The amount of gold must be a whole number, such as 5");
  const gold = BigInt(text);
  if (gold > maxGold) throw new Error("You do not have that much gold");
  return gold;
}

export function replySubject(subject: string): string {
  const reply = /^re:/i.test(subject) ? subject : `Re: ${subject}`;
  return Array.from(reply).slice(0, maxSubject).join("");
}
