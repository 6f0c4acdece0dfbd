// One service's saved state, rows and timers.

import { read, type Appointment, type SavedMessage, type SavedRow, type SavedService, type SavedTable } from "./api.js";
import { find, list, make, write } from "./dom.js";
import { count, span } from "./format.js";
import { pager } from "./pager.js";

const rowKey = find("row-key", HTMLInputElement);
const [rowPages, timerPages] = [pager(find("row-pager"), refresh), pager(find("timer-pager"), refresh)];
let shown: SavedService | undefined;
let table = "";
let latestRefresh = 0;

function textOf(message: SavedMessage | null, indent?: number): string {
  if (!message) return "Damaged";
  const json = JSON.stringify(message.body ?? message.byNumber ?? {}, null, indent ?? 1);
  return (indent ? json : json.replace(/\n */g, " ")) + (message.note ? `\n${message.note}` : "");
}

function timeOf(appointment: Appointment | null): string {
  if (!appointment) return "";
  const { at, due, failures, cause } = appointment;
  const left = due - (shown?.now ?? due);
  const date = `${new Date(at * 1000).toISOString().slice(0, 19).replace("T", " ")} UTC`;
  const wait = left > 0 ? `in ${span(left)}` : `due for ${span(-left)}`;
  return failures > 0 ? `${date}\n${count(failures, "failure")}, next try ${wait}: ${cause}` : `${date}, ${wait}`;
}

/** Returns a function that shows lines of a table, each with a name, its cells, and whether it needs a look. */
function lines(id: string) {
  return list<{ cells: string[]; bad: boolean }>(
    find(id),
    ({ cells }) => cells[0],
    ({ cells }) => {
      const texts = cells.map(() => make("div"));
      const element = make("tr", "", ...texts.map((text) => make("td", "", text)));
      return {
        element,
        show(line) {
          element.className = line.bad ? "bad" : "";
          texts.forEach((text, i) => write(text, line.cells[i] ?? ""));
        },
      };
    },
  );
}

const [showRows, showTimers, showSchedules] = [lines("rows"), lines("timers"), lines("schedules")];

const showTables = list<SavedTable>(
  find("record-tables"),
  ({ name }) => name,
  ({ name }) => {
    const element = make("button");
    element.onclick = () => {
      table = name;
      startOver();
    };
    return {
      element,
      show({ rows }) {
        write(element, `${name} ${rows.toLocaleString("en")}`);
        element.ariaPressed = String(name === table);
      },
    };
  },
);

function startOver(): void {
  rowPages.reset();
  void refresh();
}

rowKey.oninput = startOver;

export function forgetService(): void {
  [shown, rowKey.value] = [undefined, ""];
  latestRefresh++;
  rowPages.reset();
  timerPages.reset();
}

/** A failure here is left to the next reading of the service to show. */
async function refresh(): Promise<void> {
  if (shown) await showService(shown).catch(() => undefined);
}

export async function showService(service: SavedService): Promise<void> {
  const mine = ++latestRefresh;
  const tables = service.tables.filter(({ name }) => name !== "");
  const current = tables.find(({ name }) => name === table) ?? tables[0];
  const none = { rows: [] as SavedRow[], next: "" };
  const [rows, timers] = await Promise.all([
    current ? read("service/rows", { service: service.address, table: current.name, prefix: rowKey.value, after: rowPages.after() }) : none,
    read("service/rows", { service: service.address, after: timerPages.after() }),
  ]);
  if (mine !== latestRefresh) return;
  [shown, table] = [service, current?.name ?? table];

  write(find("record-address"), service.address);
  write(find("record-version"), `version ${service.version}`);
  write(find("state-type"), service.state?.type ?? "");
  write(find("state"), service.state ? textOf(service.state, 2) : "Empty");

  find("rows-card").hidden = !current;
  const facts = [rows.rows.find(({ message }) => message)?.message?.type, current?.indexes && `indexes: ${current.indexes}`, current?.upkeep];
  write(find("rows-note"), facts.filter(Boolean).join(" · "));
  showTables(tables);
  showRows(rows.rows.map(({ key, message }) => ({ cells: [key, textOf(message)], bad: !message })));
  rowPages.show(rows, rows.rows.length);

  const timerCount = service.tables.find(({ name }) => name === "")?.rows ?? 0;
  find("timers-card").hidden = timerCount + service.schedules.length === 0;
  write(find("timers-note"), `${count(timerCount, "timer")}, by name`);
  showSchedules(service.schedules.map((s) => ({ cells: [s.name, timeOf(s), s.rule], bad: s.failures > 0 })));
  showTimers(
    timers.rows.map(({ key, message, appointment }) => ({
      cells: [key, timeOf(appointment), `${message?.type ?? ""} ${textOf(message)}`],
      bad: appointment?.failures !== 0,
    })),
  );
  timerPages.show(timers, timers.rows.length + service.schedules.length);
}
