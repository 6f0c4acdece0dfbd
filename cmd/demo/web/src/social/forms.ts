import { make, reasonOf, setText, type Child } from "../dom.js";

/** Makes a form that calls a function in place of loading a page. The Enter that ends an IME's composition does not submit it. */
export function form(className: string, submit: () => void, ...children: Child[]): HTMLFormElement {
  const made = make("form", className, ...children);
  made.onkeydown = (event) => {
    if (event.key === "Enter" && event.isComposing) event.preventDefault();
  };
  made.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return made;
}

/** The line in which a window says what went wrong. */
export class Problem {
  readonly element = make("p", { className: "error", role: "alert" });

  show(text: string): void {
    setText(this.element, text);
  }

  clear(): void {
    this.show("");
  }

  /** Runs an action and shows its failure, if any. It resolves to whether the action worked. */
  async attempt(action: () => Promise<unknown>): Promise<boolean> {
    this.clear();
    try {
      await action();
      return true;
    } catch (error) {
      this.show(reasonOf(error));
      return false;
    }
  }
}
