import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installAgent } from "@remora/test-kit/agent-programs";
import { remora } from "@remora/test-kit/commands";
import { TestStatus } from "@remora/test-kit/status";
import { TestTmux } from "@remora/test-kit/tmux";
import { until } from "@remora/test-kit/until";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, onTestFailed } from "vitest";

export const INSTALL_TIMEOUT_MS = 600_000;
export const NEVER = new Promise(() => {});
export const BAD_REQUEST = {
  respond: (response) => response.writeHead(400).end('{"error":{"message":"Scripted failure"}}'),
};
const GLYPHS = { waiting: "◉", working: "●", idle: "○" };

/** A sandbox with a project, and a shell command that runs until the test lets it end. */
export function setScene() {
  const box = sandbox();
  const [started, gate] = [join(box.dir, "started"), join(box.dir, "gate")];
  const tool = {
    command: `touch ${started}; for i in $(seq 600); do [ -e ${gate} ] || [ ! -e ${started} ] && break; sleep 0.1; done`,
    hasStarted: () => until(() => existsSync(started)),
    finish: () => writeFileSync(gate, ""),
  };
  return { box, tool, root: box.project({ "tool.sh": tool.command }).root };
}

/** The reply that the last `DO:word` in a message names. */
export function replyTo(message, replies) {
  return replies[[...JSON.stringify(message).matchAll(/DO:(\w+)/g)].at(-1)?.[1]] ?? { text: "Done." };
}

/**
 * A user's desk: `remora setup` has wired tmux and one real agent. The agent's pane is `%0`, in the session `dev`,
 * and the user looks at the session `home`, so that a finished turn stays unseen.
 */
export async function openDesk({ box, root, tool }, agent, env, targets = []) {
  const PATH = `${await installAgent(agent)}:${box.env.PATH}`;
  const status = new TestStatus(box);
  const setup = await remora(box, ["setup", "--yes", "tmux", agent, ...targets], { env: { PATH } });
  expect(setup).toMatchObject({ exitCode: 0, stderr: "" });
  const tmux = new TestTmux(box, { cwd: root, config: null, env: { ...env, PATH, REMORA_FEEDBACK_MS: "9000" } });
  const client = await tmux.attach(tmux.newSession("home"));
  let lastScreen = "";
  box.defer(() => (lastScreen = tmux.format("#{pane_title}\n") + tmux.capture()));
  onTestFailed(() => console.log(lastScreen));

  const sees = (text) => expect.poll(() => tmux.capture(), { timeout: 90_000 }).toMatch(text);

  /** Types a line. An Enter that comes with the text is taken for part of a paste, so it comes after a pause. */
  async function say(line, pane = "%0") {
    const count = () => tmux.capture(pane).split(line).length;
    const before = count();
    tmux.type(pane, line);
    await until(() => !line || count() > before);
    await new Promise((resolve) => setTimeout(resolve, 400));
    tmux.keys(pane, "Enter");
  }

  /** Waits for the state, in the daemon and in the bar that the user's terminal draws. */
  async function shows(state) {
    await expect.poll(() => status.states()).toEqual(state ? [state] : []);
    if (state) await expect.poll(() => client.bar()).toContain(`dev ${GLYPHS[state.split(" ")[0]]} `);
    else await expect.poll(() => client.bar()).not.toMatch(/[◉●○]/);
  }

  /** Types a line, and waits for the state that it leads to. */
  async function leads(line, state) {
    await say(line);
    await shows(state);
  }

  /** Answers in the picker, once that shows `request`, and closes it when the agent has moved on. */
  async function answerInPicker(request, ...keys) {
    const popup = () => expect.poll(() => client.screen());
    client.keys("C-b", "A");
    await popup().toContain(`▌ ${request}`);
    client.keys("a");
    await popup().toContain("Your keys go to this pane");
    client.keys(...keys);
    await popup().toContain("It has moved on");
    client.keys("Escape", "Escape");
    await popup().not.toContain("│");
  }

  async function showsInPicker(text) {
    client.keys("C-b", "A");
    await expect.poll(() => client.screen()).toContain(text);
  }

  /** The reply to `DO:tool` must run the scene's tool, shown as `request`. `isAsking` waits for the dialog. */
  async function approveTool(request, isAsking) {
    await leads("DO:tool", "waiting permission");
    await isAsking();
    await answerInPicker(request, "Enter");
    await tool.hasStarted();
    await shows("working");
    tool.finish();
    await shows("waiting done");
  }

  /** The reply to `DO:slow` must never end. `beforeEscape` does what the program needs until one Esc will stop it. */
  async function interrupt(beforeEscape = () => {}) {
    await leads("DO:slow", "working");
    await beforeEscape();
    tmux.keys("%0", "Escape");
    await shows("idle");
  }

  return { tmux, status, sees, say, shows, leads, answerInPicker, showsInPicker, approveTool, interrupt };
}
