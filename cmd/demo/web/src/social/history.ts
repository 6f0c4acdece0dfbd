import { Channel } from "../gen/demo/v1/chat_pb.js";

/** A line of chat. One from the game itself has no channel and no speaker. */
export interface Entry {
  channel: Channel;
  text: string;
  from: string;
  to: string;
  /** Milliseconds since 1970. */
  at: number;
  unread: boolean;
}

/** Each channel has its own limit, so that a busy one cannot push out a whisper. */
export const linesPerChannel = 100;

/** The scroll-back, oldest first. */
export class ChatHistory {
  #entries: Entry[];

  /** Takes what `save` returned. Anything else counts as no history. */
  constructor(saved = "") {
    this.#entries = parse(saved);
  }

  get entries(): readonly Entry[] {
    return this.#entries;
  }

  add(entry: Entry): void {
    this.#entries.push(entry);
    const inChannel = this.#entries.filter(({ channel }) => channel === entry.channel);
    if (inChannel.length > linesPerChannel) this.#entries = this.#entries.filter((other) => other !== inChannel[0]);
  }

  save(): string {
    return JSON.stringify(this.#entries);
  }
}

function parse(saved: string): Entry[] {
  try {
    const entries: unknown = JSON.parse(saved);
    return Array.isArray(entries) ? entries.filter(isEntry) : [];
  } catch {
    return [];
  }
}

function isEntry(value: unknown): value is Entry {
  const { channel, text, from, to, at } = (value ?? {}) as Record<string, unknown>;
  return typeof channel === "number" && channel in Channel && typeof at === "number" && [text, from, to].every((field) => typeof field === "string");
}
