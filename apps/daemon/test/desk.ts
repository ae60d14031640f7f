import { existsSync } from "node:fs";
import { join } from "node:path";
import { installAgent } from "@remora/test-kit/agent-programs";
import { remora } from "@remora/test-kit/commands";
import { TestStatus } from "@remora/test-kit/status";
import { TestTmux } from "@remora/test-kit/tmux";
import { until } from "@remora/test-kit/until";
import { expect, onTestFailed } from "vitest";

export const INSTALL_TIMEOUT_MS = 600_000;
export const NEVER = new Promise(() => {});
const GLYPHS = { waiting: "◉", working: "●", idle: "○" };

/** A shell command that runs until the test lets it end. */
export function gatedCommand(box) {
  const [started, gate] = [join(box.dir, "started"), join(box.dir, "gate")];
  return {
    command: `touch ${started}; for i in $(seq 600); do [ -e ${gate} ] || [ ! -e ${started} ] && break; sleep 0.1; done`,
    hasStarted: () => until(() => existsSync(started)),
    gate,
  };
}

/**
 * A user's desk: `remora setup` has wired tmux and one real agent. The agent's pane is `%0`, in the session `dev`,
 * and the user looks at the session `home`, so that a finished turn stays unseen.
 */
export async function openDesk(box, agent, { cwd, env }) {
  const PATH = `${await installAgent(agent)}:${box.env.PATH}`;
  const status = new TestStatus(box);
  const setup = await remora(box, ["setup", "--yes", "tmux", agent], { env: { PATH } });
  expect(setup).toMatchObject({ exitCode: 0, stderr: "" });
  const tmux = new TestTmux(box, { cwd, config: null, env: { ...env, PATH } });
  const client = await tmux.attach(tmux.newSession("home"));
  let lastScreen = "";
  box.defer(() => (lastScreen = tmux.format("#{pane_title}\n") + tmux.capture()));
  onTestFailed(() => console.log(lastScreen));

  const sees = (text, pane = "%0") => expect.poll(() => tmux.capture(pane), { timeout: 90_000 }).toMatch(text);
  return {
    tmux,
    status,
    client,
    sees,
    /** Types a line. An Enter that comes with the text is taken for part of a paste, so it comes after a pause. */
    async say(line, pane = "%0") {
      const count = () => tmux.capture(pane).split(line).length;
      const before = count();
      tmux.type(pane, line);
      await until(() => !line || count() > before);
      await new Promise((resolve) => setTimeout(resolve, 400));
      tmux.keys(pane, "Enter");
    },
    /** Waits for the state, in the daemon and in the bar that the user's terminal draws. */
    async shows(state) {
      await expect.poll(() => status.states()).toEqual(state ? [state] : []);
      if (state) await expect.poll(() => client.bar()).toContain(`dev ${GLYPHS[state.split(" ")[0]]} `);
      else await expect.poll(() => client.bar()).not.toMatch(/[◉●○]/);
    },
  };
}
