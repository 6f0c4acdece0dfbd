import { create, type DescMessage, type MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../context.js";
import { button, fill, make, setText } from "../dom.js";
import { DeleteMailSchema, ListMailSchema, MailboxSchema, MailSchema, ReadMailSchema, type Mail, type Mailbox } from "../gen/demo/v1/mail_pb.js";
import { Tabs } from "../tabs.js";
import { Problem } from "./forms.js";
import { Composer } from "./mail-composer.js";
import { isolate } from "./names.js";
import type { People } from "./people.js";
import { keepRows, type Row } from "./rows.js";

const calendar = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

export function mountMail(context: Context, people: People): void {
  const dialog = context.windows.add({ id: "mail", title: "Mail", keys: ["KeyL"] });
  const list = make("ul", { className: "letters", ariaLabel: "Letters" });
  const summary = make("p", "muted");
  const overview = make("div", "overview", list, summary);
  const reader = make("article", { className: "reader", tabIndex: -1, hidden: true });
  const problem = new Problem();
  const inbox = make("div", "inbox", overview, reader, problem.element);
  const composer = new Composer(context, people);
  const tabs = new Tabs("Mail", [
    { id: "inbox", label: "Inbox", panel: inbox },
    { id: "write", label: "Write", panel: composer.element },
  ]);
  dialog.body.append(tabs.list, inbox, composer.element);
  const showLetters = keepRows(list, ({ id }) => id, letterRow);

  dialog.onClose = closeLetter;
  tabs.onSelect = closeLetter;
  composer.onSent = () => {
    const hadFocus = composer.element.contains(document.activeElement);
    tabs.select("inbox");
    if (hadFocus) dialog.element.focus();
  };
  context.handle(MailSchema, ({ from, gold }) => {
    context.toast(`New mail from ${isolate(from)}${gold ? `, with ${gold.toLocaleString()} gold` : ""}`);
    void ask(ListMailSchema);
  });
  context.onSession(async (newPlayer) => {
    if (newPlayer) {
      draw(create(MailboxSchema));
      composer.clear();
      tabs.select("inbox");
    }
    await ask(ListMailSchema);
  });

  /** Makes a request that is answered with the mailbox, and resolves to whether it was granted. */
  function ask<Schema extends DescMessage>(schema: Schema, request?: MessageInitShape<Schema>): Promise<boolean> {
    return problem.attempt(async () => draw(await context.client.request(schema, MailboxSchema, request)));
  }

  function draw({ letters, capacity }: Mailbox): void {
    showLetters(letters.toReversed());
    const unread = letters.filter(({ read }) => !read).length;
    dialog.badge.set(unread);
    tabs.setBadge("inbox", unread);
    const advice = letters.length >= capacity ? ". Delete some to get more." : "";
    setText(summary, letters.length ? `${letters.length} of ${capacity} letters${advice}` : "No letters. Mail reaches players who are offline too, and can carry gold.");
  }

  function letterRow(letter: Mail): Row<Mail> {
    people.meet(letter.from);
    const mark = make("span", { className: "unread-mark", role: "img", ariaLabel: "Unread" });
    const open = make(
      "button",
      { type: "button", onclick: () => openLetter(letter, open) },
      make("span", "row", mark, make("bdi", "name", letter.from), dateOf(letter)),
      make("span", "row", make("bdi", "subject", letter.subject), letter.gold > 0 && goldOf(letter)),
    );
    return { element: make("li", "", open), update: ({ read }) => (mark.hidden = read) };
  }

  function openLetter(letter: Mail, row: HTMLElement): void {
    const back = () => {
      closeLetter();
      row.focus();
    };
    const reply = () => {
      tabs.select("write");
      composer.replyTo(letter);
    };
    fill(
      reader,
      make("h3", { dir: "auto" }, letter.subject),
      make("p", "row muted", "From ", make("bdi", "name", letter.from), dateOf(letter)),
      make("p", { className: "text", tabIndex: 0 }, letter.body),
      letter.gold > 0 && make("p", "muted", goldOf(letter), " came with it, and is yours."),
      make("div", "row", button("Reply", reply, "primary"), button("Back", back), button("Delete", () => void remove(letter), "danger")),
    );
    overview.hidden = true;
    reader.hidden = false;
    reader.focus();
    void ask(ReadMailSchema, { id: letter.id });
  }

  async function remove({ id }: Mail): Promise<void> {
    if (!(await ask(DeleteMailSchema, { id }))) return;
    if (reader.contains(document.activeElement)) dialog.element.focus();
    closeLetter();
  }

  function closeLetter(): void {
    reader.hidden = true;
    reader.replaceChildren();
    overview.hidden = false;
  }
}

function dateOf({ sentAt }: Mail): HTMLElement {
  return make("small", "", calendar.format(Number(sentAt) * 1000));
}

function goldOf({ gold }: Mail): HTMLElement {
  return make("span", "gold", `${gold.toLocaleString()} gold`);
}
