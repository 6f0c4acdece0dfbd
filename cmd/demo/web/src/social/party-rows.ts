// The rows of the party window, which the main screen has too.

import { button, make, setText } from "../dom.js";
import type { Invitation, Whereabouts } from "../gen/demo/v1/party_pb.js";
import { fullHealth } from "../scene.js";
import { keepRows } from "./rows.js";

export interface Member extends Whereabouts {
  leader: boolean;
  removable: boolean;
}

/** Returns a function that shows members in a list. With `kick`, the removable ones get a button. */
export function memberRows(list: HTMLElement, kick?: (id: string) => void): (members: Member[]) => void {
  return keepRows<Member>(list, ({ id }) => id, ({ id, name }) => {
    const star = make("span", { className: "gold", role: "img", ariaLabel: "Leader", title: "Leader" }, "★");
    const place = make("small");
    const health = make("progress", { max: fullHealth, ariaLabel: `Health of ${name}` });
    const remove = kick && Object.assign(button("Kick", () => kick(id), "small danger"), { ariaLabel: `Kick ${name}` });
    const element = make("li", "member row", make("div", "grow", make("div", "row", make("bdi", "name", name), star, place), health), remove);
    return {
      element,
      update(member) {
        star.hidden = !member.leader;
        if (remove) remove.hidden = !member.removable;
        setText(place, member.online ? member.place : "Offline");
        health.value = member.health;
        health.classList.toggle("low", member.health <= fullHealth / 3);
        element.classList.toggle("offline", !member.online);
      },
    };
  });
}

/** Returns a function that shows invitations in a list. */
export function invitationRows(list: HTMLElement, respond: (fromId: string, accept: boolean) => Promise<void>): (invitations: Invitation[]) => void {
  return keepRows<Invitation>(list, ({ fromId }) => fromId, ({ fromId, from }) => {
    let answering = false;
    const answer = (accept: boolean) => () => {
      if (answering) return;
      answering = true;
      void respond(fromId, accept).finally(() => (answering = false));
    };
    const text = make("span", "grow", make("bdi", "name", from), " invites you to a party");
    return { element: make("li", "invitation row", text, button("Accept", answer(true), "primary first-focus"), button("Decline", answer(false))) };
  });
}
