// A page of one table's entities, and the whole of the one that is picked.

import type { Contents, Entity, Params, Table } from "./api.js";
import { find, list, make, write, writeAll } from "./dom.js";
import { tableColour } from "./format.js";

let table = "";
let picked = 0;
/** Where each page so far began. Pages of large entities are shorter. */
let offsets: number[] = [];
let pageLength = 0;

export function forgetEntities(): void {
  [table, picked, offsets] = ["", 0, []];
}

/** Picks an entity, or with the same id or zero, none. */
export function pick(id: number): void {
  picked = id === picked ? 0 : id;
}

export function entityQuery(): Params {
  return { table, offset: String(offsets.at(-1) ?? 0), entity: String(picked) };
}

const previous = find("previous", HTMLButtonElement);
const next = find("next", HTMLButtonElement);
previous.onclick = () => offsets.pop();
next.onclick = () => offsets.push((offsets.at(-1) ?? 0) + pageLength);

const showTabs = list<Table & { colour: string }>(
  find("tables"),
  ({ name }) => name,
  ({ name }) => {
    const [dot, size] = [make("span", "", "● "), make("small")];
    const element = make("button", "", dot, `${name} `, size);
    element.onclick = () => ([table, offsets] = [name, []]);
    return {
      element,
      show({ type, count, colour }) {
        dot.style.color = colour;
        element.title = type;
        element.ariaPressed = String(name === table);
        write(size, String(count));
      },
    };
  },
);

const showRows = list<{ id: number; cells: string[] }>(
  find("entities"),
  ({ id }) => id,
  ({ id }) => {
    const element = make("tr");
    element.tabIndex = 0;
    element.onclick = () => pick(id);
    element.onkeydown = (event) => {
      if (event.key === "Enter") pick(id);
    };
    return {
      element,
      show({ cells }) {
        element.classList.toggle("picked", id === picked);
        writeAll(element, "td", cells);
      },
    };
  },
);

function cell(value: unknown): string {
  if (typeof value === "number") return Number.isInteger(value) ? String(value) : value.toFixed(2);
  if (value === undefined) return "";
  return (typeof value === "string" ? value : JSON.stringify(value)).slice(0, 200);
}

function describe({ id, table, owner, state }: Entity): string {
  return `${table} #${id}${owner ? `, owned by ${owner}` : ""}\n${JSON.stringify(state, null, 2)}`;
}

export function showEntities({ tables, page, entity }: Contents): void {
  table ||= tables.toSorted((a, b) => b.count - a.count)[0]?.name ?? "";
  showTabs(tables.map((one, i) => ({ ...one, colour: tableColour(i) })));

  const columns = [...new Set(page.flatMap(({ state }) => Object.keys(state)))];
  writeAll(find("entity-columns"), "th", page.length > 0 ? ["#", "(owner)", ...columns] : []);
  showRows(page.map(({ id, owner, state }) => ({ id, cells: [String(id), owner, ...columns.map((name) => cell(state[name]))] })));

  const [offset, total] = [offsets.at(-1) ?? 0, tables.find(({ name }) => name === table)?.count ?? 0];
  if (offset >= total) offsets.pop();
  pageLength = page.length;
  previous.disabled = offset === 0;
  next.disabled = offset + pageLength >= total;
  write(find("page-note"), pageLength > 0 ? `${offset + 1}–${offset + pageLength} of ${total}` : "");

  const whole = find("entity");
  whole.hidden = !entity;
  if (entity) write(whole, describe(entity));
}
