import { post, type Params } from "./api.js";
import { find, write } from "./dom.js";

const dialog = find("dialog", HTMLDialogElement);
const answer = find("answer", HTMLInputElement);
const toast = find("toast");
let toastTimer = 0;

interface Question {
  text: string;
  verb: string;
  field?: string;
  secret?: boolean;
}

/** Resolves to what was typed, or to null if the question was cancelled or another is open. */
export function ask(question: Question): Promise<string | null> {
  if (dialog.open) return Promise.resolve(null);
  write(find("question"), question.text);
  write(find("confirm"), question.verb);
  write(find("field-name"), question.field ?? "");
  find("field").hidden = !question.field;
  answer.type = question.secret ? "password" : "text";
  answer.value = dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue ? answer.value : null), { once: true });
  });
}

/** Has the server do something, and tells how it went. */
export async function act(name: Parameters<typeof post>[0], params: Params, success: string): Promise<void> {
  tell("Working…", "");
  try {
    await post(name, params);
    tell(success, "good");
  } catch (error) {
    tell(`Could not ${name.replace("-", " the ")}: ${error instanceof Error ? error.message : String(error)}`, "bad");
  }
  toastTimer = setTimeout(() => write(toast, ""), 8000);
}

function tell(text: string, tone: string): void {
  clearTimeout(toastTimer);
  toast.className = tone;
  write(toast, text);
}
