// Which tables and fields the snapshots' bytes go on.

import type { Contents } from "./api.js";
import { find, list, make, write } from "./dom.js";
import { rate, tableColour } from "./format.js";

const windowSeconds = 10;
/** Fields with less of the total than this share one bar. */
const smallShare = 0.01;

interface Bar {
  table: string;
  field?: string;
  colour: string;
  bytes: number;
}

const showBars = list<Bar & { share: number; seconds: number }>(
  find("usage"),
  (bar) => JSON.stringify([bar.table, bar.field]),
  ({ table, field }) => {
    const [bar, flow, percent] = [make("i"), make("span", "number"), make("small", "number")];
    return {
      element: make("div", field ? "field" : "table", make("span", "", field ?? table), make("span", "", bar), flow, percent),
      show({ colour, bytes, share, seconds }) {
        bar.style.color = colour;
        bar.style.width = `${100 * share}%`;
        write(flow, rate(bytes / seconds));
        write(percent, `${Math.round(100 * share)}%`);
      },
    };
  },
);

/** The server's counts only grow while somebody looks, so rates come from the difference between two looks. */
let looks: Contents[] = [];

export function forgetUsage(): void {
  looks = [];
}

export function showUsage(now: Contents): void {
  looks = [...looks.filter((look) => look.seconds <= now.seconds && look.seconds >= now.seconds - windowSeconds && look.bytes <= now.bytes), now];
  const first = looks[0] ?? now;
  const [seconds, total] = [now.seconds - first.seconds, now.bytes - first.bytes];
  if (total === 0) {
    write(find("usage-note"), seconds < 1 ? "measuring…" : "no snapshots are being sent");
    showBars([]);
    return;
  }
  const groups = now.tables.map(({ name: table, fields }, t) => {
    const colour = tableColour(t);
    const bars = fields.map(({ name, bytes }, f) => ({ table, field: name, colour, bytes: bytes - (first.tables[t]?.fields[f]?.bytes ?? 0) }));
    const [large, small] = [bars.filter((bar) => bar.bytes >= total * smallShare), bars.filter((bar) => bar.bytes < total * smallShare)];
    const rest = { table, field: "(the rest)", colour, bytes: large.length > 0 ? sum(small) : 0 };
    return { table, colour, bytes: sum(bars), fields: [...ranked(large), ...ranked([rest])] };
  });
  const overhead = { table: "(ids and headers)", colour: "var(--dim)", bytes: total - sum(groups), fields: [] };
  const bars: Bar[] = ranked([...groups, overhead]).flatMap((group) => [group, ...group.fields]);
  showBars(bars.map((bar) => ({ ...bar, share: bar.bytes / total, seconds })));
  write(find("usage-note"), `over the last ${Math.ceil(seconds)} s`);
}

function sum(bars: Bar[]): number {
  return bars.reduce((total, bar) => total + bar.bytes, 0);
}

function ranked<B extends Bar>(bars: B[]): B[] {
  return bars.filter((bar) => bar.bytes > 0).sort((a, b) => b.bytes - a.bytes);
}
