// What stands in a town. Each is drawn for a radius of 100, and scaled to its pillar.

import { Look, type Coin, type Pillar } from "../gen/demo/v1/world_pb.js";
import { pick, type Pen } from "./pen.js";

const shadow = "#1d3a2438";
const wall = new Path2D("M-90-30V40A90 52 0 0 0 90 40V-30Z");
const wallShade = new Path2D("M62-30V78Q90 62 90 40V-30Z");
const footing = new Path2D("M-88 40A88 50 0 0 0 88 40");
const roof = new Path2D("M0-160Q-40-90-108-28A108 52 0 0 0 108-28Q40-90 0-160Z");
const roofShade = new Path2D("M0-160Q22-70 48 18Q108 2 108-28Q40-90 0-160Z");
const shingles = new Path2D("M-82-52A86 44 0 0 0 82-52M-53-83A58 32 0 0 0 53-83M-27-117A30 18 0 0 0 27-117");

export function drawScenery(pen: Pen, pillar: Pillar, seconds: number): void {
  const draw = pillar.look === Look.HOUSE ? house : pillar.look === Look.FOUNTAIN ? fountain : tree;
  pen.at(pillar, () => draw(pen, pillar, seconds), pillar.radius / 100);
}

function house(pen: Pen, { x, y }: Pillar, seconds: number): void {
  pen.oval(12, 52, 104, 54, shadow);
  pen.shape(wall, "#f8ecd2");
  pen.shape(footing, "", "#b3a48c", 10);
  pen.box(-17, 42, 34, 53, "#8a5636", [17, 17, 0, 0]);
  pen.circle(9, 72, 2.5, "#ffd166");
  for (const side of [-54, 54]) {
    pen.circle(side, 42, 13, "#ffe39a", "#8a5636", 4);
    pen.box(side - 1.5, 30, 3, 24, "#8a5636");
  }
  pen.shape(wallShade, "#5a3c1e1c");
  pen.box(38, -128, 22, 60, "#9a8878", 3);
  pen.shape(roof, pick(["#d9694f", "#5c8fc4", "#dda548", "#a077b8", "#c85a6e"], x, y), "#00000024", 3);
  pen.shape(shingles, "", "#00000022", 3);
  pen.shape(roofShade, "#00000018");
  pen.circle(0, -160, 6, "#ffe39a");
  for (let puff = 0; puff < 3; puff++) {
    const age = (seconds / 4 + puff / 3 + x / 97) % 1;
    pen.circle(49 + 26 * age ** 2, -136 - 60 * age, 7 + 11 * age, `rgb(255 255 255 / ${0.55 * (1 - age)})`);
  }
}

function tree(pen: Pen, { x, y }: Pillar, seconds: number): void {
  const green = ["#3f8a4b", "#52a258", "#72bb68"] as const;
  const [dark, middle, light] = pick<readonly [string, string, string]>([green, green, ["#d982a2", "#eea2bc", "#f9c6d6"], ["#c98434", "#e0a143", "#efc062"]], x, y);
  const sway = 4 * Math.sin(seconds + x);
  pen.oval(12, 50, 112, 52, shadow);
  pen.box(-22, -30, 44, 92, "#82573a", 14);
  for (const side of [-62, 62]) pen.circle(side + sway, -62, 72, dark);
  pen.circle(sway, -50, 70, dark);
  pen.circle(sway, -122, 88, middle);
  pen.circle(sway - 60, -78, 54, middle);
  pen.circle(1.5 * sway - 24, -146, 44, light);
}

function fountain(pen: Pen, _: Pillar, seconds: number): void {
  pen.circle(4, 9, 102, "#8f8676");
  pen.circle(0, 0, 93, "#58b7e0", "#f1ebde", 16);
  for (let ripple = 0; ripple < 3; ripple++) {
    const age = (seconds / 3 + ripple / 3) % 1;
    pen.circle(0, 0, 24 + 60 * age, "", `rgb(255 255 255 / ${0.6 * (1 - age)})`, 3);
  }
  pen.box(-12, -34, 24, 46, "#cfc6b4", 10);
  pen.oval(0, -34, 34, 18, "#8fd6f2", "#f1ebde", 8);
  for (let drop = 0; drop < 21; drop++) {
    const [age, angle] = [(seconds * 0.7 + drop / 21) % 1, drop * 2.4];
    pen.circle(58 * age * Math.cos(angle), -38 + age * (44 + 36 * Math.sin(angle)) - 250 * age * (1 - age), 4.5, "#eaf9ff");
  }
}

export function drawCoin(pen: Pen, { x, y, gold }: Coin, seconds: number): void {
  const radius = 7 + 1.5 * gold;
  const across = radius * (0.25 + 0.75 * Math.abs(Math.cos(2.5 * seconds + x)));
  const height = y - 8 - 2 * Math.sin(3 * seconds + y);
  pen.oval(x, y + 8, radius, 3.5, shadow);
  pen.oval(x, height, across, radius, "#ffd84d", "#b9801a", 2);
  pen.oval(x, height, 0.45 * across, 0.55 * radius, "#fff2b0");
}
