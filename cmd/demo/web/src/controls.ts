import type { Point } from "./scene.js";

// Keys go by their place, so that these work on any keyboard layout.
const keys = {
  up: ["KeyW", "ArrowUp"],
  down: ["KeyS", "ArrowDown"],
  left: ["KeyA", "ArrowLeft"],
  right: ["KeyD", "ArrowRight"],
  fire: ["Space"],
};

/** How many CSS pixels a finger travels for full speed. */
const stickReach = 40;

/** A finger on the canvas: where it landed, and how far it has moved since. */
interface Stick extends Point {
  role: "move" | "fire";
  dx: number;
  dy: number;
}

/** The keyboard, the mouse and the touch screen. */
export class Controls {
  readonly #held = new Set<string>();
  readonly #sticks = new Map<number, Stick>();
  #aim = 0;
  #mouseDown = false;
  /** A click may begin and end between two inputs. */
  #tapped = false;

  constructor(canvas: HTMLCanvasElement) {
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", ({ code }) => this.#held.delete(code));
    canvas.addEventListener("pointerdown", (event) => this.#pointerDown(event));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    addEventListener("pointermove", (event) => this.#pointerMove(event));
    for (const type of ["pointerup", "pointercancel"] as const) {
      addEventListener(type, ({ pointerId }) => {
        this.#sticks.delete(pointerId);
        this.#mouseDown = false;
      });
    }
    // A window without the focus is not told when a key comes up.
    addEventListener("blur", () => this.#held.clear());
  }

  /** Returns the next input. */
  read() {
    const held = (codes: string[]) => Number(codes.some((code) => this.#held.has(code)));
    const stick = (role: Stick["role"]) => [...this.#sticks.values()].find((s) => s.role === role);
    const fire = this.#tapped || this.#mouseDown || held(keys.fire) > 0 || stick("fire") !== undefined;
    const { dx, dy } = stick("move") ?? { dx: held(keys.right) - held(keys.left), dy: held(keys.down) - held(keys.up) };
    this.#tapped = false;
    return { dx, dy, aim: this.#aim, fire };
  }

  #press(event: KeyboardEvent): void {
    // Shortcuts are the browser's, and a focused slider or switch needs the arrows and the space bar.
    const forWidget = event.target !== document.body && !event.code.startsWith("Key");
    if (event.ctrlKey || event.metaKey || event.altKey || forWidget) return;
    this.#held.add(event.code);
    this.#tapped ||= keys.fire.includes(event.code);
  }

  #pointerDown(event: PointerEvent): void {
    const { pointerId, pointerType, clientX: x, clientY: y } = event;
    if (pointerType === "touch") this.#sticks.set(pointerId, { role: x < innerWidth / 2 ? "move" : "fire", x, y, dx: 0, dy: 0 });
    else if (event.button === 0) this.#mouseDown = this.#tapped = true;
  }

  #pointerMove({ pointerId, pointerType, clientX: x, clientY: y }: PointerEvent): void {
    // The camera keeps the player in the middle.
    if (pointerType !== "touch") this.#aim = Math.atan2(y - innerHeight / 2, x - innerWidth / 2);
    const stick = this.#sticks.get(pointerId);
    if (!stick) return;
    const reach = Math.max(Math.hypot(x - stick.x, y - stick.y), stickReach);
    stick.dx = (x - stick.x) / reach;
    stick.dy = (y - stick.y) / reach;
    if (stick.role === "fire") this.#aim = Math.atan2(stick.dy, stick.dx);
  }
}
