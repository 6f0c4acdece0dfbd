// Puts the page together. The way in and out is in login.ts, and what happens in between in game.ts.

import { Context } from "./context.js";
import { Controls } from "./controls.js";
import { element } from "./dom.js";
import { Stage } from "./draw/stage.js";
import { mountHud } from "./hud/index.js";
import { Login } from "./login.js";
import { mountMap } from "./map.js";
import { mountMenu } from "./menu.js";
import { mountOptions } from "./options/index.js";
import { Lab } from "./options/lab.js";
import { mountSocial } from "./social/index.js";

const canvas = element("world", HTMLCanvasElement);
const context = new Context();
const lab = new Lab();
const login = new Login({ context, lab, stage: new Stage(canvas, context), controls: new Controls(canvas, context.shortcuts) });

mountHud(context);
mountSocial(context);
mountMap(context);
mountMenu(context, mountOptions(context, lab), () => login.logOut());
login.start();
