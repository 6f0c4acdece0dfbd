import { Clock } from "./clock.js";
import type { View as Description } from "./gen/tactus/wire/v1/wire_pb.js";
import type { Link } from "./link.js";
import { Copy } from "./replica/copy.js";
import { Reporter } from "./reporter.js";
import { Kind } from "./wire/message.js";

/** Describes a world that the client has joined. Rates are per second. */
export interface World {
  readonly kind: string;
  readonly key: string;
  readonly spectator: boolean;
  readonly tickRate: number;
  readonly snapshotRate: number;
  readonly inputRate: number;
}

/** One stay in a world, on one link. */
export class View {
  readonly world: World;
  readonly copy: Copy;
  readonly clock: Clock;
  readonly reporter: Reporter;
  /** The seconds that one input stands for, rounded down to a nanosecond as on the server. */
  readonly inputPeriod: number;
  readonly began = performance.now();
  /** When it began, or last had a changes frame. */
  changed = this.began;
  /** The moment that the player was last shown, and the gaps with which it was. */
  seen = 0;
  gaps: Uint8Array | undefined;
  #afterChanges = false; // the last message was changes that began a tick

  constructor(
    description: Description,
    readonly link: Link,
  ) {
    const { kind, key, spectator, tickRate, snapshotRate, inputRate } = description;
    this.world = { kind, key, spectator, tickRate, snapshotRate, inputRate };
    this.copy = new Copy(description);
    this.clock = new Clock(tickRate, snapshotRate);
    this.reporter = new Reporter(this.copy, link);
    this.inputPeriod = Math.floor(1e9 / inputRate) / 1e9;
  }

  /** Applies a changes frame or a snapshot datagram, and reports whether it is the first of a newer tick. */
  apply(kind: number, body: Uint8Array): boolean {
    const { copy, reporter } = this;
    const { tick, ack } = copy;
    const now = performance.now();
    if (kind === Kind.changes) {
      copy.applyChanges(body);
      this.changed = now;
    } else {
      copy.applySnapshot(body);
    }
    if (copy.tick > tick) this.clock.observe(now, copy.tick, tick, copy.ack.newest - ack.newest, copy.movedFrom);
    else if (copy.ack.newest > ack.newest && this.#afterChanges) this.clock.widen(tick, copy.ack.newest - ack.newest, copy.movedFrom);
    this.#afterChanges = copy.tick > tick && kind === Kind.changes;
    if (reporter.owesAck(now)) reporter.report(now);
    return copy.tick > tick;
  }
}
