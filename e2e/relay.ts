import { createSocket, type Socket } from "node:dgram";
import { once } from "node:events";
import type { Page } from "playwright-core";
import { onTestFinished } from "vitest";

const loopback = "127.0.0.1";

export interface Relay {
  /** How many packets each flow carries, both ways together, before it stalls. It may be changed at any time. */
  limit: number;
}

/** Puts a UDP relay between a page's WebTransport and its server, from the next navigation until the end of the test. */
export async function relayUDP(page: Page, serverPort: number, limit: number): Promise<Relay> {
  const relay = { limit };
  const near = createSocket("udp4").bind(0, loopback);
  const flows = new Map<number, { far: Socket; packets: number }>(); // by the browser's port
  onTestFinished(() => {
    near.close();
    for (const { far } of flows.values()) far.close();
  });

  function open(port: number) {
    const flow = { far: createSocket("udp4").bind(0, loopback), packets: 0 };
    flow.far.on("message", (packet) => {
      if (++flow.packets <= relay.limit) near.send(packet, port, loopback);
    });
    flows.set(port, flow);
    return flow;
  }
  near.on("message", (packet, { port }) => {
    const flow = flows.get(port) ?? open(port);
    if (++flow.packets <= relay.limit) flow.far.send(packet, serverPort, loopback);
  });
  await once(near, "listening");

  await page.addInitScript((url) => {
    if (!isSecureContext) return; // as in Firefox's blank page, which has no WebTransport
    window.WebTransport = class extends WebTransport {
      constructor(_: string | URL, options?: WebTransportOptions) {
        super(url, options);
      }
    };
  }, `https://${loopback}:${near.address().port}/tactus/connect`);
  return relay;
}
