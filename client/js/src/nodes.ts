import { messageOf, SessionError } from "./errors.js";
import type { Redirect } from "./gen/tactus/wire/v1/wire_pb.js";
import { isLoopback, portOf } from "./transport/address.js";
import type { Connection, Transport } from "./transport/connection.js";
import type { Locator } from "./transport/dial.js";

/** How many of a welcome's nodes the client keeps. */
export const maxListed = 32;

/** Somewhere to try to connect. A node is what a Locator returns. */
export interface Lead {
  node: string;
  /** A redirect gives these two: its ticket, and the transport that it came over. */
  ticket?: Uint8Array;
  transport?: Transport;
  /** A connection that was opened ahead, and which the server may have dropped since. */
  spare?: Connection;
}

/** A redirect, and the link that it came on. */
export interface Referral {
  redirect: Redirect;
  from: Lead;
}

/** Reads the addresses that the user gave. It returns at least one node, or throws a TypeError. */
export function givenNodes(locate: Locator, address: string | readonly string[] | undefined): string[] {
  const typed = [address ?? ""].flat().flatMap((list) => list.split(",").filter((one) => one.trim()));
  return [...new Set(typed.length > 0 ? typed.map((one) => locate(one)) : [locate(undefined)])];
}

/** Returns the nodes of a welcome that are safe to try, in an order of this client's own, so that a dead node's clients spread out. */
export function listedNodes(locate: Locator, from: string, addresses: string[]): string[] {
  const nodes: string[] = [];
  for (const address of addresses.slice(0, maxListed)) {
    try {
      nodes.splice(Math.floor(Math.random() * (nodes.length + 1)), 0, refer(locate, from, address));
    } catch {
      // The others may do.
    }
  }
  return nodes;
}

/** Returns where a redirect leads, or throws a SessionError. */
export function leadOf(locate: Locator, { redirect, from }: Referral): Lead {
  try {
    return { ...from, node: refer(locate, from.node, redirect.address), ticket: redirect.ticket };
  } catch (error) {
    throw new SessionError("protocol_error", `The server's redirect cannot be followed: ${messageOf(error)}`);
  }
}

/** Reads an address that a node has named. It gets TLS if that node has it, and is on loopback only if that node is. */
export function refer(locate: Locator, from: string, address: string): string {
  const node = locate(address);
  const [source, to] = [new URL(from), new URL(node)];
  if (isLoopback(to.hostname) && !isLoopback(source.hostname)) throw new TypeError(`"${address}" is on loopback, and ${source.host} is not`);
  return source.protocol === "https:" && to.protocol === "http:" ? locate(`https://${to.hostname}:${portOf(to)}${to.pathname}`) : node;
}
