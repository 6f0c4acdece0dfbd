// The services that the watchdog has found stuck.

import type { StuckService } from "./api.js";
import { find, list, make, write } from "./dom.js";
import { count } from "./format.js";

export const showStuckServices = list<StuckService>(
  find("stuck-services"),
  ({ address }) => address,
  () => {
    const [title, waiting, stack] = [make("span"), make("small"), make("pre")];
    return {
      element: make("section", "card", make("h3", "bad", title, waiting), stack),
      show(service) {
        write(title, `The service ${service.address} is stuck in ${service.in} for ${Math.round(service.seconds)} s`);
        write(waiting, `${count(service.mailbox, "message")} in its mailbox`);
        write(stack, service.stack);
      },
    };
  },
);
