// Reads what a player typed in the chat box.

import { Channel } from "../gen/demo/v1/chat_pb.js";
import { sameName, tidyName } from "./names.js";

/** Who hears a line. `to` is a name, for a whisper. */
export interface Audience {
  channel: Channel;
  to: string;
}

export type Command =
  | { kind: "say"; audience: Audience; text: string }
  | { kind: "switch"; audience: Audience }
  | { kind: "invite" | "ignore" | "unignore"; name: string }
  | { kind: "leave" | "help" | "listIgnored" };

export interface Situation {
  /** Who hears a line without a command. */
  audience: Audience;
  /** Who whispered last, if anyone has. */
  replyTo: string | undefined;
  /** The names that the page has come across. They tell where a name with spaces ends. */
  names: string[];
}

export const help = `/m, /p, /g text: to the map, party or everyone
/w name text, /w "long name" text: whisper
/r text: answer the last whisper
/invite name, /leave: form or leave a party
/ignore name, /unignore name, /ignore to list
↑ recalls what you typed. // says a slash`;

const maxNameWords = 10;

/** Throws an Error that is meant for the player if the line makes no sense. */
export function parseCommand(typed: string, { audience, replyTo, names }: Situation): Command {
  const line = typed.trim();
  if (line.startsWith("//")) return say(audience, line.slice(1));
  if (!line.startsWith("/")) return say(audience, line);

  const [word, rest] = firstWord(line);
  switch (word.toLowerCase()) {
    case "/m":
    case "/map":
      return say({ channel: Channel.MAP, to: "" }, rest);
    case "/p":
    case "/party":
      return say({ channel: Channel.PARTY, to: "" }, rest);
    case "/g":
    case "/global":
      return say({ channel: Channel.GLOBAL, to: "" }, rest);
    case "/w":
    case "/whisper": {
      const [to, text] = leadingName(rest, names);
      if (!to) throw new Error("Say who to whisper to: /w name message");
      return say({ channel: Channel.WHISPER, to }, text);
    }
    case "/r":
    case "/reply":
      if (!replyTo) throw new Error("Nobody has whispered to you yet");
      return say({ channel: Channel.WHISPER, to: replyTo }, rest);
    case "/invite":
      return { kind: "invite", name: onlyName(word, rest) };
    case "/ignore":
      return rest ? { kind: "ignore", name: onlyName(word, rest) } : { kind: "listIgnored" };
    case "/unignore":
      return { kind: "unignore", name: onlyName(word, rest) };
    case "/leave":
      return { kind: "leave" };
    case "/help":
    case "/?":
      return { kind: "help" };
    default:
      throw new Error("There is no such command: /help lists them");
  }
}

function say(audience: Audience, text: string): Command {
  return text ? { kind: "say", audience, text } : { kind: "switch", audience };
}

function firstWord(text: string): [word: string, rest: string] {
  const [word = ""] = text.split(/\s/, 1);
  return [word, text.slice(word.length).trim()];
}

// Phones curl the quotes that one types.
function quotedName(text: string): [name: string, rest: string] | undefined {
  const [whole, name = ""] = /^["“„]([^"“”]*)["“”]/.exec(text) ?? [];
  return whole ? [tidyName(name), text.slice(whole.length).trim()] : undefined;
}

/** Splits off a name in quotes, or else the longest known name, or else one word. */
function leadingName(text: string, names: string[]): [name: string, rest: string] {
  const quoted = quotedName(text);
  if (quoted) return quoted;
  const words = text.split(/\s+/);
  for (let count = Math.min(words.length, maxNameWords); count > 0; count--) {
    const start = words.slice(0, count).join(" ");
    const known = names.find((name) => sameName(name, start));
    if (known) return [known, words.slice(count).join(" ")];
  }
  return firstWord(text);
}

function onlyName(command: string, text: string): string {
  const quoted = quotedName(text);
  const name = quoted?.[1] === "" ? quoted[0] : tidyName(text);
  if (!name) throw new Error(`Give a name: ${command.toLowerCase()} name`);
  return name;
}
