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

  /** Sets a function for `update` to call when an entity comes into view, and so into `all`. */
  onEnter(entered: (id: number, entity: T) => void): void;
  /** Sets a function for `update` to call when an entity has changed. */
  onChange(changed: (id: number, before: T, after: T) => void): void;
  /** Sets a function for `update` to call when an entity is despawned or goes out of view. */
  onLeave(left: (id: number, entity: T) => void): void;

  /**
   * Returns, by id, a shallow copy of each entity that should be drawn in this frame.
   *
   * Others are drawn at one moment, a little in the past: they enter, change and leave as of that moment, with their
   * floats interpolated. The server is told which it was, for its lag compensation. What the player owns is ahead
   * of the server, if it is predicted. That includes what a step has spawned, under a provisional id.
   */
  allSmooth(): IterableIterator<[id: number, entity: T]>;
  /** Returns one entity of `allSmooth`. For one that `get` has but that is not drawn in this frame, it returns the nearest state. */
  smooth(id: number): T | undefined;
  /** Sets a function for `update` to call when an entity is first in `allSmooth`. */
  onAppear(appeared: (id: number, entity: T) => void): void;
  /** Sets a function for `update` to call when an entity is no longer in `allSmooth`. */
  onVanish(vanished: (id: number, entity: T) => void): void;
  /** Sets a function for `update` to call when a predicted spawn that is drawn gets its id from the server. */
  onConfirm(confirmed: (provisional: number, id: number) => void): void;
  /**
   * Makes each entity that the player owns in the table answer its inputs at once, as drawn by `allSmooth`.
   * `step` must do to the entity what the server does with one input; `float` fields are
   * rounded to 32 bits after it. When the server disagrees, the difference is faded out.
   */
  predict<Input extends DescMessage>(schema: Input, step: (entity: T, input: MessageShape<Input>, seconds: number) => void): void;
}
