import { add, scale, sub, type Vec } from "../vec.js";
import { quote, type Fields } from "./fields.js";
import { Transform, unusable } from "./geometry.js";

// The high bits of a global tile id. The fourth matters only on hexagonal maps.
const flipHorizontal = 1 << 31;
const flipVertical = 1 << 30;
export const flipDiagonal = 1 << 29;
export const idBits = (1 << 28) - 1;

export interface Tile {
  readonly set: Tileset;
  readonly size: Vec;
  /** Its collision objects that have a shape. */
  readonly objects: readonly Fields[];
}

export class Tileset {
  readonly offset: Vec;
  private readonly described: Map<number, Fields>;
  private readonly tiles = new Map<Fields | undefined, Tile>();

  constructor(
    readonly fields: Fields,
    private readonly skip: (what: string, why: string) => void,
  ) {
    if (fields.number("tilewidth") <= 0 || fields.number("tileheight") <= 0) {
      throw new Error(`tileset ${quote(fields.text("name"))}: its tilewidth and tileheight must be above 0`);
    }
    this.offset = fields.child("tileoffset").vec("x", "y");
    this.described = new Map(fields.list("tiles").map((tile) => [tile.integer("id"), tile]));
  }

  tile(id: number): Tile {
    const own = this.described.get(id);
    const known = this.tiles.get(own);
    if (known) return known;
    const side = (name: string): number => (own ? own.number(name) || own.number(`image${name}`) : 0) || this.fields.number(`tile${name}`);
    const objects = (own?.child("objectgroup").list("objects") ?? []).filter((object) => {
      const why = unusable(object);
      if (why) this.skip(`tileset ${quote(this.fields.text("name"))}: tile ${id}: object ${object.integer("id")}`, why);
      return !why;
    });
    const tile = { set: this, size: { x: side("width"), y: side("height") }, objects };
    this.tiles.set(own, tile);
    return tile;
  }

  /**
   * Draws a tile of a size in a box whose top left is the origin, as Tiled does. A diagonal flip
   * comes before the others, and leaves the bottom left where it was.
   */
  fit(size: Vec, box: Vec, gid: number): Transform {
    let [sx, sy] = [box.x / size.x, box.y / size.y];
    if (this.fields.text("fillmode") === "preserve-aspect-fit") sx = sy = Math.min(sx, sy);
    let [x, y] = [{ x: sx, y: 0 }, { x: 0, y: sy }];
    let middle = add(scale(box, 0.5), new Transform(x, y).vector(this.offset));
    if (gid & flipDiagonal) {
      [x, y] = [{ x: 0, y: sx }, { x: sy, y: 0 }];
      const shift = (box.y - box.x) / 2;
      middle = add(middle, { x: shift, y: shift });
    }
    if (gid & flipHorizontal) [x.x, y.x] = [0 - x.x, 0 - y.x];
    if (gid & flipVertical) [x.y, y.y] = [0 - x.y, 0 - y.y];
    const turned = new Transform(x, y);
    return turned.moved(sub(middle, turned.vector(scale(size, 0.5))));
  }
}

/** The top left of a tile object's box, from the object's origin. */
export function cornerOf(box: Vec, alignment = ""): Vec {
  if (alignment === "" || alignment === "unspecified") alignment = "bottomleft";
  const share = (none: string, whole: string): number => (alignment.includes(none) ? 0 : alignment.includes(whole) ? 1 : 0.5);
  return { x: 0 - box.x * share("left", "right"), y: 0 - box.y * share("top", "bottom") };
}
