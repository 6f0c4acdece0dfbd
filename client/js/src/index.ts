// The entry point for browsers. Node gets node.ts, which differs only in how it connects.

import { Client } from "./client.js";
import type { ConnectOptions } from "./options.js";
import { browser } from "./transport/dial-browser.js";

export type { Client } from "./client.js";
export { SessionError, type Code } from "./errors.js";
export type { Misprediction } from "./meter.js";
export type { Cancellable, ConnectOptions, RequestOptions } from "./options.js";
export { isWithdrawn } from "./requests.js";
export type { Stats } from "./stats.js";
export { owned, type Owned, type Step } from "./step.js";
export type { Table } from "./table.js";
export type { Conditions } from "./transport/conditions.js";
export type { Transport } from "./transport/connection.js";
export { checkVectors } from "./vectors.js";
export type { World } from "./view.js";
export type { Target, WorldInfo } from "./worlds.js";

/**
 * Connects to a server. Then declare what to watch with `table` and `handle`, `join` a world, and `run`.
 * If the player still has a seat, as after a reload, `world` says where.
 * It rejects with a SessionError that says what to check, or with a TypeError or RangeError for an invalid option.
 */
export function connect(options: ConnectOptions = {}): Promise<Client> {
  return Client.connect(browser, options);
}
