import type { Point } from "./scene.js";
import type { Shortcuts } from "./shortcuts.js";

/** How many CSS pixels a finger travels for full speed. */
const stickReach = 40;

interface Direction {
  dx: number;
  dy: number;
}

/** A finger on the canvas: where it landed, and how far it has moved since. */
type Stick = Point & Direction;

/** Turns the keyboard, the mouse and the touch screen into inputs. */
export class Controls {
  readonly #shortcuts: Shortcuts;
  readonly #sticks = new Map<number, Stick>();
  #aim = 0;
  #facing = Math.PI / 2;
  #mouseDown = false;
  /** A click may begin and end between two inputs. */
  #tapped = false;

  constructor(canvas: HTMLCanvasElement, shortcuts: Shortcuts) {
    this.#shortcuts = shortcuts;
    shortcuts.add({ id: "up", label: "Move up", keys: ["KeyW", "ArrowUp"] });
    shortcuts.add({ id: "left", label: "Move left", keys: ["KeyA", "ArrowLeft"] });
    shortcuts.add({ id: "down", label: "Move down", keys: ["KeyS", "ArrowDown"] });
    shortcuts.add({ id: "right", label: "Move right", keys: ["KeyD", "ArrowRight"] });
    shortcuts.add({ id: "fire", label: "Fire", keys: ["Space"], run: () => (this.#tapped = true) });

    canvas.addEventListener("pointerdown", (event) => this.#pointerDown(event));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    addEventListener("pointermove", (event) => this.#pointerMove(event));
    addEventListener("blur", () => (this.#mouseDown = false));
    for (const type of ["pointerup", "pointercancel"] as const) {
      addEventListener(type, ({ pointerId }) => {
        this.#sticks.delete(pointerId);
        this.#mouseDown = false;
      });
    }
  }

  /** Returns where the movement keys point. */
  direction(): Direction {
    const held = (action: string) => Number(this.#shortcuts.held(action));
    return { dx: held("right") - held("left"), dy: held("down") - held("up") };
  }

  /** Returns the next input. */
  read(inTown: boolean) {
    const input = inTown ? this.#stroll() : this.#fight();
    this.#tapped = false;
    return input;
  }

  /** Nobody fires in town, so the mouse and any finger walk, and the player faces the way that it goes. */
  #stroll() {
    const [stick] = this.#sticks.values();
    const { dx, dy } = stick ?? (this.#mouseDown ? { dx: Math.cos(this.#aim), dy: Math.sin(this.#aim) } : this.direction());
    if (dx || dy) this.#facing = Math.atan2(dy, dx);
    return { dx, dy, aim: this.#facing, fire: false };
  }

  /** A finger on the left moves, and one on the right aims and fires. */
  #fight() {
    const sticks = [...this.#sticks.values()];
    const { dx, dy } = sticks.find(({ x }) => x < innerWidth / 2) ?? this.direction();
    const gun = sticks.find(({ x }) => x >= innerWidth / 2);
    if (gun && (gun.dx || gun.dy)) this.#aim = Math.atan2(gun.dy, gun.dx);
    return { dx, dy, aim: this.#aim, fire: this.#tapped || this.#mouseDown || this.#shortcuts.held("fire") || gun !== undefined };
  }

  #pointerDown(event: PointerEvent): void {
    const { pointerId, pointerType, clientX: x, clientY: y } = event;
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    if (pointerType === "touch") this.#sticks.set(pointerId, { x, y, dx: 0, dy: 0 });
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
  }
}
