// The life of the page that a client runs in. In Node or a worker there is none, and nothing here fires.

export function inPage(): boolean {
  return typeof document === "object";
}

/** Listens to events of the window, and returns what stops that. */
export function onPage(types: string[], listener: (event: Event) => void): () => void {
  if (!inPage()) return () => undefined;
  for (const type of types) addEventListener(type, listener);
  return () => types.forEach((type) => removeEventListener(type, listener));
}

/** Calls back when the browser comes back online, or the page into view. */
export function onWake(woke: () => void): () => void {
  return onPage(["online", "pageshow", "visibilitychange"], ({ type }) => {
    if (type !== "visibilitychange" || !document.hidden) woke();
  });
}
