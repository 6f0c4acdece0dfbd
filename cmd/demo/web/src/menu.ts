import type { Context } from "./context.js";
import { button } from "./dom.js";
import { AbandonSchema } from "./gen/demo/v1/world_pb.js";
import type { GameWindow } from "./windows.js";

export function mountMenu(context: Context, options: GameWindow, logOut: () => void): void {
  const menu = context.windows.add({ id: "menu", title: "Menu", keys: ["Escape"] });
  const item = (label: string, className: string, act?: () => void) => {
    const choose = () => {
      menu.close();
      act?.();
    };
    return button(label, choose, className);
  };
  const abandon = item("Abandon mission", "danger", () => context.client.send(AbandonSchema));
  menu.body.append(item("Resume", "primary first-focus"), item("Options", "", () => options.open()), abandon, item("Change name", "", logOut));
  context.scene.watch(({ progress }) => abandon.toggleAttribute("hidden", !progress));
}
