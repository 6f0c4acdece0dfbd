import { Fields, within } from "./fields.js";
import { asJSON } from "./xml.js";

const maxBytes = 16 << 20;

/** Reads a map and the files that it names, each once. */
export class Files {
  private readonly opened = new Map<string, Promise<Fields>>();
  private size = 0;

  constructor(private readonly read: (path: string) => string | Promise<string>) {}

  open(path: string): Promise<Fields> {
    const fields = this.opened.get(path) ?? this.parse(path);
    this.opened.set(path, fields);
    return fields;
  }

  private async parse(path: string): Promise<Fields> {
    const whole = await this.read(path);
    this.size += whole.length;
    if (this.size > maxBytes) throw new Error(`the map's files take more than ${maxBytes >> 20} MiB`);
    const text = whole.replace(/^\uFEFF/, "");
    if (text.trimStart().startsWith("<")) return new Fields(asJSON(text), "");
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch (error) {
      throw within("it is not JSON in UTF-8", error);
    }
    return new Fields(value, "");
  }
}

/** Resolves a path that one file gives for another. */
export function beside(file: string, relative: string): string {
  const parts = file.split("/").slice(0, -1);
  for (const part of relative.split(/[/\\]/)) {
    if (part === ".." && !["..", ".", "", undefined].includes(parts.at(-1))) parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  return parts.join("/");
}

export async function fetchText(path: string): Promise<string> {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`its server answers ${response.status}`);
  return response.text();
}
