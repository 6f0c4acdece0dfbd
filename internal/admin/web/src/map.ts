import type { Contents, Point } from "./api.js";
import { find, write } from "./dom.js";
import { pick } from "./entities.js";
import { tableColour } from "./format.js";

const canvas = find("map", HTMLCanvasElement);
const margin = 16;
const reach = 12;
/** With more owned entities than this, their owners' names would hide the map. */
const maxNames = 30;

interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

let box: Box | undefined;
let drawn: Point[] = [];

export function forgetMap(): void {
  box = undefined;
}

canvas.onclick = ({ offsetX, offsetY }) => {
  const distance = (point: Point) => Math.hypot(point.x - offsetX, point.y - offsetY);
  pick(drawn.filter((point) => distance(point) < reach).sort((a, b) => distance(a) - distance(b))[0]?.id ?? 0);
};

/** The box grows at once and shrinks slowly, so that the map holds still. */
function fit(points: Point[]): Box {
  const tight = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const { x, y } of points) {
    [tight.left, tight.right] = [Math.min(tight.left, x), Math.max(tight.right, x)];
    [tight.top, tight.bottom] = [Math.min(tight.top, y), Math.max(tight.bottom, y)];
  }
  const old = box ?? tight;
  const ease = (side: keyof Box, outer: typeof Math.min) => outer(tight[side], old[side] + (tight[side] - old[side]) / 100);
  return { left: ease("left", Math.min), right: ease("right", Math.max), top: ease("top", Math.min), bottom: ease("bottom", Math.max) };
}

export function showMap({ tables, entity }: Contents): void {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  const points = tables.flatMap((table, i) => table.points.map((point) => ({ ...point, colour: tableColour(i) })));
  drawn = [];
  if (!pen || points.length === 0 || height <= 2 * margin) {
    write(find("map-note"), "no entity has a position");
    return;
  }
  const { left, right, top, bottom } = (box = fit(points));
  const scale = Math.min((width - 2 * margin) / (right - left || 10), (height - 2 * margin) / (bottom - top || 10));
  const [originX, originY] = [(width - (left + right) * scale) / 2, (height - (top + bottom) * scale) / 2];
  const step = 10 ** Math.ceil(Math.log10(14 / scale));
  const all = tables.reduce((sum, table) => sum + (table.points.length > 0 ? table.count : 0), 0);
  write(find("map-note"), `${points.length < all ? `${points.length} of ${all} · ` : ""}a square is ${step} across · click an entity`);

  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = "#19222e";
  for (let x = originX % (step * scale); x < width; x += step * scale) pen.fillRect(Math.round(x), 0, 1, height);
  for (let y = originY % (step * scale); y < height; y += step * scale) pen.fillRect(0, Math.round(y), width, 1);

  const placed = points.map((point) => ({ ...point, x: originX + point.x * scale, y: originY + point.y * scale }));
  drawn = placed;
  for (const { x, y, colour, owner } of placed) {
    pen.fillStyle = colour;
    pen.fill(circle(x, y, owner ? 3.5 : 2.2));
  }
  const named = placed.filter((point) => point.owner);
  pen.font = "10px system-ui, sans-serif";
  pen.fillStyle = "#aab7c8";
  if (named.length <= maxNames) for (const { x, y, owner = "" } of named) pen.fillText(owner.slice(0, 20), x + 6, y + 3);
  const picked = placed.find((point) => point.id === entity?.id);
  pen.strokeStyle = "#fff";
  if (picked) pen.stroke(circle(picked.x, picked.y, 8));
}

function circle(x: number, y: number, radius: number): Path2D {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}
