// What the browser keeps. Where storage is forbidden, the game works but forgets.

/** One stored string, which is empty until it is set. */
export class Remembered {
  readonly #storage: "localStorage" | "sessionStorage";
  readonly #key: string;
  #fallback = "";

  constructor(scope: "browser" | "tab", key: string) {
    this.#storage = scope === "browser" ? "localStorage" : "sessionStorage";
    this.#key = `tactus.demo.${key}`;
  }

  get value(): string {
    try {
      return window[this.#storage].getItem(this.#key) ?? this.#fallback;
    } catch {
      return this.#fallback;
    }
  }

  set value(value: string) {
    try {
      window[this.#storage].setItem(this.#key, value);
    } catch {
      this.#fallback = value;
    }
  }
}
