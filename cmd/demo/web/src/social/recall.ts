const limit = 50;

/** Steps through what the player typed before, as a shell does, and back to the unfinished draft. */
export class Recall {
  #lines: string[] = []; // newest first
  #position = -1; // at the draft
  #draft = "";

  add(line: string): void {
    this.#lines = [line, ...this.#lines.filter((other) => other !== line)].slice(0, limit);
    this.#position = -1;
  }

  /** Returns what the box should hold in place of `shown`, one step back (1) or forward (-1). */
  step(by: 1 | -1, shown: string): string {
    if (shown !== this.#lines[this.#position]) [this.#position, this.#draft] = [-1, shown];
    this.#position = Math.max(-1, Math.min(this.#position + by, this.#lines.length - 1));
    return this.#lines[this.#position] ?? this.#draft;
  }
}
