// A page that only lets the tests drive clients, against the server in client/js/test/server.

import { connect, type Client, type ConnectOptions, type Table } from "@tactus/client";
import { BodySchema, CommandSchema, MoveSchema, NoteSchema, type Body } from "../../client/js/test/gen/tactus/test/v1/test_pb.js";

class Player {
  /** The texts of the notes that it has handled. */
  readonly notes: string[] = [];
  readonly resumes: boolean[] = [];
  views = 0;
  readonly #bodies: Table<Body>;
  readonly #frames = new AbortController();

  constructor(readonly client: Client) {
    this.#bodies = client.table("bodies", BodySchema);
    client.handle(NoteSchema, ({ text }) => this.notes.push(text));
    client.onReconnect((resumed) => this.resumes.push(resumed));
    client.onJoin(() => this.views++);
    client.run(undefined, this.#frames).catch((error: unknown) => {
      if (!this.#frames.signal.aborted) throw error;
    });
  }

  /** Is undefined until the player's body is in the table. */
  get seat() {
    const { identity, world, transport } = this.client;
    return this.#bodies.mine() && { player: identity.id, world: world?.key, body: this.#bodies.myId, transport };
  }

  stopFrames(): void {
    this.#frames.abort();
  }

  /** Goes on as an engine would, with frames that leave no pause between them. */
  useOwnLoop(): void {
    const frame = () => {
      this.client.update();
      requestAnimationFrame(frame);
    };
    this.stopFrames();
    frame();
  }

  walk(): void {
    this.client.sampleInputs(MoveSchema, () => ({ dx: 1 }));
  }

  /** The server sends it back. */
  note(text: string): void {
    this.client.send(NoteSchema, { text });
  }

  /** The note "saved" follows. */
  save(): void {
    this.client.send(CommandSchema, { name: "save" });
  }
}

declare global {
  interface Window {
    player: Player;
    play(options: ConnectOptions): Promise<void>;
  }
}

window.play = async (options) => {
  window.player = new Player(await connect(options));
  await window.player.client.join("arena");
};
