import type { DescMessage, MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../context.js";
import { button, element, make, reasonOf, setText } from "../dom.js";
import { InviteSchema, KickMemberSchema, LeavePartySchema, PartySchema, RespondSchema } from "../gen/demo/v1/party_pb.js";
import { form, Problem } from "./forms.js";
import { isolate, tidyName } from "./names.js";
import { invitationRows, memberRows } from "./party-rows.js";
import type { People } from "./people.js";

export function mountParty(context: Context, people: People): void {
  const dialog = context.windows.add({ id: "party", title: "Party", keys: ["KeyP"] });
  const invitations = make("ul", { className: "invitations", ariaLabel: "Invitations" });
  const members = make("ul", { className: "members", ariaLabel: "Members" });
  const summary = make("p", "muted grow");
  const leave = button("Leave party", () => void ask(LeavePartySchema), "small danger");
  const name = people.nameBox({ ariaLabel: "Player to invite", placeholder: "Player’s name", className: "grow" });
  const inviting = form("row", () => void invite(), name, make("button", "primary", "Invite"));
  const problem = new Problem();
  dialog.body.append(invitations, members, make("div", "row", summary, leave), inviting, problem.element);
  dialog.onClose = () => problem.clear();

  // On the main screen.
  const frames = make("ul", { id: "party-frames", className: "members panel", ariaLabel: "Party members" });
  const banner = make("ul", { id: "party-banner", className: "invitations", ariaLabel: "Invitations", ariaLive: "assertive" });
  element("windows", HTMLElement).append(frames, banner);

  const memberLists = [memberRows(members, (id) => void ask(KickMemberSchema, { id })), memberRows(frames)];
  const invitationLists = [invitations, banner].map((list) => invitationRows(list, respond));
  context.party.watch(draw);
  context.options.watch(draw);

  function draw(): void {
    const party = context.party.value;
    const size = party.members.length;
    const leading = party.members[0] === undefined || people.isMe(party.members[0].name);
    const waiting = party.invitations.filter(({ from }) => !people.ignores(from));
    const hadFocus = dialog.element.contains(document.activeElement);

    for (const show of memberLists) show(party.members.map((member, i) => ({ ...member, leader: i === 0, removable: leading && i > 0 })));
    for (const show of invitationLists) show(waiting);
    dialog.badge.set(waiting.length);
    leave.hidden = size === 0;
    inviting.hidden = !leading || (size > 0 && size >= party.capacity);
    setText(summary, size ? `${size} of ${party.capacity} members` : "You are not in a party. A party has its own chat, and goes on missions together.");

    const focused = document.activeElement;
    if (hadFocus && (focused === document.body || focused?.closest("[hidden]"))) dialog.element.focus();
  }

  /** Makes a request that is answered with the party, and resolves to whether it was granted. */
  function ask<Schema extends DescMessage>(schema: Schema, request?: MessageInitShape<Schema>): Promise<boolean> {
    return problem.attempt(async () => context.party.set(await context.client.request(schema, PartySchema, request)));
  }

  async function invite(): Promise<void> {
    const typed = name.value;
    if (!(await ask(InviteSchema, { name: typed }))) return;
    if (name.value === typed) name.value = "";
    context.toast(`You invited ${isolate(tidyName(typed))}`);
  }

  // A refusal is a toast, since the window may be closed.
  async function respond(fromId: string, accept: boolean): Promise<void> {
    try {
      context.party.set(await context.client.request(RespondSchema, PartySchema, { fromId, accept }));
    } catch (error) {
      context.toast(reasonOf(error));
    }
  }
}
