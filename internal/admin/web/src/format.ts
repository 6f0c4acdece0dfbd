function short(value: number): string {
  return String(value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

export function duration(ms: number): string {
  if (ms >= 1000) return `${short(ms / 1000)} s`;
  return ms > 0 && ms < 1 ? `${Math.round(ms * 1000)} µs` : `${short(ms)} ms`;
}

/** A long time, in its two largest units. */
export function span(seconds: number): string {
  const [minutes, hours, days] = [Math.floor(seconds / 60), Math.floor(seconds / 3600), Math.floor(seconds / 86_400)];
  if (days > 0) return `${days} d ${hours % 24} h`;
  if (hours > 0) return `${hours} h ${minutes % 60} min`;
  return minutes > 0 ? `${minutes} min ${Math.floor(seconds % 60)} s` : `${Math.floor(seconds)} s`;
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
