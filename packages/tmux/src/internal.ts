// For Remora's own apps. It is not published, so it can change.
export { announce, ringBell } from "./announce.ts";
export { findTmux, serverOf, Tmux } from "./command.ts";
export { jumpTo, pickClient } from "./jump.ts";
export { type Client, type Layout, type Pane, readLayout } from "./layout.ts";
export { ServerLink } from "./link.ts";
export type { Display } from "./push.ts";
export { sendKey } from "./send-key.ts";
