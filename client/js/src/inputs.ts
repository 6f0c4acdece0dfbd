import { create, fromBinary, toBinary, type DescMessage, type Message, type MessageInitShape } from "@bufbuild/protobuf";
import { SessionError, tooLarge } from "./errors.js";
import type { View } from "./view.js";
import { maxInput } from "./wire/report.js";

/**
 * The longest frame whose inputs are made up for, in milliseconds. After a longer
 * one, as when the tab was in the background, the missed time is let go.
 */
const maxFrameGap = 250;

/** An input, for prediction. */
export interface SentInput {
  number: number;
  schema: DescMessage;
  /** Decoded from what was sent, so that its floats are those that the server gets. */
  message: Message;
  seconds: number;
}

type Init = MessageInitShape<DescMessage>;

/** Paces inputs by the clock, whatever the frame rate. */
export class Inputs {
  sampler: { schema: DescMessage; sample: () => Init | null | undefined } | undefined;
  /** How many have been sent. */
  count = 0;
  readonly #predict: (input: SentInput | undefined) => void;
  #covered = -Infinity; // the inputs so far stand for the time up to here

  /** `predict` gets each input, and undefined for a period in which none was sent. */
  constructor(predict: (input: SentInput | undefined) => void) {
    this.#predict = predict;
  }

  restart(): void {
    this.#covered = -Infinity;
  }

  /** Sends the inputs that are due in a frame, or repeats the last ones. */
  sendDue(view: View, frame: number): void {
    const { reporter, copy } = view;
    const period = view.inputPeriod * 1000;
    const before = this.count;
    if (this.sampler && copy.view.inputType) {
      const { schema, sample } = this.sampler;
      // Starting mid-period keeps frames that come at the input rate from getting none and two by turns.
      if (frame - this.#covered > maxFrameGap) this.#covered = frame - period / 2;
      while (this.#covered < frame) {
        this.#covered += period;
        const input = sample();
        if (input) this.add(view, schema, input);
        else this.#predict(undefined);
      }
    }
    if (this.count > before || reporter.owesAck(frame) || reporter.owesRepeat(frame, period)) reporter.report(frame);
  }

  /** Numbers and predicts an input. The view's next report carries it. */
  add(view: View, schema: DescMessage, input: Init): void {
    const { inputType } = view.copy.view;
    if (schema.typeName !== inputType) {
      throw new SessionError("protocol_error", `The input is a ${schema.typeName}, but the world takes ${inputType || "no inputs"}`);
    }
    const payload = toBinary(schema, create(schema, input));
    if (payload.length > maxInput) throw tooLarge("Input", payload.length, maxInput);
    this.count++;
    const number = view.reporter.add(view.seen, payload);
    this.#predict({ number, schema, message: fromBinary(schema, payload), seconds: view.inputPeriod });
  }

  /** Returns the share of the last input's period that still lies ahead. */
  unplayed(view: View, frame: number): number {
    return Math.min(Math.max((this.#covered - frame) / (view.inputPeriod * 1000), 0), 1);
  }
}
