import { Look, type Layout } from "../gen/demo/v1/world_pb.js";
import { noise, pick, type Area, type Pen } from "./pen.js";

const squareRadius = 250;
const ringRoadRadius = 665;
const roadWidth = 104;
const tuft = new Path2D("M-5 0l-2-6M0 0v-9M5 0l2-6");

/** Draws what lies flat in a town: grass, roads, the square, and the woods around it all. */
export function drawTownGround(pen: Pen, { size, pillars }: Layout, area: Area): void {
  pen.box(area.left, area.top, area.right - area.left, area.bottom - area.top, "#86bf62");
  scatter(area, 190, (x, y) => pen.oval(x, y, 60 + 60 * noise(x, y), 40 + 30 * noise(y, x), pick(["#7db85c", "#8fc668"], x, y)));
  scatter(area, 58, (x, y) => plant(pen, x, y));
  for (const { x, y, radius, look } of pillars) {
    if (look === Look.HOUSE) pen.oval(x, y + 0.55 * radius, 1.2 * radius, 0.75 * radius, "#b5c47a");
  }
  pen.at({ x: size / 2, y: size / 2 }, () => {
    roads(pen, size, 10, "#c4ac79");
    roads(pen, size, 0, "#e3cf9e");
  });
  scatter(area, 34, (x, y) => {
    const onRoad = Math.min(Math.abs(x - size / 2), Math.abs(y - size / 2)) < roadWidth / 2 - 10;
    if (onRoad) pen.oval(x, y, 3 + 4 * noise(x, y), 2.5, "#d0ba87");
  });
  const fromMiddle = Math.max(area.left - size / 2, size / 2 - area.right, area.top - size / 2, size / 2 - area.bottom);
  if (fromMiddle < squareRadius + 10) pen.at({ x: size / 2, y: size / 2 }, () => square(pen));
  woods(pen, size, area);
}

/** Calls back with one spot in each cell of a grid, in and around an area. The spots are the same each time. */
function scatter({ left, top, right, bottom }: Area, cell: number, draw: (x: number, y: number) => void): void {
  for (let row = Math.floor(top / cell) - 2; row < bottom / cell + 2; row++) {
    for (let column = Math.floor(left / cell) - 2; column < right / cell + 2; column++) {
      draw(Math.round((column + 0.8 * noise(column, row)) * cell), Math.round((row + 0.8 * noise(row, column, 1)) * cell));
    }
  }
}

function plant(pen: Pen, x: number, y: number): void {
  const luck = noise(x, y);
  if (luck < 0.45) pen.at({ x, y }, () => pen.shape(tuft, "", "#69a54e", 2));
  if (luck < 0.84) return;
  for (const [across, down] of [[0, 0], [11, 5], [3, 12]] as const) {
    pen.circle(x + across, y + down, 3.6, pick(["#fff8ea", "#ffb3c7", "#c9b6ff"], y, x));
    pen.circle(x + across, y + down, 1.4, "#f2b134");
  }
}

function roads(pen: Pen, size: number, verge: number, color: string): void {
  const width = roadWidth + verge;
  pen.box(-size / 2, -width / 2, size, width, color);
  pen.box(-width / 2, -size / 2, width, size, color);
  pen.circle(0, 0, ringRoadRadius, "", color, 46 + verge);
}

function square(pen: Pen): void {
  pen.circle(0, 0, squareRadius, "#c9bfae", "#a79c8a", 8);
  for (let radius = 84; radius < squareRadius - 10; radius += 25) {
    const stones = Math.round(radius / 6);
    const [turn, joint] = [(2 * Math.PI) / stones, 3 / radius];
    for (let i = 0; i < stones; i++) {
      pen.context.beginPath();
      pen.context.arc(0, 0, radius, radius + i * turn, radius + (i + 1) * turn - joint);
      pen.finish("", pick(radius === 184 ? ["#d9b79c", "#d3ad92"] : ["#ddd5c5", "#d7cebd", "#e3dccd"], radius, i), 22);
    }
  }
}

function woods(pen: Pen, size: number, area: Area): void {
  pen.context.beginPath();
  pen.context.rect(area.left - 1, area.top - 1, area.right - area.left + 2, area.bottom - area.top + 2);
  pen.context.rect(-20, -20, size + 40, size + 40);
  Object.assign(pen.context, { fillStyle: "#2c6140" }).fill("evenodd");
  const bush = (x: number, y: number, radius: number, color: string) => {
    pen.circle(x, y + 7, radius, "#275638");
    pen.circle(x, y, radius, color);
    pen.circle(x - radius / 4, y - radius / 4, radius / 2.4, "#ffffff10");
  };
  scatter(area, 76, (x, y) => {
    const depth = Math.max(-x, -y, x - size, y - size);
    if (depth > 60 && depth < 400) bush(x, y, 46, pick(depth < 220 ? ["#418551", "#39794a"] : ["#316a45", "#347046"], x, y));
  });
  for (let along = -20; along <= size + 20; along += 40) {
    for (const [x, y] of [[along, -24], [along, size + 24], [-24, along], [size + 24, along]] as const) {
      const near = x > area.left - 50 && x < area.right + 50 && y > area.top - 50 && y < area.bottom + 50;
      if (near) bush(x, y, 27 + 7 * noise(x, y), pick(["#4a9158", "#529b5c"], y, x));
    }
  }
}
