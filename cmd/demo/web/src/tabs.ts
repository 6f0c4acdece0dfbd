import { make } from "./dom.js";
import { Badge } from "./windows.js";

export interface Tab {
  id: string;
  label: string;
  /** Several tabs may share one. */
  panel: HTMLElement;
}

/** A row of tabs, which the arrow keys move along. The caller puts `list` and the panels in the page. The first is selected. */
export class Tabs {
  readonly list: HTMLElement;
  onSelect: ((id: string) => void) | undefined;
  readonly #tabs: (Tab & { button: HTMLButtonElement; badge: Badge })[];
  #selected = "";

  constructor(label: string, tabs: Tab[]) {
    this.#tabs = tabs.map((tab) => {
      const badge = new Badge();
      const button = make("button", { type: "button", role: "tab", onclick: () => this.select(tab.id) }, tab.label, badge.element);
      return { ...tab, button, badge };
    });
    const buttons = this.#tabs.map(({ button }) => button);
    this.list = make("div", { className: "tabs", role: "tablist", ariaLabel: label, onkeydown: (event) => this.#move(event) }, ...buttons);
    this.select(tabs[0]?.id ?? "");
  }

  get selected(): string {
    return this.#selected;
  }

  select(id: string): void {
    this.#selected = id;
    const chosen = this.#tabs.find((tab) => tab.id === id);
    for (const tab of this.#tabs) {
      tab.button.ariaSelected = String(tab === chosen);
      tab.button.tabIndex = tab === chosen ? 0 : -1;
      tab.panel.hidden = tab.panel !== chosen?.panel;
    }
    if (chosen) Object.assign(chosen.panel, { role: chosen.panel.role ?? "tabpanel", ariaLabel: chosen.label });
    this.onSelect?.(id);
  }

  setBadge(id: string, count: number): void {
    this.#tabs.find((tab) => tab.id === id)?.badge.set(count);
  }

  #move(event: KeyboardEvent): void {
    const at = this.#tabs.findIndex(({ id }) => id === this.#selected);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % this.#tabs.length, Home: 0, End: -1 }[event.key];
    const tab = to === undefined ? undefined : this.#tabs.at(to);
    if (!tab) return;
    event.preventDefault();
    this.select(tab.id);
    tab.button.focus();
  }
}
