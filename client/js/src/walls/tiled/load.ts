import { add, scale, zero, type Vec } from "../vec.js";
import { Walls } from "../walls.js";
import { Builder, type Palette, type Role } from "./builder.js";
import { Fields, quote, within } from "./fields.js";
import { beside, fetchText, Files } from "./files.js";
import { placement, shapeOf, unusable } from "./geometry.js";
import { cornerOf, flipDiagonal } from "./tileset.js";

const maxDepth = 64;

/** A layer's name matches in any letter case, and a group's stands for all in it. With no names at all, solid is "walls". */
export interface TiledOptions {
  /** The layers in which every object and tile is a wall. A tile counts by its collision shapes or, if it has none, whole. */
  solid?: readonly string[];
  /** The layers in which only the tiles' collision shapes are walls. */
  shaped?: readonly string[];
  /** Returns the text of the map, or of a tileset or template. The default fetches it. */
  read?: (path: string) => string | Promise<string>;
}

/** What a map holds, in its pixels, with y downwards. */
export interface Level {
  readonly walls: Walls;
  /** The map's width and height. An infinite map may reach beyond it. */
  readonly size: Vec;
  /** All that is on the object layers, such as spawn points. */
  readonly objects: readonly LevelObject[];
  /** Names each thing that could not be used, and why. */
  readonly skipped: readonly string[];
}

export interface LevelObject {
  readonly name: string;
  readonly class: string;
  readonly layer: string;
  /** The middle of its rectangle, or the origin of a point, polygon or polyline. */
  readonly at: Vec;
  readonly properties: Readonly<Record<string, unknown>>;
}

/**
 * Reads an orthogonal map that Tiled has saved as JSON, with the tilesets and templates that its walls need.
 * It rejects, and says what to change, rather than leave a wall out.
 */
export async function loadTiled(path: string, { solid = [], shaped = [], read = fetchText }: TiledOptions = {}): Promise<Level> {
  if (solid.length + shaped.length === 0) solid = ["walls"];
  try {
    const files = new Files(read);
    const map = await files.open(path);
    const [orientation, cell] = [map.text("orientation"), map.vec("tilewidth", "tileheight")];
    if (!orientation || !map.has("layers")) throw new Error("it is not a Tiled map: it lacks an orientation or layers");
    if (orientation !== "orthogonal") throw new Error(`its orientation is ${quote(orientation)}, and only orthogonal maps can be used`);
    if (cell.x <= 0 || cell.y <= 0) throw new Error("its tilewidth and tileheight must be above 0");
    const entries = map.list("tilesets").sort((a, b) => a.integer("firstgid") - b.integer("firstgid"));
    const builder = new Builder(files, { file: path, entries }, cell);
    const layers = new Layers(files, builder, solid, shaped);
    await layers.addAll(map, zero, "scenery", 0);
    const missing = [...solid, ...shaped].find((name) => !among(layers.names, name));
    if (missing !== undefined) {
      throw new Error(`it has no layer named ${quote(missing)}: its layers are [${layers.names.slice(0, 20).map(quote).join(" ")}]`);
    }
    const size = { x: map.integer("width") * cell.x, y: map.integer("height") * cell.y };
    return { walls: new Walls(builder.shapes), size, objects: layers.objects, skipped: builder.skipped };
  } catch (error) {
    throw within(`tiled: ${path}`, error);
  }
}

const among = (names: readonly string[], name: string): boolean => names.some((n) => n.trim().toLowerCase() === name.trim().toLowerCase());

/** Walks a map's layers. */
class Layers {
  readonly names: string[] = [];
  readonly objects: LevelObject[] = [];

  constructor(
    private readonly files: Files,
    private readonly builder: Builder,
    private readonly solid: readonly string[],
    private readonly shaped: readonly string[],
  ) {}

  async addAll(parent: Fields, offset: Vec, inherited: Role, depth: number): Promise<void> {
    if (depth > maxDepth) throw new Error(`groups are nested more than ${maxDepth} deep`);
    for (const layer of parent.list("layers")) {
      const name = layer.text("name");
      this.names.push(name);
      const role = among(this.solid, name) ? "solid" : among(this.shaped, name) ? "shaped" : inherited;
      try {
        await this.addLayer(layer, add(offset, layer.vec("offsetx", "offsety")), role, depth);
      } catch (error) {
        throw within(`layer ${quote(name)}`, error);
      }
    }
  }

  private async addLayer(layer: Fields, offset: Vec, role: Role, depth: number): Promise<void> {
    const [type, name] = [layer.text("type"), layer.text("name")];
    if (type === "group") return this.addAll(layer, offset, role, depth + 1);
    if (type === "objectgroup") {
      for (const object of layer.list("objects")) {
        await this.addObject(object, name, offset, role).catch((error: unknown) => Promise.reject(within(`object ${object.integer("id")}`, error)));
      }
    } else if (role !== "scenery") {
      if (type === "tilelayer") await this.builder.addTiles(layer, offset, role);
      else this.builder.skip(`layer ${quote(name)}`, `a layer of type ${quote(type)} has no shapes`);
    }
  }

  private async addObject(own: Fields, layer: string, offset: Vec, role: Role): Promise<void> {
    const { builder } = this;
    const skip = (why: string): void => builder.skip(`layer ${quote(layer)}: object ${own.integer("id")}`, why);
    let [object, properties] = [own, own.list("properties")];
    let palette: Palette = builder.palette;
    if (own.text("template")) {
      const file = beside(palette.file, own.text("template"));
      let template: Fields;
      try {
        template = await this.files.open(file);
      } catch (error) {
        if (role !== "scenery") throw within(`template ${file}`, error);
        skip(`its template ${file} cannot be read`);
        return;
      }
      if (own.integer("gid") === 0) palette = { file, entries: [template.child("tileset")] };
      object = new Fields(Object.setPrototypeOf({ ...own.raw }, template.child("object").raw), "object");
      properties = [...template.child("object").list("properties"), ...properties];
    }
    const [place, gid] = [placement(object).moved(offset), object.integer("gid")];
    let box = object.vec("width", "height");
    let corner = zero;
    if (gid !== 0) {
      const tile = await builder.tile(palette, gid).catch((error: unknown) => {
        if (role !== "scenery") throw error;
        skip("its tileset cannot be read, so it is taken to be aligned at the bottom left");
      });
      box = { x: box.x || (tile?.size.x ?? 0), y: box.y || (tile?.size.y ?? 0) };
      corner = cornerOf(box, tile?.set.fields.text("objectalignment"));
      if (tile && role !== "scenery") builder.addTile(tile, place.of(tile.set.fit(tile.size, box, gid & ~flipDiagonal).moved(corner)), role);
    } else if (role === "solid") {
      if (unusable(object)) skip(unusable(object));
      else builder.add(shapeOf(object, place));
    }
    this.objects.push({
      name: object.text("name"),
      class: object.text("class") || object.text("type"), // Tiled 1.9 alone says class
      layer,
      at: place.point(add(corner, scale(box, 0.5))),
      properties: Object.fromEntries(properties.map((p) => [p.text("name"), p.raw.value])),
    });
    builder.spend(properties.length);
  }
}
