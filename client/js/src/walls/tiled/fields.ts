import type { Vec } from "../vec.js";

/** A JSON object whose fields are checked as they are read. One that is absent reads as zero. */
export class Fields {
  readonly raw: Readonly<Record<string, unknown>>;

  constructor(value: unknown, name: string) {
    value ??= {};
    if (typeof value !== "object" || Array.isArray(value)) throw unexpected(name, value);
    this.raw = value as Record<string, unknown>;
  }

  has(name: string): boolean {
    return (this.raw[name] ?? undefined) !== undefined;
  }

  number(name: string): number {
    const value = this.raw[name] ?? 0;
    if (typeof value !== "number" || !Number.isFinite(value)) throw unexpected(name, value);
    return value;
  }

  integer(name: string): number {
    const value = this.number(name);
    if (!Number.isInteger(value)) throw unexpected(name, value);
    return value;
  }

  vec(x: string, y: string): Vec {
    return { x: this.number(x), y: this.number(y) };
  }

  text(name: string): string {
    const value = this.raw[name] ?? "";
    if (typeof value !== "string") throw unexpected(name, value);
    return value;
  }

  flag(name: string): boolean {
    const value = this.raw[name] ?? false;
    if (typeof value !== "boolean") throw unexpected(name, value);
    return value;
  }

  child(name: string): Fields {
    return new Fields(this.raw[name], name);
  }

  list(name: string): Fields[] {
    const value = this.raw[name] ?? [];
    if (!Array.isArray(value)) throw unexpected(name, value);
    return value.map((element) => new Fields(element, name));
  }
}

function unexpected(name: string, value: unknown): Error {
  return new Error(`it is not as Tiled 1.2 or later saves it: "${name}" has an unexpected ${Array.isArray(value) ? "array" : typeof value}`);
}

/** Returns an error that says where another arose. */
export function within(place: string, cause: unknown): Error {
  return new Error(`${place}: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
}

export const quote = (text: string): string => JSON.stringify(text);
