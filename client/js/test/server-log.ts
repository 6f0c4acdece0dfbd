import type { Readable } from "node:stream";

/** Collects what a server process writes. */
export class ServerLog {
  readonly #chunks: string[][];

  constructor(...streams: Readable[]) {
    // Each stream's are kept apart, so that no line is cut by another's.
    this.#chunks = streams.map((stream) => {
      const chunks: string[] = [];
      stream.setEncoding("utf8").on("data", (chunk: string) => chunks.push(chunk));
      return chunks;
    });
  }

  get text(): string {
    return this.#chunks.flat().join("");
  }

  /** Throws if the framework has panicked. A server lives through that, so nothing else may show it. Call it once the process has ended. */
  check(): void {
    if (this.text.includes("an actor panicked")) throw new Error(`The server logged a panic:\n${this.text}`);
  }
}
