import { make } from "../dom.js";
import { Channel } from "../gen/demo/v1/chat_pb.js";
import { channels } from "./chat-log.js";
import type { Audience } from "./commands.js";
import { form, Problem } from "./forms.js";
import type { People } from "./people.js";
import { Recall } from "./recall.js";

/** Where the player types: a channel, a name for whispers, and the line. */
export class ChatBox {
  readonly element: HTMLElement;
  readonly #run: (typed: string) => Promise<void>;
  readonly #channel = make("select", { ariaLabel: "Channel" }, ...channels.map(({ channel, label }) => make("option", { value: String(channel) }, label)));
  readonly #to: HTMLInputElement;
  readonly #line = make("input", { className: "grow first-focus", ariaLabel: "Message", placeholder: "Say something, or /help", dir: "auto", autocomplete: "off", enterKeyHint: "send" });
  readonly #problem = new Problem();
  #recall = new Recall();
  #forOneLine = false;

  /** `run` carries out a line. If it rejects, the player gets the reason, and the line back. */
  constructor(people: People, run: (typed: string) => Promise<void>) {
    this.#run = run;
    this.#to = people.nameBox({ ariaLabel: "Whisper to", placeholder: "Name", className: "chat-to" });
    const row = make("div", "row", this.#channel, this.#to, this.#line, make("button", "", "Send"));
    this.element = form("chat-box", () => void this.#submit(), this.#problem.element, row);
    this.#channel.onchange = () => this.#showTo();
    this.#line.oninput = () => this.#problem.clear();
    this.#line.onkeydown = (event) => this.#browse(event);
    this.#line.onblur = () => (this.#forOneLine = false);
    this.#showTo();
  }

  get audience(): Audience {
    const channel = channels[this.#channel.selectedIndex]?.channel ?? Channel.MAP;
    return { channel, to: channel === Channel.WHISPER ? this.#to.value : "" };
  }

  /** Without a name, whispers go to the same player as before. */
  set audience({ channel, to }: Audience) {
    this.#channel.value = String(channel);
    if (to) this.#to.value = to;
    this.#showTo();
  }

  /** Offers a name for whispers, unless there is one already. */
  suggest(name: string): void {
    this.#to.value ||= name;
  }

  /** Takes the keyboard until a line is sent, and then gives it back to the game. */
  prompt(start = ""): void {
    this.#line.value ||= start;
    this.#line.focus();
    this.#forOneLine = true;
  }

  reset(): void {
    this.#line.value = this.#to.value = "";
    this.audience = { channel: Channel.MAP, to: "" };
    this.#recall = new Recall();
    this.#problem.clear();
  }

  #showTo(): void {
    this.#to.hidden = this.audience.channel !== Channel.WHISPER;
  }

  #browse(event: KeyboardEvent): void {
    if (event.isComposing || (event.key !== "ArrowUp" && event.key !== "ArrowDown")) return;
    event.preventDefault();
    this.#line.value = this.#recall.step(event.key === "ArrowUp" ? 1 : -1, this.#line.value);
  }

  async #submit(): Promise<void> {
    const line = this.#line;
    const typed = line.value;
    line.value = "";
    if (!typed.trim()) {
      this.#problem.clear();
      // With nothing to send, Enter goes on from the name to the line, and from the line to the game.
      if (document.activeElement === line) line.blur();
      else line.focus();
      return;
    }

    const prompted = this.#forOneLine;
    if (prompted) line.blur();
    this.#recall.add(typed);
    if (await this.#problem.attempt(() => this.#run(typed))) return;
    // If the player has begun another line, the refused one can still be recalled.
    line.value ||= typed;
    if (prompted && document.activeElement === document.body) this.prompt();
  }
}
