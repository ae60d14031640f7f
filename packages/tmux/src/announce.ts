import { constants } from "node:fs";
import { writeFile } from "node:fs/promises";
import { errorMessage } from "@remora/protocol";
import type { Tmux } from "./command.ts";
import { escapeForMessage } from "./escape.ts";
import type { Client } from "./layout.ts";

/** Shows text in a client's status line. It takes no key from the user. */
export async function announce(tmux: Tmux, client: Client, text: string): Promise<void> {
  const message = ["-d", "2000", "--", escapeForMessage(text)];
  try {
    await tmux.run([["display-message", "-c", client.name, ...message]]);
  } catch (error) {
    // tmux 3.2 takes no client here, and shows it on the one used last.
    if (!errorMessage(error).includes("usage: display-message")) throw error;
    await tmux.run([["display-message", ...message]]);
  }
}

/** Writes to the client's terminal, since a bell in the pane reaches only the clients of its own session. */
export async function ringBell({ tty }: Client): Promise<void> {
  if (tty) await writeFile(tty, "\x07", { flag: constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK });
}
