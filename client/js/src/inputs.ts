import { create, fromBinary, merge, toBinary, type DescMessage, type Message, type MessageInitShape } from "@bufbuild/protobuf";
import { SessionError, tooLarge } from "./errors.js";
import type { View } from "./view.js";
import { maxInput } from "./wire/report.js";

/**
 * The longest frame whose inputs are made up for, in milliseconds. After a longer
 * one, as when the tab was in the background, the missed time is let go.
 */
const maxFrameGap = 250;
/** How many presses may wait for inputs. */
const maxPresses = 64;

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
  #presses: Message[] = []; // each waits for an input of its own

  /** `predict` gets each input, and undefined for a period in which none was sent. */
  constructor(predict: (input: SentInput | undefined) => void) {
    this.#predict = predict;
  }

  restart(): void {
    this.#covered = -Infinity;
    this.#presses = [];
  }

  press(view: View, schema: DescMessage, press: Init): void {
    const payload = encode(view, schema, create(schema, press));
    if (this.#presses.length === maxPresses) throw new RangeError(`${maxPresses} presses are waiting for inputs: call sampleInputs and update`);
    this.#presses.push(fromBinary(schema, payload));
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
        if (input || this.#presses.length > 0) this.add(view, schema, input ?? {});
        else this.#predict(undefined);
      }
    }
    if (this.count > before || reporter.owesAck(frame) || reporter.owesRepeat(frame, period)) reporter.report(frame);
  }

  /** Numbers and predicts an input, with the oldest press if one waits. The view's next report carries it. */
  add(view: View, schema: DescMessage, input: Init): void {
    let payload = encode(view, schema, create(schema, input));
    const message = fromBinary(schema, payload);
    const press = this.#presses.shift();
    if (press) {
      merge(schema, message, press);
      payload = encode(view, schema, message);
    }
    this.count++;
    const number = view.reporter.add({ seen: view.seen, gaps: view.gaps, payload, press: press !== undefined });
    this.#predict({ number, schema, message, seconds: view.inputPeriod });
  }

  /** Returns the share of the last input's period that still lies ahead. It is negative while inputs are due. */
  unplayed(view: View, frame: number): number {
    const ahead = this.#covered - frame;
    return ahead < -maxFrameGap ? 0 : Math.min(ahead / (view.inputPeriod * 1000), 1);
  }
}

function encode(view: View, schema: DescMessage, input: Message): Uint8Array {
  const { inputType } = view.copy.view;
  if (schema.typeName !== inputType) {
    throw new SessionError("protocol_error", `The input is a ${schema.typeName}, but the world takes ${inputType || "no inputs"}`);
  }
  const payload = toBinary(schema, input);
  if (payload.length > maxInput) throw tooLarge("Input", payload.length, maxInput);
  return payload;
}
