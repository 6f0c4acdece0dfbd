import { length, sub, type Vec } from "@tactus/client/walls";

export type Press = "dash" | "rocket" | "heal" | "use" | "mark";

/** An angle in radians, and how many of the page's pixels away the player points. */
export interface Pointing {
  aim: number;
  distance: number;
}

const presses: Record<string, Press> = { Space: "dash", ShiftLeft: "dash", KeyR: "rocket", KeyF: "heal", KeyE: "use", KeyQ: "mark" };
const deadZone = 12;

/** Reads the keyboard and mouse, or two thumbs: the left one moves, and the right one aims and fires. */
export class Controls {
  private readonly keys = new Set<string>();
  private readonly thumbs = new Map<number, { start: Vec; pull: Vec; aims: boolean }>();
  private mouse: Vec | undefined;
  private firing = false;
  private aim = 0;

  constructor(
    canvas: HTMLCanvasElement,
    private readonly soldierOnScreen: () => Vec,
    onPress: (press: Press, pointing: Pointing) => void,
  ) {
    const press = (name: Press | undefined): void => name && onPress(name, this.pointing());
    addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.code === "Space" || event.code.startsWith("Arrow")) event.preventDefault();
      if (!event.repeat) press(presses[event.code]);
      this.keys.add(event.code);
    });
    addEventListener("keyup", (event) => this.keys.delete(event.code));
    addEventListener("blur", () => {
      this.keys.clear();
      this.firing = false;
    });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("mousedown", (event) => {
      if (event.button === 0) this.firing = true;
      else press(event.button === 2 ? "rocket" : "mark");
    });
    addEventListener("mouseup", (event) => (this.firing &&= event.button !== 0));
    canvas.addEventListener("pointerdown", (event) => {
      if (event.pointerType === "mouse") return;
      event.preventDefault(); // or the browser makes a click of it
      this.mouse = undefined;
      this.thumbs.set(event.pointerId, { start: { x: event.x, y: event.y }, pull: { x: 0, y: 0 }, aims: event.x > innerWidth / 2 });
    });
    addEventListener("pointermove", (event) => {
      const thumb = this.thumbs.get(event.pointerId);
      if (thumb) thumb.pull = sub(event, thumb.start);
      else if (event.pointerType === "mouse") this.mouse = { x: event.x, y: event.y };
    });
    for (const end of ["pointerup", "pointercancel"] as const) addEventListener(end, (event) => this.thumbs.delete(event.pointerId));
    document.querySelectorAll<HTMLElement>("[data-press]").forEach((button) => {
      button.addEventListener("pointerdown", () => press(button.dataset.press as Press));
    });
  }

  sample(): { moveX: number; moveY: number; aim: number; fire: boolean } {
    const held = (...codes: string[]): number => Number(codes.some((code) => this.keys.has(code)));
    const move = this.thumb(false) ?? { x: held("KeyD", "ArrowRight") - held("KeyA", "ArrowLeft"), y: held("KeyS", "ArrowDown") - held("KeyW", "ArrowUp") };
    return { moveX: move.x, moveY: move.y, aim: this.pointing().aim, fire: this.firing || this.thumb(true) !== undefined };
  }

  holds(code: string): boolean {
    return this.keys.has(code);
  }

  private thumb(aims: boolean): Vec | undefined {
    return [...this.thumbs.values()].find((thumb) => thumb.aims === aims && length(thumb.pull) > deadZone)?.pull;
  }

  private pointing(): Pointing {
    const way = this.mouse ? sub(this.mouse, this.soldierOnScreen()) : this.thumb(true);
    if (way) this.aim = Math.atan2(way.y, way.x);
    return { aim: this.aim, distance: way && this.mouse ? length(way) : 150 };
  }
}
