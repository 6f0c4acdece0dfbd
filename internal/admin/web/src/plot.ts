import type { Second } from "./api.js";
import { make, write, writeAll } from "./dom.js";

export interface Series {
  name: string;
  /** A class that gives a colour. */
  tone: string;
  value: (second: Second) => number;
}

/** Lines over the last so many seconds. A second without ticks is a gap. */
export class Lines {
  readonly element = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  private readonly paths;

  constructor(
    series: Series[],
    private readonly seconds: number,
  ) {
    this.element.setAttribute("viewBox", `0 0 ${seconds} 100`);
    this.element.setAttribute("preserveAspectRatio", "none");
    this.paths = series.map(({ tone, value }, i) => ({ value, area: i === 0 ? this.path(`${tone} area`) : null, line: this.path(tone) }));
  }

  path(className: string): SVGPathElement {
    const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
    path.setAttribute("class", className);
    this.element.prepend(path);
    return path;
  }

  /** Draws up to the Unix time end, and returns the value at the top. */
  draw(history: Second[], end: number): number {
    const top = roundUp(Math.max(0, ...this.paths.flatMap(({ value }) => history.map(value))));
    const x = (second: Second) => second.at - end + this.seconds;
    const runs: Second[][] = [];
    for (const second of history) {
      const run = runs.at(-1);
      if (run?.at(-1)?.at === second.at - 1) run.push(second);
      else runs.push([second]);
    }
    for (const { value, area, line } of this.paths) {
      const points = (run: Second[]) => run.map((second) => `${x(second)},${100 - (100 * value(second)) / top}`).join(" ");
      line.setAttribute("d", runs.map((run) => `M${points(run)}h0`).join(""));
      area?.setAttribute("d", runs.map((run) => `M${points(run)}V100h${1 - run.length}Z`).join(""));
    }
    return top;
  }
}

/** Returns a round number somewhat above a value. */
function roundUp(value: number): number {
  if (value === 0) return 2;
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([2, 3, 4, 6, 8, 10].find((step) => step * unit >= value * 1.05) ?? 12);
}

/** The last second that every running world has finished. */
export function lastSecond(now: number): number {
  return Math.floor(now - 1.1);
}

const span = 120;

/** Lines with a scale, and a legend that reads the newest second or the one under the pointer. */
export class Plot {
  private readonly lines;
  private readonly limit;
  private readonly cursor;
  private readonly scale = make("div", "scale");
  private readonly when = make("span");
  private readonly readings;
  private history: Second[] = [];
  private end = 0;
  private pointer: number | null = null;

  constructor(
    parent: HTMLElement,
    series: Series[],
    private readonly format: (value: number) => string,
  ) {
    this.lines = new Lines(series, span);
    this.limit = this.lines.path("limit");
    this.cursor = this.lines.path("cursor");
    this.lines.path("grid").setAttribute("d", [0, 50, 100].map((y) => `M0,${y}H${span}`).join(""));
    this.readings = series.map((one) => ({ ...one, element: make("span", one.tone) }));
    const svg = this.lines.element;
    const times = make("div", "times");
    writeAll(times, "span", ["2 min ago", "1 min ago", "now"]);
    parent.append(make("div", "legend", ...this.readings.map((reading) => reading.element), this.when), this.scale, svg, times);
    svg.onpointermove = (event) => {
      const box = svg.getBoundingClientRect();
      this.read(Math.round(((event.clientX - box.left) / box.width) * span));
    };
    svg.onpointerleave = () => this.read(null);
  }

  /** A limit is drawn once the lines come near it. */
  show(history: Second[], now: number, limit = Infinity): void {
    this.history = history;
    this.end = lastSecond(now);
    const top = this.lines.draw(history, this.end);
    writeAll(this.scale, "span", [this.format(top), this.format(top / 2), "0"]);
    this.limit.setAttribute("d", limit <= top ? `M0,${100 - (100 * limit) / top}H${span}` : "");
    this.read(this.pointer);
  }

  private read(pointer: number | null): void {
    this.pointer = pointer;
    const at = this.end - span + (pointer ?? span);
    const second = this.history.findLast((second) => second.at <= at && second.at >= at - (pointer === null ? 1 : 0));
    for (const { element, name, value } of this.readings) write(element, `${name} ${second ? this.format(value(second)) : "–"}`);
    write(this.when, pointer === null ? "" : `at ${new Date(at * 1000).toLocaleTimeString()}`);
    this.cursor.setAttribute("d", pointer === null ? "" : `M${pointer},0V100`);
  }
}
