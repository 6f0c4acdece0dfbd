import type { Readable } from "node:stream";

/** Collects what a server process writes. */
export class ServerLog {
  readonly #texts: string[];

  constructor(...streams: Readable[]) {
    // Each stream has a text of its own, so that no line is cut by another's.
    this.#texts = streams.map(() => "");
    streams.forEach((stream, i) => stream.setEncoding("utf8").on("data", (chunk: string) => (this.#texts[i] += chunk)));
  }

  get text(): string {
    return this.#texts.join("");
  }

  /** Throws if the framework has panicked. A server lives through that, so nothing else may show it. Call it once the process has ended. */
  check(): void {
    if (this.text.includes("an actor panicked")) throw new Error(`The server logged a panic:\n${this.text}`);
  }
}
