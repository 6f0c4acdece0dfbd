// Tiled saves a tileset or a template as XML unless told otherwise, even for a map in JSON.
// Node and workers have no DOMParser, so this reads the little of XML that Tiled writes.

interface Element {
  readonly name: string;
  readonly attrs: Map<string, string>;
  readonly children: Element[];
  text: string;
}

const numeric = "id gid firstgid x y width height rotation tilewidth tileheight".split(" ");
const entities: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };
const maxDepth = 1000;

/** Returns what Tiled would have saved for a tileset or a template in JSON. */
export function asJSON(text: string): unknown {
  const root = parse(text.replaceAll("\r\n", "\n"));
  if (root.name !== "tileset" && root.name !== "template") throw new Error("it is XML: save the map as JSON");
  return fieldsOf(root);
}

function parse(text: string): Element {
  const token = /<\?[^>]*>|<!--[^]*?-->|<!DOCTYPE[^>]*>|([^<]+)|<\/([\w:.-]+)\s*>|<([\w:.-]+)((?:\s+[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'))*)\s*(\/?)>/y;
  const top: Element = { name: "", attrs: new Map(), children: [], text: "" };
  const open = [top];
  const damaged = (at: number): Error => new Error(`its XML is damaged: line ${text.slice(0, at).split("\n").length}`);
  for (let at = 0; at < text.length; at = token.lastIndex) {
    const [match, parent] = [token.exec(text), open.at(-1)];
    if (!match || !parent || open.length > maxDepth) throw damaged(at);
    const [, characters, closes, name, attributes = "", empty] = match;
    if (characters) parent.text += plain(characters);
    if (closes && open.pop()?.name !== closes) throw damaged(at);
    if (!name) continue;
    const pairs = [...attributes.matchAll(/([\w:.-]+)\s*=\s*("[^"]*"|'[^']*')/g)];
    const element = { name, attrs: new Map(pairs.map(([, key = "", value = ""]) => [key, plain(value.slice(1, -1))])), children: [], text: "" };
    parent.children.push(element);
    if (!empty) open.push(element);
  }
  if (open.length !== 1 || !top.children[0]) throw damaged(text.length);
  return top.children[0];
}

const plain = (text: string): string =>
  text.replace(/&(?:#(\d+|x[\da-f]+)|(\w+));/gi, (all, code?: string, name?: string) => (code ? String.fromCodePoint(Number(`0${code}`)) : (entities[name ?? ""] ?? all)));

/** Leaves text that is no number as it is, for the error to name its field. */
const number = (text = ""): unknown => (text !== "" && Number.isFinite(Number(text)) ? Number(text) : text);

function fieldsOf(element: Element): Record<string, unknown> {
  const fields = Object.fromEntries([...element.attrs].map(([name, value]) => [name, numeric.includes(name) ? number(value) : value]));
  const all = (name: string): unknown[] => element.children.filter((child) => child.name === name).map(fieldsOf);
  if (element.name === "tileset") fields.tiles = all("tile");
  if (element.name === "objectgroup") fields.objects = all("object");
  if (element.name === "template") fields.object = all("object").at(-1);
  for (const child of element.children) {
    const { name, attrs, children } = child;
    if (["tileset", "tileoffset", "objectgroup", "text"].includes(name)) fields[name] = fieldsOf(child);
    if (["point", "ellipse", "capsule"].includes(name)) fields[name] = true;
    if (name === "image" && attrs.has("width")) Object.assign(fields, { imagewidth: number(attrs.get("width")), imageheight: number(attrs.get("height")) });
    if (name === "properties") fields[name] = children.map((p) => ({ name: p.attrs.get("name"), value: valueOf(p) }));
    if (name === "polygon" || name === "polyline") {
      fields[name] = (attrs.get("points")?.match(/\S+/g) ?? []).map((pair) => pair.split(",")).map(([x, y]) => ({ x: number(x), y: number(y) }));
    }
  }
  return fields;
}

function valueOf({ attrs, children, text }: Element): unknown {
  const [type = "", value = ""] = [attrs.get("type"), attrs.get("value")];
  if (["int", "float", "object"].includes(type)) return number(value);
  if (type === "bool") return value === "true";
  if (type === "class") return Object.fromEntries(children.flatMap((list) => list.children).map((p) => [p.attrs.get("name") ?? "", valueOf(p)]));
  return value + text; // several lines are kept as text
}
