import type { Connection } from "./connection.js";

/** A bad link to simulate, on top of the real one. */
export interface Conditions {
  /** Milliseconds added to the round trip, half in each direction, up to 2,000. */
  rtt?: number;
  /** The share of messages lost in each direction, from 0 to 1. What is lost from the stream arrives late. */
  loss?: number;
}

/** With much more, a handshake would be taken for silence. */
const maxRtt = 2000;
/** How long a sender takes to notice a loss, besides the round trip. */
const lossDetection = 50;

/** Returns the conditions with their defaults, or throws a RangeError. */
export function checkConditions({ rtt = 0, loss = 0 }: Conditions): Readonly<Required<Conditions>> {
  if (!(rtt >= 0 && rtt <= maxRtt)) throw new RangeError(`rtt is ${rtt}, and must be from 0 to ${maxRtt}`);
  if (!(loss >= 0 && loss <= 1)) throw new RangeError(`loss is ${loss}, and must be from 0 to 1`);
  return Object.freeze({ rtt, loss });
}

/** Returns the connection as it would be under conditions that may change at any time. */
export function degrade(connection: Connection, conditions: () => Required<Conditions>): Connection {
  const lanes = { streamIn: new Lane(), streamOut: new Lane(), datagramsIn: new Lane(), datagramsOut: new Lane() };
  const all = Object.values(lanes);
  let taken: Promise<void> | undefined; // the last datagram to reach the real connection

  function carry(lane: Lane, reliable: boolean, deliver: () => void): void {
    const { rtt, loss } = conditions();
    if (Math.random() >= loss) lane.add(rtt / 2, deliver);
    else if (reliable) lane.add(rtt / 2 + rtt + lossDetection, deliver);
    // A background tab's timers may wait for a minute, so traffic moves the lanes too.
    for (const other of all) other.flush();
  }

  return {
    ...connection,
    listen(listener) {
      connection.listen({
        stream: (chunk) => carry(lanes.streamIn, true, () => listener.stream(chunk)),
        datagram: (message) => carry(lanes.datagramsIn, false, () => listener.datagram(message)),
        end: () => carry(lanes.streamIn, true, () => listener.end()),
      });
    },
    write: (bytes) => carry(lanes.streamOut, true, () => connection.write(bytes)),
    sendDatagram(message) {
      carry(lanes.datagramsOut, false, () => void (taken = connection.sendDatagram(message)));
      return taken;
    },
    close() {
      for (const lane of all) lane.close();
      connection.close();
    },
  };
}

/** Delays deliveries, and keeps their order. */
class Lane {
  #waiting: { due: number; deliver: () => void }[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #closed = false;

  add(delay: number, deliver: () => void): void {
    if (!this.#closed) this.#waiting.push({ due: performance.now() + delay, deliver });
  }

  flush(): void {
    while (this.#waiting[0] && this.#waiting[0].due <= performance.now()) this.#waiting.shift()?.deliver();
    if (!this.#waiting[0]) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.flush();
    }, Math.ceil(this.#waiting[0].due - performance.now()));
  }

  close(): void {
    this.#closed = true;
    this.#waiting = [];
    clearTimeout(this.#timer);
  }
}
