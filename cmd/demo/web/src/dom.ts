type Tags = HTMLElementTagNameMap;
export type Child = Node | string | false | undefined;

/** An element's own properties, such as className or onclick, less those that parse markup. */
type Properties<T> = Partial<Omit<T, "attributes" | "innerHTML" | "outerHTML" | "srcdoc" | "style" | "dataset">> & { attributes?: Record<string, string> };

/**
 * Makes an element, from its class name or its properties. Strings become text, never markup,
 * so they may come from players. Children that are false or undefined are left out.
 */
export function make<Tag extends keyof Tags>(tag: Tag, properties: string | Properties<Tags[Tag]> = {}, ...children: Child[]): Tags[Tag] {
  const made = document.createElement(tag);
  const { attributes = {}, ...rest }: { attributes?: Record<string, string>; className?: unknown } =
    typeof properties === "string" ? { className: properties } : properties;
  Object.assign(made, rest);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  fill(made, ...children);
  return made;
}

/** Replaces an element's children, taking them as `make` does. */
export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

/** Makes a button that submits no form. The class may be "primary" or "danger", and "small". */
export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
  return make("button", { type: "button", className, onclick }, label);
}

/** Returns one of index.html's elements. */
export function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${type.name} with the id "${id}"`);
  return found;
}

/** Sets an element's text, unless it has it already: a screen reader would read it out again. */
export function setText(target: Element, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** Returns what to tell the player of a failure. */
export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
