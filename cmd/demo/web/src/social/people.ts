import type { Context } from "../context.js";
import { element, fill, make } from "../dom.js";
import { nameKey, sameName } from "./names.js";

const maxKnown = 100;

/** The other players that the page has come across, and the ones that it ignores. */
export class People {
  readonly #context: Context;
  readonly #known = new Set<string>(); // the latest last
  readonly #suggestions = make("datalist", { id: "known-names" });
  #ignored = new Set<string>();

  constructor(context: Context) {
    this.#context = context;
    element("game", HTMLElement).append(this.#suggestions);
    context.options.watch(({ ignored }) => (this.#ignored = new Set(ignored.map(nameKey))));
    context.party.watch(({ members, invitations }) => {
      for (const { name } of members) this.meet(name);
      for (const { from } of invitations) this.meet(from);
    });
  }

  /** Those met lately, and those in view. */
  get names(): string[] {
    const inView = [...this.#context.scene.value.bodies.values()].filter(({ player }) => player).map(({ name }) => name);
    return [...new Set([...this.#known].reverse().concat(inView))].filter((name) => !this.isMe(name));
  }

  meet(name: string): void {
    this.#known.delete(name);
    if (name) this.#known.add(name);
    const [oldest = ""] = this.#known;
    if (this.#known.size > maxKnown) this.#known.delete(oldest);
  }

  /** Makes a box for a name, which suggests the known ones. */
  nameBox(properties: { placeholder?: string; ariaLabel?: string; className?: string } = {}): HTMLInputElement {
    const onfocus = () => fill(this.#suggestions, ...this.names.map((value) => make("option", { value })));
    const box = make("input", { ...properties, dir: "auto", autocomplete: "off", spellcheck: false, onfocus });
    box.setAttribute("list", this.#suggestions.id);
    return box;
  }

  isMe(name: string): boolean {
    return sameName(name, this.#context.account.value.name);
  }

  ignores(name: string): boolean {
    return this.#ignored.size > 0 && this.#ignored.has(nameKey(name));
  }

  /** Resolves to whether the change was saved. If not, the player has been told why. */
  async setIgnored(name: string, ignored: boolean): Promise<boolean> {
    await this.#context.changeOptions((options) => {
      options.ignored = options.ignored.filter((other) => !sameName(other, name));
      if (ignored) options.ignored.push(name);
    });
    return this.ignores(name) === ignored;
  }
}
