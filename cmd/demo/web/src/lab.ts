import type { Conditions } from "@tactus/client";
import { element, setText } from "./dom.js";

/** The sliders that spoil the link, and the switches for what hides that. */
export class Lab {
  readonly #latency = element("latency", HTMLInputElement);
  readonly #loss = element("loss", HTMLInputElement);
  readonly #prediction = element("prediction", HTMLInputElement);
  readonly #interpolation = element("interpolation", HTMLInputElement);

  constructor() {
    const lab = element("lab", HTMLDetailsElement);
    lab.open = innerWidth >= 720 && innerHeight >= 480;
    lab.addEventListener("input", () => this.#label());
    this.#label();
    // After a click, the arrow keys and the space bar go back to the game.
    lab.addEventListener("pointerup", () => {
      setTimeout(() => lab.querySelector<HTMLElement>(":focus")?.blur());
    });
  }

  get conditions(): Conditions {
    return { latency: this.#latency.valueAsNumber, loss: this.#loss.valueAsNumber / 100 };
  }

  get prediction(): boolean {
    return this.#prediction.checked;
  }

  get interpolation(): boolean {
    return this.#interpolation.checked;
  }

  #label(): void {
    setText("latency-value", `${this.#latency.value} ms`);
    setText("loss-value", `${this.#loss.value}%`);
  }
}
