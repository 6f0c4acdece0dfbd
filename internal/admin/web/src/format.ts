function short(value: number): string {
  return String(value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

export function duration(ms: number): string {
  if (ms >= 1000) return `${short(ms / 1000)} s`;
  return ms > 0 && ms < 1 ? `${Math.round(ms * 1000)} µs` : `${short(ms)} ms`;
}

export function rate(bytes: number): string {
  if (bytes >= 1e6) return `${short(bytes / 1e6)} MB/s`;
  return bytes >= 1e3 ? `${short(bytes / 1e3)} kB/s` : `${Math.round(bytes)} B/s`;
}

export function count(n: number, noun: string): string {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** The colour of a world's table, which is the same in every panel. */
export function tableColour(index: number): string {
  return `hsl(${(200 + index * 137.5) % 360} 75% 68%)`;
}
