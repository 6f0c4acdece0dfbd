// The entry point @tactus/client/walls: the Go packages walls and walls/tiled, operation for operation.

export { Walls, type Hit } from "./walls.js";
export { box, circle, line, polygon, type Shape } from "./shape.js";
export { loadTiled, type Level, type LevelObject, type TiledOptions } from "./tiled/load.js";
export { add, cross, direction, dot, length, scale, sub, unit, type Vec } from "./vec.js";
