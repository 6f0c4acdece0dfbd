import type { Message } from "@bufbuild/protobuf";
import { Figure, maxHandover } from "./figure.js";
import type { Binding } from "./replica/binding.js";
import type { CopiedEntity } from "./replica/entity.js";
import { Role } from "./replica/entry.js";
import { addScaled } from "./replica/floats.js";
import { shallowCopy } from "./replica/path.js";
import { byId, firstProvisional, provisionalId, type Entity, type TableName } from "./step.js";

/** What a stage needs to know of the current frame. */
export interface Frame {
  time(): number;
  /** Returns the fractional tick at which others are drawn. */
  tick(): number;
  /** Returns the most ticks between two snapshots. */
  interval(): number;
  /** Returns the share of the last input's period that still lies ahead. It is negative while inputs are due. */
  unplayed(): number;
  /** Returns how long a figure takes to pass between the drawn moment and the predicted one. */
  handoverTime(): number;
  /** Makes this frame's moment the one that inputs and packets carry. */
  noteDrawn(): void;
}

/** Holds the figures of one table. It is empty until the game first draws from the table. */
export class Stage {
  open = false;
  /** Whether a step has used the table. */
  predicted = false;
  /** Undefined in a world without this table. */
  binding: Binding | undefined;
  /** Sorted by id, and then by age. */
  figures: Figure[] = [];
  onAppear: ((id: number, entity: Message) => void) | undefined;
  onVanish: ((id: number, entity: Message) => void) | undefined;
  onConfirm: ((provisional: number, id: number) => void) | undefined;

  readonly #frame: Frame;
  readonly #calls: (() => void)[];
  #lastDrawn = 0; // the tick of the last frame

  /** The game's functions are not called, but added to `calls`. */
  constructor(
    readonly of: TableName,
    frame: Frame,
    calls: (() => void)[],
  ) {
    this.#frame = frame;
    this.#calls = calls;
  }

  /** Returns the figures of an id. */
  stays(id: number): Figure[] {
    return this.figures.slice(this.#search(id), this.#search(id + 1));
  }

  /** Takes in what is new of the table's entities, and of those that left it. */
  take(departed: readonly CopiedEntity[]): void {
    const { binding } = this;
    if (!this.open || !binding) return;
    const { source } = binding;
    if (!source.recorded) {
      source.recorded = true;
      for (const entity of source.entities.values()) entity.record(entity.tick, true);
    }
    for (const entity of [...departed, ...source.entities.values()]) {
      if (entity.hasNews) this.#inform(this.#figureOf(entity), entity, binding);
    }
    // The copy forgets what left long before this frame. A spawn that has not come has no history, and so stays.
    for (const figure of this.figures) {
      if (figure.until === 0 && source.entities.get(figure.id)?.since !== figure.since) figure.until = figure.history.newest;
    }
  }

  /**
   * Gives the player's figures their states in the prediction, now and before the newest input.
   * If the prediction was corrected, or a figure changes hands, it goes on from where it was drawn.
   */
  follow(state: readonly Entity[], previous: readonly Entity[], corrected: boolean): void {
    const { binding } = this;
    if (!this.open || !this.predicted || !binding) return;
    for (const { table, id } of state) {
      if (table.name === this.of.name && id >= firstProvisional && this.stays(id).length === 0) this.#insert(new Figure(id, true));
    }
    const [now, before, time] = [byId(state), byId(previous), this.#frame.time()];
    for (const figure of this.figures.filter(({ owned, predicted }) => owned || predicted)) {
      const handed = figure.owned !== figure.predicted;
      const jumped = figure.jumps !== (handed ? 0 : figure.jumpsSeen); // one that comes whole counts afresh
      const was = figure.shown && (handed || corrected) && !jumped ? this.#course(figure, binding) : undefined;
      // One that is given up at a teleport, or at rest, has already been drawn on its way there.
      if (handed && !figure.owned && (jumped || !figure.stride.some((value) => Math.abs(value) > 0))) figure.notBefore = figure.history.newest;
      [figure.predicted, figure.jumpsSeen] = [figure.owned, figure.jumps];
      guess(figure, now.get(figure.id), before.get(figure.id), binding);
      if (was && (figure.exists || !figure.predicted)) {
        const miss = binding.floats.difference(this.#course(figure, binding), was);
        if (handed) figure.handover.add(miss, time, this.#frame.handoverTime());
        else figure.correction.add(miss, time);
      } else if (jumped) {
        figure.correction.clear();
        figure.handover.clear();
      }
    }
  }

  /** Returns a shallow copy of a figure for this frame. The newest input is played out over its period, since frames may be shorter. */
  pose(figure: Figure, binding: Binding): Message {
    const { guess, stride, correction, handover } = figure;
    const ahead = figure.predicted && guess;
    const message = ahead ? shallowCopy(guess) : this.#past(figure, binding);
    const time = this.#frame.time();
    const [unplayed, corrected, handed] = [ahead ? Math.max(0, this.#frame.unplayed()) : 0, correction.share(time), handover.share(time)];
    if (unplayed + corrected + handed === 0) return message;
    const played = addScaled(binding.floats.get(message), stride, -unplayed);
    return binding.floats.with(message, addScaled(addScaled(played, correction.floats, corrected), handover.floats, handed));
  }

  /** Ends a frame: it notes which figures have come and gone. With `all`, every one goes. */
  present(all = false): void {
    const { binding } = this;
    if (!binding || this.figures.length === 0) return;
    const tick = this.#frame.tick();
    this.#lastDrawn = tick;
    this.figures = this.figures.filter((figure) => {
      const visible = !all && figure.visible(tick);
      const told = visible ? this.onAppear : this.onVanish;
      if (visible !== figure.shown && told) this.#calls.push(told.bind(undefined, figure.id, this.pose(figure, binding)));
      figure.shown = visible;
      return visible || (!all && !figure.over(tick));
    });
  }

  /**
   * Gives a figure its entity's news. No datagram applies until a change of owner has come, so a late
   * one holds the figure up while the others go on. It then makes up the distance gradually.
   */
  #inform(figure: Figure, entity: CopiedEntity, binding: Binding): void {
    const [time, owned] = [this.#frame.time(), entity.role !== Role.seen];
    const place = (): number[] => binding.floats.get(figure.history.at(Math.max(this.#lastDrawn, figure.notBefore), binding));
    const sliding = owned === figure.owned ? figure.handover.share(time) > 0 && entity.jumps === figure.jumps : entity.jumps === 0;
    const was = figure.shown && !figure.predicted && sliding ? place() : undefined;
    [figure.until, figure.owned, figure.jumps] = [entity.until, owned, entity.jumps];
    figure.history.take(entity);
    if (was) figure.handover.add(binding.floats.difference(place(), was), time, maxHandover);
  }

  /** Returns the position of the first figure whose id is no lower. */
  #search(id: number): number {
    let [low, high] = [0, this.figures.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.figures[middle]?.id ?? id) < id) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #insert(figure: Figure): void {
    this.figures.splice(this.#search(figure.id + 1), 0, figure);
  }

  #figureOf({ id, since, origin, role }: CopiedEntity): Figure {
    const known = this.figures[this.#search(id + 1) - 1];
    if (known?.id === id && known.since === since) return known;
    const [ghost] = this.stays(provisionalId(origin));
    if (ghost) this.figures.splice(this.#search(ghost.id), 1);
    if (ghost?.shown && this.onConfirm) this.#calls.push(this.onConfirm.bind(undefined, ghost.id, id));
    const figure = ghost ?? new Figure(id, this.predicted && role !== Role.seen);
    [figure.id, figure.since] = [id, since];
    // One that came too late for its moment waits for the next snapshot, so that it does not hang and then jump.
    if (since > 0 && this.#frame.tick() > since) figure.waitUntil = this.#frame.tick() + this.#frame.interval() + 1;
    this.#insert(figure);
    return figure;
  }

  /** Returns where a figure's floats would be in this frame, without its offsets. */
  #course(figure: Figure, binding: Binding): number[] {
    if (!figure.predicted || !figure.guess) return binding.floats.get(this.#past(figure, binding));
    return addScaled(binding.floats.get(figure.guess), figure.stride, -this.#frame.unplayed());
  }

  #past(figure: Figure, binding: Binding): Message {
    return figure.history.at(Math.max(this.#frame.tick(), figure.notBefore), binding);
  }
}

function guess(figure: Figure, now: Message | undefined, before: Message | undefined, { floats }: Binding): void {
  figure.exists = now !== undefined && figure.until === 0;
  if (!now || !figure.exists) return;
  figure.guess = now;
  figure.stride = before ? floats.difference(floats.get(before), floats.get(now)) : [];
}
