/** A value, and those who want to hear when it changes. */
export class Watched<T> {
  #value: T;
  readonly #listeners: ((value: T, before: T) => void)[] = [];

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set(value: T): void {
    const before = this.#value;
    this.#value = value;
    for (const listener of this.#listeners) listener(value, before);
  }

  /** Calls the listener now, and after each `set`. */
  watch(listener: (value: T, before: T) => void): void {
    this.#listeners.push(listener);
    listener(this.#value, this.#value);
  }
}
