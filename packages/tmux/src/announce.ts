import { constants } from "node:fs";
import { writeFile } from "node:fs/promises";
import type { Tmux } from "./command.ts";
import { escapeForMessage } from "./escape.ts";
import type { Client } from "./layout.ts";

/** Shows text in a client's status line. It takes no key from the user. */
export async function announce(tmux: Tmux, client: Client, text: string): Promise<void> {
  await tmux.run([["display-message", "-c", client.name, "-d", "2000", "--", escapeForMessage(text)]]);
}

/** Writes to the client's terminal, since a bell in the pane reaches only the clients of its own session. */
export async function ringBell({ tty }: Client): Promise<void> {
  if (tty) await writeFile(tty, "\x07", { flag: constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK });
}
