import type { Tmux } from "./command.ts";
import type { Pane } from "./layout.ts";

/**
 * Sends a character, or a key by tmux's name. Gives the reason if tmux would not bring it to that pane's program alone.
 * The server tests and sends in one step, so the pane cannot be replaced in between.
 */
export async function sendKey(tmux: Tmux, pane: Pane, key: string): Promise<string | undefined> {
  const obstacles = [
    [`#{!=:#{pane_pid},${pane.pid}}`, "Its pane has closed."],
    ["#{pane_in_mode}", "Its pane is in copy mode or another mode of tmux."],
    ["#{pane_synchronized}", "Its window has synchronize-panes on."],
    ["#{pane_input_off}", "Its pane takes no input."],
  ];
  const obstacle = obstacles.reduceRight((rest, [test, reason]) => `#{?${test},${reason},${rest}}`, "");
  // As bytes in hex, no character means anything to tmux's parser.
  const bytes = [...Buffer.from(key)].map((byte) => byte.toString(16));
  const send = `send-keys -t ${pane.id} ${/^[A-Za-z]{2,}$/.test(key) ? key : `-H ${bytes.join(" ")}`}`;
  const explain = `display-message -p -t ${pane.id} '${obstacle}'`;
  return (await tmux.run([["if-shell", "-F", "-t", pane.id, obstacle, explain, send]])).trim() || undefined;
}
