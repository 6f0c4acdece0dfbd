import { element, make, setText } from "../dom.js";
import type { Body } from "../gen/demo/v1/world_pb.js";
import type { Camera } from "./camera.js";

/** Speech bubbles. They are HTML, so that the browser wraps text in any script. */
export class Bubbles {
  readonly #layer = element("bubbles", HTMLElement);
  readonly #shown = new Map<number, HTMLElement>();

  update(bodies: ReadonlyMap<number, Body>, camera: Camera, speechOf: (body: Body) => string | undefined): void {
    const silent = new Set(this.#shown.keys());
    for (const [id, body] of bodies) {
      const speech = speechOf(body);
      if (!speech || !camera.sees(body, 0)) continue;
      silent.delete(id);
      const bubble = this.#shown.get(id) ?? this.#layer.appendChild(make("p", { dir: "auto" }));
      this.#shown.set(id, bubble);
      const { x, y } = camera.project({ x: body.x, y: body.y - 56 });
      setText(bubble, speech);
      bubble.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px)`;
    }
    for (const id of silent) {
      this.#shown.get(id)?.remove();
      this.#shown.delete(id);
    }
  }
}
