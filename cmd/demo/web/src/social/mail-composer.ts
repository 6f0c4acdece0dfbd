import { SessionError } from "@tactus/client";
import type { Context } from "../context.js";
import { button, make, setText } from "../dom.js";
import { DoneSchema } from "../gen/demo/v1/account_pb.js";
import { SendMailSchema, type Mail } from "../gen/demo/v1/mail_pb.js";
import { form, Problem } from "./forms.js";
import { lengthOf, maxBody, maxSubject, parseGold, replySubject } from "./letter.js";
import { isolate, sameName, tidyName } from "./names.js";
import type { People } from "./people.js";

/** The form for a letter. Its draft stays until it is sent or discarded. No field has a maxLength, which would cut a paste short unseen. */
export class Composer {
  readonly element: HTMLFormElement;
  onSent: (() => void) | undefined;

  readonly #context: Context;
  readonly #to: HTMLInputElement;
  readonly #subject = make("input", { ariaLabel: "Subject", dir: "auto", autocomplete: "off" });
  readonly #body = make("textarea", { ariaLabel: "Letter", dir: "auto", rows: 3 });
  readonly #gold = make("input", { ariaLabel: "Gold", inputMode: "numeric", placeholder: "0", autocomplete: "off" });
  readonly #subjectCount = make("small");
  readonly #bodyCount = make("small");
  readonly #send = make("button", "primary", "Send");
  readonly #problem = new Problem();
  #sending = false;

  constructor(context: Context, people: People) {
    this.#context = context;
    this.#to = people.nameBox({ className: "first-focus", placeholder: "Player’s name" });
    const balance = make("small");
    context.account.watch(({ gold }) => setText(balance, `You have ${gold.toLocaleString()}`));
    this.element = form(
      "composer",
      () => void this.#submit(),
      field("To", this.#to),
      field("Subject", this.#subject, this.#subjectCount),
      field("Letter", this.#body, this.#bodyCount),
      this.#problem.element,
      make("div", "row", field("Gold", this.#gold, balance), button("Discard", () => this.#sending || this.clear()), this.#send),
    );
    this.element.oninput = () => this.#edited();
    this.#edited();
  }

  /** Starts an answer, unless that would overwrite another letter. */
  replyTo({ from, subject }: Mail): void {
    if (!this.#body.value.trim() && !this.#gold.value.trim()) {
      this.#to.value = from;
      this.#subject.value = replySubject(subject);
      this.#edited();
    } else if (!sameName(this.#to.value, from) || this.#subject.value !== replySubject(subject)) {
      this.#problem.show("Send or discard this letter before you start another");
    }
    this.#body.focus();
  }

  clear(): void {
    this.element.reset();
    this.#edited();
  }

  #edited(): void {
    this.#problem.clear();
    showCount(this.#subjectCount, this.#subject.value, maxSubject);
    showCount(this.#bodyCount, this.#body.value, maxBody);
  }

  async #submit(): Promise<void> {
    if (this.#sending) return;
    this.#setSending(true);
    const sent = await this.#problem.attempt(() => this.#post());
    this.#setSending(false);
    if (!sent) return;
    this.#context.toast(`Your letter to ${isolate(tidyName(this.#to.value))} is sent`);
    this.clear();
    this.onSent?.();
  }

  async #post(): Promise<void> {
    const letter = { to: this.#to.value, subject: this.#subject.value, body: this.#body.value, gold: parseGold(this.#gold.value) };
    try {
      await this.#context.client.request(SendMailSchema, DoneSchema, letter);
    } catch (cause) {
      if (!(cause instanceof SessionError) || !["timeout", "lost"].includes(cause.code)) throw cause;
      throw new Error("The server did not answer, so the letter may have gone. Check your gold before you send it again.", { cause });
    }
  }

  // Not `disabled`, which would drop the focus.
  #setSending(sending: boolean): void {
    this.#sending = sending;
    this.#send.ariaDisabled = String(sending);
    for (const box of [this.#to, this.#subject, this.#body, this.#gold]) box.readOnly = sending;
  }
}

function field(label: string, box: HTMLElement, note?: HTMLElement): HTMLElement {
  return make("label", "field", make("span", "caption", label, note), box);
}

function showCount(count: HTMLElement, text: string, limit: number): void {
  const length = lengthOf(text);
  setText(count, `${length} / ${limit}`);
  count.classList.toggle("over", length > limit);
}
