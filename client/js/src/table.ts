import type { DescMessage, Message, MessageShape } from "@bufbuild/protobuf";

/**
 * The client's copy of the entities that it sees in one of the world's tables. An id is never zero.
 * The messages that it returns are its own: `update` changes them in place, and nothing else should.
 */
export interface Table<T extends Message> extends Iterable<[id: number, entity: T]> {
  /** The number of entities. */
  readonly size: number;
  /** Returns an entity as the server last sent it. */
  get(id: number): T | undefined;
  /** Returns the entities by id. Iterating over the table does the same. */
  all(): IterableIterator<[id: number, entity: T]>;
  /** Returns the entity with the lowest id. It suits a single message. */
  first(): T | undefined;
  /** Returns the entity that stands for the player in this table. */
  mine(): T | undefined;
  /** The id of the entity that `mine` returns, or zero. */
  readonly myId: number;
  /** Reports whether the player owns an entity. */
  owns(id: number): boolean;

  /** Sets a function for `update` to call when an entity comes into view. */
  onEnter(entered: (id: number, entity: T) => void): void;
  /** Sets a function for `update` to call when an entity has changed. */
  onChange(changed: (id: number, before: T, after: T) => void): void;
  /** Sets a function for `update` to call when an entity is despawned or goes out of view. */
  onLeave(left: (id: number, entity: T) => void): void;

  /**
   * Returns a shallow copy of an entity as it should be drawn in this frame.
   *
   * Its floats and doubles are interpolated between snapshots, a little in the past;
   * the delay adapts to the link. Its other fields are the latest. With `predict`,
   * the player's own entity is instead ahead of the server.
   *
   * The server is told which moment was drawn, for its lag compensation.
   */
  smooth(id: number): T | undefined;
  /** Is `smooth` for every entity, by id. */
  allSmooth(): IterableIterator<[id: number, entity: T]>;
  /**
   * Makes the player's own entity answer its inputs at once, as drawn by `smooth`.
   * `step` must do to the entity what the server does with one input; `float` fields are
   * rounded to 32 bits after it. When the server disagrees, the difference is faded out.
   */
  predict<Input extends DescMessage>(schema: Input, step: (entity: T, input: MessageShape<Input>, seconds: number) => void): void;
}
