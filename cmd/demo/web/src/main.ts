import { connect } from "@tactus/client";
import { Context } from "./context.js";
import { mountSocial } from "./social/index.js";

const context = new Context();
mountSocial(context);

const client = await connect({ name: new URLSearchParams(location.search).get("name") ?? "", guestKey: (localStorage.guestKey ??= crypto.randomUUID()) as string });
context.attach(client);
if (!client.world) await client.join("town");
await context.startSession();
context.shortcuts.enabled = true;
Object.assign(document.body.dataset, { state: "playing", transport: client.transport, world: "town" });
await client.run();
