import type { SessionError } from "./errors.js";
import type { View } from "./view.js";
import type { Packet } from "./wire/packet.js";

/** How many bytes may wait for `update`. */
const maxSize = 1 << 20;
/** The same until the game first asks for frames, since it may have no handlers yet. A resume can bring this much at once. */
const maxEarlySize = 16 << 20;
/** What an event counts for, besides its payload. */
const eventSize = 256;

/** Holds a packet back until its view is whole by a tick, and so has the entities that came before the packet. */
export interface Fence {
  readonly view: View;
  readonly tick: number;
  readonly arrived: number;
}

/** Something for `update` to pass on. */
export type Event =
  | { packet: Packet; fence?: Fence | undefined }
  | { joined: View }
  | { left: SessionError }
  | { refused: SessionError }
  | { dropped: SessionError }
  | { resumed: boolean };

/** Holds events between frames. */
export class Inbox {
  /**
   * Called soon after the inbox fills up, to empty it. A background tab has no
   * frames, and a browser cannot stop reading a WebSocket.
   */
  onFull: (() => void) | undefined;
  readonly #events: Event[] = [];
  #size = 0;
  #limit = maxEarlySize;
  #reported = false;

  /** Whether unreliable packets should be dropped. */
  get crowded(): boolean {
    return this.#size >= maxSize / 2;
  }

  get full(): boolean {
    return this.#size >= this.#limit;
  }

  /** The fence of the next event, and the last of any. */
  get nextFence(): Fence | undefined {
    return fenceOf(this.#events[0]);
  }

  get lastFence(): Fence | undefined {
    return fenceOf(this.#events.findLast(fenceOf));
  }

  /** Notes that the game has its handlers. */
  open(): void {
    this.#limit = maxSize;
  }

  add(event: Event): void {
    this.#events.push(event);
    this.#size += sizeOf(event);
    if (!this.full || this.#reported) return;
    this.#reported = true;
    // Later, so that an exception in the game's handler is not taken for a fault in the connection.
    queueMicrotask(() => {
      this.#reported = false;
      this.onFull?.();
    });
  }

  take(): Event | undefined {
    const event = this.#events.shift();
    if (event) this.#size -= sizeOf(event);
    return event;
  }

  reliablePackets(): Packet[] {
    return this.#events.flatMap((event) => ("packet" in event && event.packet.sequence === undefined ? [event.packet] : []));
  }
}

function fenceOf(event: Event | undefined): Fence | undefined {
  return event && "fence" in event ? event.fence : undefined;
}

function sizeOf(event: Event): number {
  return eventSize + ("packet" in event ? event.packet.payload.length : 0);
}
