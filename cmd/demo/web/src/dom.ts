/** Returns one of index.html's elements. */
export function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${type.name} with the id "${id}"`);
  return found;
}

/** Makes an element. Strings become text, never markup, so they may come from players. */
export function make(tag: keyof HTMLElementTagNameMap, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Sets an element's text, unless it has it already: a screen reader would read it out again. */
export function setText(id: string, text: string): void {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
}

/** Tells style.css which parts of the page to show. */
export function setState(state: "form" | "connecting" | "playing" | "dead" | "watching" | "closed"): void {
  if (document.body.dataset.state !== state) document.body.dataset.state = state;
}
