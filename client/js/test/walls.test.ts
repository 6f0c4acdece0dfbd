import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { add, box, circle, direction, line, loadTiled, polygon, Walls, type Hit, type Level, type Shape, type Vec } from "../src/walls/index.js";

const text = (path: string): string => readFileSync(join(import.meta.dirname, "../../../walls", path), "utf8");
const read = (path: string): string => text(`tiled/testdata/${path}`);
const layers = { solid: ["walls"], shaped: ["floor"], read };

interface Vectors {
  directions: { degrees: number; result: Vec }[];
  shapes: Shape[];
  moves: { from: Vec; by: Vec; radius: number; slide: Vec; cast: Hit | null; fits: boolean; sees: boolean }[];
}

test("every result has the bits of Go's", () => {
  const { directions, shapes, moves } = JSON.parse(text("testdata/vectors.json")) as Vectors;
  expect(directions.map(({ degrees }) => ({ degrees, result: direction(degrees) }))).toEqual(directions);
  const walls = new Walls(shapes);
  for (const move of moves) {
    const { from, by, radius } = move;
    const [slide, cast] = [walls.slide(from, by, radius), walls.cast(from, by, radius) ?? null];
    expect({ from, by, radius, slide, cast, fits: walls.fits(from, radius), sees: walls.sees(from, add(from, by)) }).toEqual(move);
  }
});

test("a body slides along a box", () => {
  const level = new Walls([box(100, 0, 20, 200), circle(50, 300, 30)]);
  const body = level.slide({ x: 50, y: 50 }, { x: 80, y: 60 }, 10);
  expect([body.x, body.y].map(Math.round)).toEqual([90, 110]);
});

test("an invalid shape is named, and a move that is not finite is none", () => {
  expect(() => new Walls([box(0, 0, 1, 1), line([])])).toThrow("shape 1: it has no points");
  expect(() => new Walls([polygon([{ x: 0, y: 0 }])])).toThrow("takes 3 points");
  expect(() => new Walls([circle(NaN, 0, 1)])).toThrow("(NaN, 0)");
  expect(new Walls([]).slide({ x: 1, y: 2 }, { x: NaN, y: 1 }, 1)).toEqual({ x: 1, y: 2 });
});

const plain = ({ walls, ...rest }: Level): unknown => ({ shapes: walls.shapes, ...rest });

test.each(["csv", "base64", "zlib", "gzip", "json-parts", "xml-parts", "infinite", "newer"])("the map %s loads as in Go", async (name) => {
  const golden = ["infinite", "newer"].includes(name) ? name : "every";
  expect(plain(await loadTiled(`${name}.tmj`, name === "newer" ? { read } : layers))).toEqual(JSON.parse(read(`${golden}.level.json`)));
});

function small(map: object = {}, layer: object = {}): string {
  const layers = [{ type: "tilelayer", name: "walls", width: 2, height: 1, data: [0, 1], ...layer }];
  return JSON.stringify({ orientation: "orthogonal", tilewidth: 8, tileheight: 8, layers, tilesets: [{ firstgid: 1, tilewidth: 8, tileheight: 8 }], ...map });
}

const parse = (map: string): Promise<Level> => loadTiled("map.tmj", { read: (path) => (path === "map.tmj" ? map : read(path)) });

test("a refusal names its cause", async () => {
  for (const c of JSON.parse(read("refused.json")) as { says: string; text?: string; map?: object; layer?: object }[]) {
    await expect(parse(c.text ?? small(c.map, c.layer))).rejects.toThrow(c.says);
  }
  await expect(loadTiled("zstd.tmj", layers)).rejects.toThrow('compression is "zstd": set');
  await expect(parse(" ".repeat(17 << 20))).rejects.toThrow("more than 16 MiB");
  const data = deflateSync(Buffer.alloc(1 << 24)).toString("base64");
  await expect(parse(small({}, { compression: "zlib", data }))).rejects.toThrow("does not hold 2 by 1 tiles");
  expect((await parse(`\uFEFF${small()}`)).walls.shapes).toEqual([box(8, 0, 8, 8)]);
});
