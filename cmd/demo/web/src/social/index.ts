import type { Context } from "../context.js";

/** Makes the chat, party and mail windows. */
export function mountSocial(context: Context): void {
  void context;
}
