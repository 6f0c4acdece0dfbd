import { Client } from "./client.js";
import type { ConnectOptions } from "./options.js";
import { nodeJS } from "./transport/dial-node.js";

export * from "./index.js";

/**
 * Connects to a server over WebSocket. It trusts any certificate on loopback, and Node's roots elsewhere.
 * It rejects with a SessionError that says what to check, or with a TypeError or RangeError for an invalid option.
 */
export function connect(options: ConnectOptions = {}): Promise<Client> {
  return Client.connect(nodeJS, options);
}
