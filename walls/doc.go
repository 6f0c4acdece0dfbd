// Package walls is static 2D geometry for a game's step: round bodies that slide along
// shapes, rays, and line of sight. It is no physics engine: nothing in a [Map] moves.
//
//   - Make a map: [New], with [Box], [Circle], [Polygon] and [Line]; or load one with package tiled.
//   - Move a body: [Map.Slide]. Find room for one: [Map.Fits].
//   - Shoot and look: [Map.Cast], [Map.Sees].
//   - Do a step's arithmetic: [Vec], [Direction].
//
// Every result has the same bits on every processor, and in @tactus/client/walls,
// so a client predicts exactly what its server will do.
package walls
