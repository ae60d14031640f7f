export { announce, ringBell } from "./announce.ts";
export { findTmux, serverOf, Tmux } from "./command.ts";
export { escapeForOption } from "./escape.ts";
export { jumpTo, pickClient } from "./jump.ts";
export { type Client, type Layout, type Pane, readLayout } from "./layout.ts";
export { type Display, ServerLink } from "./link.ts";
export { renderBar } from "./render.ts";
