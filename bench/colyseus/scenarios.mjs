// The "arena" workload's constants. Nothing here depends on Colyseus.
export const TICK_HZ = 60, SIZE = 2000, SPEED = 200;

// players is per room; radius 0 means everyone sees the whole room.
export const SCENARIOS = {
  crowd: { rooms: 1, players: 100, npcs: 0, radius: 0 },
  field: { rooms: 1, players: 200, npcs: 2000, radius: 250 },
  rooms: { rooms: 25, players: 8, npcs: 0, radius: 0 },
};

// resize returns a scenario for so many players, or as it is for 0: in its one room, or else in as many as they need.
export function resize(scenario, clients) {
  if (!clients) return scenario;
  return scenario.rooms === 1 ? { ...scenario, players: clients } : { ...scenario, rooms: Math.ceil(clients / scenario.players) };
}

// rng returns a seeded generator of floats in [0, 1): a 32-bit LCG.
export function rng(seed) {
  let s = Math.imul(seed + 1, 0x9e3779b1);
  return () => (s = (Math.imul(s, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}
