import { make, write } from "./dom.js";

export interface Pager {
  /** The cursor of the page in view. */
  after(): string;
  /** Goes back to the first page, for the next read. */
  reset(): void;
  show(page: { next: string }, rows: number): void;
}

/** Fills an element with the buttons that turn the pages of a list. Each turn calls refresh. */
export function pager(parent: HTMLElement, refresh: () => Promise<void>): Pager {
  const [note, previous, next] = [make("small"), make("button", "", "‹"), make("button", "", "›")];
  [previous.ariaLabel, next.ariaLabel] = ["Previous page", "Next page"];
  previous.type = next.type = "button";
  parent.append(note, previous, next);
  let cursors: string[] = [];
  const turnTo = (wanted: string[]) => {
    cursors = wanted;
    previous.disabled = next.disabled = true;
    void refresh();
  };
  previous.onclick = () => turnTo(cursors.slice(0, -1));
  return {
    after: () => cursors.at(-1) ?? "",
    reset: () => (cursors = []),
    show(page, rows) {
      const alone = cursors.length === 0 && !page.next;
      write(note, rows === 0 ? "None found" : `Page ${cursors.length + 1}`);
      parent.hidden = alone && rows > 0;
      previous.hidden = next.hidden = alone;
      previous.disabled = cursors.length === 0;
      next.disabled = !page.next;
      next.onclick = () => turnTo([...cursors, page.next]);
    },
  };
}
