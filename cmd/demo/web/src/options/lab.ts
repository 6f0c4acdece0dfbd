import type { Conditions } from "@tactus/client";
import { make } from "../dom.js";
import { makeSwitch, setting } from "./switches.js";

/** The sliders that spoil the link, and the switches for what hides that. None is saved, so a reload mends the link. */
export class Lab {
  readonly #latency = make("input", { type: "range", max: "400", step: "10", value: "0" });
  readonly #loss = make("input", { type: "range", max: "40", value: "0" });
  readonly #prediction = makeSwitch();
  readonly #interpolation = makeSwitch();

  readonly panel = make(
    "div",
    "options-panel",
    make("p", "muted", "Try a bad link, and feel what hides it. These last until you reload."),
    slider("Added latency", this.#latency, " ms"),
    slider("Packet loss", this.#loss, "%"),
    setting("Prediction", "Your own moves show at once", this.#prediction),
    setting("Interpolation", "Others glide between ticks", this.#interpolation),
  );

  get conditions(): Conditions {
    return { rtt: this.#latency.valueAsNumber, loss: this.#loss.valueAsNumber / 100 };
  }

  get prediction(): boolean {
    return this.#prediction.checked;
  }

  get interpolation(): boolean {
    return this.#interpolation.checked;
  }
}

function slider(name: string, input: HTMLInputElement, unit: string): HTMLElement {
  const value = new Text(input.value + unit);
  input.oninput = () => (value.data = input.value + unit);
  return setting(name, value, input);
}
