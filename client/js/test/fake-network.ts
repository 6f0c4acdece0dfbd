import { vi } from "vitest";
import { Client } from "../src/client.js";
import { SessionError } from "../src/errors.js";
import type { ConnectOptions } from "../src/options.js";
import type { Platform, Target } from "../src/transport/dial.js";
import { nodeJS } from "../src/transport/dial-node.js";
import { FakeServer } from "./fake-server.js";

/** Gives each attempt to connect a fake server of its own. */
export class FakeNetwork {
  state: "up" | "refusing" | "hanging" = "up";
  /** What the next servers say to a hello. */
  greet: FakeServer["greet"];
  /** Nodes that do otherwise, by origin. */
  readonly nodes = new Map<string, FakeServer["greet"] | "dead">();
  readonly servers: FakeServer[] = [];
  readonly attempts: (Target & { time: number; signal: AbortSignal | undefined })[] = [];

  get server(): FakeServer {
    const server = this.servers.at(-1);
    if (!server) throw new Error("nobody has connected");
    return server;
  }

  get hellos() {
    return this.servers.flatMap(({ controls }) => controls.flatMap((control) => (control.case === "hello" ? [control.value] : [])));
  }

  connect(options: ConnectOptions = {}): Promise<Client> {
    const dial: Platform["dial"] = (target, signal) => {
      const own = this.nodes.get(target.node);
      this.attempts.push({ ...target, time: performance.now(), signal });
      if (this.state === "refusing") return Promise.reject(new SessionError("unreachable", "Cannot connect"));
      if (this.state === "hanging" || own === "dead") return new Promise(() => undefined);
      const server = new FakeServer(this.servers.length % 2 === 0); // the transport changes each time
      server.greet = own ?? this.greet;
      server.resumeToken = `resume-${this.servers.push(server)}`;
      return Promise.resolve(server.connection);
    };
    return Client.connect({ ...nodeJS, dial }, options);
  }

  /** Has later servers refuse to resume, and welcome a login. */
  forget(code = "relogin", welcome = {}): void {
    this.greet = ({ resume }) => (resume ? code : welcome);
  }
}

/** Stands in for a browser's tab. `reload` keeps only its storage. */
export class FakeTab {
  readonly document = { hidden: false };
  #window = new EventTarget();

  constructor(readonly stored = new Map<string, string>()) {
    vi.stubGlobal("document", this.document);
    vi.stubGlobal("addEventListener", (type: string, listener: EventListener) => this.#window.addEventListener(type, listener));
    vi.stubGlobal("removeEventListener", (type: string, listener: EventListener) => this.#window.removeEventListener(type, listener));
    vi.stubGlobal("sessionStorage", {
      getItem: (key: string) => stored.get(key) ?? null,
      setItem: (key: string, value: string) => stored.set(key, value),
      removeItem: (key: string) => stored.delete(key),
    });
  }

  emit(type: string): void {
    this.#window.dispatchEvent(new Event(type));
  }

  reload(): void {
    this.emit("pagehide");
    this.#window = new EventTarget();
    vi.clearAllTimers();
  }
}
