import type { Context } from "../context.js";
import { DoneSchema } from "../gen/demo/v1/account_pb.js";
import { Channel, LineSchema, SaySchema, type Line } from "../gen/demo/v1/chat_pb.js";
import { InviteSchema, LeavePartySchema, PartySchema } from "../gen/demo/v1/party_pb.js";
import { Remembered } from "../remembered.js";
import { ChatBox } from "./chat-box.js";
import { ChatLog } from "./chat-log.js";
import { help, parseCommand, type Audience } from "./commands.js";
import { ChatHistory } from "./history.js";
import { isolate } from "./names.js";
import type { People } from "./people.js";

export function mountChat(context: Context, people: People): void {
  const dialog = context.windows.add({ id: "chat", title: "Chat", keys: ["KeyC"] });
  const log = new ChatLog(dialog, people);
  const box = new ChatBox(people, run);
  dialog.element.classList.add("pinned");
  dialog.body.append(box.element);
  let kept: { playerId: string; history: Remembered } | undefined;

  log.onTab = (channel) => (box.audience = { channel, to: "" });
  log.onName = (to) => {
    switchTo({ channel: Channel.WHISPER, to });
    box.prompt();
  };
  context.shortcuts.add({ id: "say", label: "Say something", keys: ["Enter", "NumpadEnter"], run: () => prompt("") });
  context.shortcuts.add({ id: "command", label: "Chat command", keys: ["Slash"], run: () => prompt("/") });
  context.handle(LineSchema, hear);
  context.onNotice(note);
  context.options.watch(() => log.draw());
  context.onSession((newPlayer) => {
    followPlayer();
    // On a small screen it would cover much of the world.
    if (newPlayer && matchMedia("(width >= 720px)").matches) dialog.open({ focus: false });
  });
  document.addEventListener("visibilitychange", save); // which a refresh fires too

  function prompt(start: string): void {
    dialog.open({ focus: false });
    box.prompt(start);
  }

  function save(): void {
    if (kept) kept.history.value = log.history.save();
  }

  /** Changes to the present player's history. A resumed session's lines can arrive before `onSession`. */
  function followPlayer(): void {
    const playerId = context.client.identity.id;
    if (playerId === kept?.playerId) return;
    save();
    kept = { playerId, history: new Remembered("tab", `chat.${playerId}`) };
    log.history = new ChatHistory(kept.history.value);
    box.reset();
    for (const { from } of log.history.entries) people.meet(from);
  }

  function hear({ channel, text, from, fromId, to }: Line): void {
    followPlayer();
    if (people.ignores(from)) return;
    const mine = fromId === context.client.identity.id;
    const other = mine ? to : from;
    people.meet(other);
    if (channel === Channel.WHISPER) box.suggest(other);
    if (channel === Channel.MAP) context.showBubble(fromId, text);
    log.history.add({ channel, text, from, to, at: Date.now(), unread: !mine });
    log.draw();
  }

  function note(text: string): void {
    followPlayer();
    log.history.add({ channel: Channel.UNSPECIFIED, text, from: "", to: "", at: Date.now(), unread: false });
    log.draw();
  }

  function switchTo(audience: Audience): void {
    log.reveal(audience.channel);
    box.audience = audience;
  }

  async function run(typed: string): Promise<void> {
    const whisper = log.history.entries.findLast(({ from, to }) => to && !people.isMe(from) && !people.ignores(from));
    const command = parseCommand(typed, { audience: box.audience, replyTo: whisper?.from, names: people.names });
    log.reveal(command.kind === "say" ? command.audience.channel : Channel.UNSPECIFIED);
    switch (command.kind) {
      case "say":
        await context.client.request(SaySchema, DoneSchema, { ...command.audience, text: command.text });
        break;
      case "switch":
        switchTo(command.audience);
        break;
      case "invite":
        context.party.set(await context.client.request(InviteSchema, PartySchema, { name: command.name }));
        note(`You invited ${isolate(command.name)}`);
        break;
      case "leave":
        context.party.set(await context.client.request(LeavePartySchema, PartySchema));
        break;
      case "ignore":
        if (people.isMe(command.name)) throw new Error("You cannot ignore yourself");
        if (await people.setIgnored(command.name, true)) note(`You are ignoring ${isolate(command.name)}`);
        break;
      case "unignore":
        if (!people.ignores(command.name)) throw new Error(`You are not ignoring ${isolate(command.name)}`);
        if (await people.setIgnored(command.name, false)) note(`You no longer ignore ${isolate(command.name)}`);
        break;
      case "listIgnored":
        note(`You are ignoring ${context.options.value.ignored.map(isolate).join(", ") || "nobody"}`);
        break;
      case "help":
        note(help);
        break;
    }
  }
}
