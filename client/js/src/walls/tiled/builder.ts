import { box, faultOf, maxPoints, polygon, type Shape } from "../shape.js";
import { add, same, sub, zero, type Vec } from "../vec.js";
import { gidsOf } from "./data.js";
import { within, type Fields } from "./fields.js";
import { beside, type Files } from "./files.js";
import { placement, shapeOf, type Transform } from "./geometry.js";
import { flipDiagonal, idBits, Tileset, type Tile } from "./tileset.js";

const maxCells = 1 << 24;

/** What a layer gives to the walls. */
export type Role = "scenery" | "shaped" | "solid";

/** The tilesets that a file names, sorted by their first ids. */
export interface Palette {
  readonly file: string;
  readonly entries: readonly Fields[];
}

/** Collects a map's shapes, and makes those of its tiles. */
export class Builder {
  readonly shapes: Shape[] = [];
  readonly skipped: string[] = [];
  private readonly tilesets = new Map<Fields, Tileset>();
  private cells = 0;
  private points = 0;

  constructor(
    private readonly files: Files,
    readonly palette: Palette,
    private readonly cell: Vec,
  ) {}

  skip(what: string, why: string): void {
    this.skipped.push(`${what}: ${why}`);
  }

  add(shape: Shape): void {
    const fault = faultOf(shape);
    if (fault) throw new Error(fault);
    this.shapes.push(shape);
    this.spend(shape.points.length);
  }

  /** Counts what a small file can repeat many times. */
  spend(points: number): void {
    this.points += points;
    if (this.points > maxPoints) throw new Error(`the map has more than ${maxPoints} points and properties`);
  }

  async tile({ file, entries }: Palette, gid: number): Promise<Tile> {
    const id = gid & idBits;
    let [low, high] = [0, entries.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((entries[middle]?.integer("firstgid") ?? 0) > id) high = middle;
      else low = middle + 1;
    }
    const entry = entries[low - 1];
    if (!entry) throw new Error(`tile ${id} is in no tileset`);
    let fields = entry;
    if (entry.text("source")) {
      const path = beside(file, entry.text("source"));
      fields = await this.files.open(path).catch((error: unknown) => Promise.reject(within(`tileset ${path}`, error)));
    }
    const set = this.tilesets.get(fields) ?? new Tileset(fields, this.skip.bind(this));
    this.tilesets.set(fields, set);
    return set.tile(id - entry.integer("firstgid"));
  }

  addTile({ size, objects }: Tile, place: Transform, role: Role): void {
    if (objects.length === 0 && role === "solid") this.add(place.shape(box(0, 0, size.x, size.y)));
    for (const object of objects) this.add(shapeOf(object, place.of(placement(object))));
  }

  async addTiles(layer: Fields, offset: Vec, role: Role): Promise<void> {
    for (const chunk of layer.has("chunks") ? layer.list("chunks") : [layer]) {
      const [width, height] = [chunk.integer("width"), chunk.integer("height")];
      if (width < 0 || height < 0 || Math.max(width, height) > maxCells || width * height > maxCells - this.cells) {
        throw new Error(`it is ${width} by ${height} tiles, and the layers with walls may have ${maxCells} in all`);
      }
      this.cells += width * height;
      const gids = await gidsOf(chunk.raw.data, layer.text("compression"), width * height);
      if (gids.length !== width * height) throw new Error(`its data does not hold ${width} by ${height} tiles`);
      await this.addChunk(gids, width, chunk === layer ? zero : { x: chunk.integer("x"), y: chunk.integer("y") }, offset, role);
    }
  }

  /** Tiles that fill their cells are joined into boxes: along each row, and then with a box of the same columns in the row above. */
  private async addChunk(gids: Uint32Array, width: number, first: Vec, offset: Vec, role: Role): Promise<void> {
    const tiles = new Map<number, Tile>();
    const boxes = new Map<number, { corners: Vec[]; lastRow: number }>();
    const corner = (column: number, row: number): Vec => add({ x: (first.x + column) * this.cell.x, y: (first.y + row) * this.cell.y }, offset);
    const join = (start: number, end: number, row: number): void => {
      const [key, bottom] = [start * (width + 1) + end, [corner(end, row + 1), corner(start, row + 1)]];
      const above = boxes.get(key);
      if (above?.lastRow === row - 1) {
        above.corners.splice(2, 2, ...bottom);
        above.lastRow = row;
        return;
      }
      const corners = [corner(start, row), corner(end, row), ...bottom];
      boxes.set(key, { corners, lastRow: row });
      this.add(polygon(corners));
    };
    for (let row = 0; row * width < gids.length; row++) {
      for (let start = 0, column = 0; column <= width; column++) {
        const gid = column < width ? (gids[row * width + column] ?? 0) : 0;
        try {
          if (gid & idBits) {
            const tile = tiles.get(gid) ?? (await this.tile(this.palette, gid));
            if (tiles.size < 1 << 16) tiles.set(gid, tile);
            if (this.addCell(tile, gid, corner(column, row + 1), role)) continue;
          }
          if (start < column) join(start, column, row);
          start = column + 1;
        } catch (error) {
          throw within(`column ${first.x + column}, row ${first.y + row}`, error);
        }
      }
    }
  }

  /** Adds a tile's shapes, unless it reports that the tile is a wall that just fills its cell. */
  private addCell(tile: Tile, gid: number, bottomLeft: Vec, role: Role): boolean {
    const { set, size, objects } = tile;
    if (objects.length === 0) {
      if (role !== "solid") return false;
      if (same(size, this.cell) && same(set.offset, zero) && (!(gid & flipDiagonal) || size.x === size.y)) return true;
    }
    const drawn = set.fields.text("tilerendersize") === "grid" ? this.cell : size;
    this.addTile(tile, set.fit(size, drawn, gid).moved(sub(bottomLeft, { x: 0, y: drawn.y })), role);
    return false;
  }
}
