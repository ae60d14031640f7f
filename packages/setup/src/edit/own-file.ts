import { readFileSync } from "node:fs";
import { join } from "node:path";
import { RemoraError } from "@remora/protocol";
import { type FileRule, launcher, type Machine } from "../target.ts";

/** In a comment of each file that is wholly Remora's. */
export const OWN_MARK = "Written by `remora setup`, which may replace it.";

/** A file that is wholly Remora's. One of the user's at the same path is never touched. */
export function ownFile(path: string, summary: string, content: () => string): FileRule {
  return {
    path,
    summary,
    install(text) {
      if (text && !text.includes(OWN_MARK))
        throw new RemoraError("bad_settings", "Remora did not write it. Move it away first.");
      return content();
    },
    uninstall: (text) => (text.includes(OWN_MARK) ? undefined : text),
  };
}

export function agentPlugin(machine: Machine, path: string, agent: string): FileRule {
  const preamble = `const AGENT_STATUS_LAUNCHER = ${JSON.stringify(launcher(machine, "agent-status"))};`;
  return ownFile(path, "reports its state to the status daemon", () => copyOfPlugin(machine, agent, preamble));
}

export function feedbackPlugin(machine: Machine, path: string, agent: string): FileRule {
  const preamble = `const FEEDBACK_LAUNCHER = ${JSON.stringify(launcher(machine, "remora-feedback"))};`;
  return ownFile(path, "runs the feedback hook", () => copyOfPlugin(machine, `${agent}-feedback`, preamble));
}

/** A copy, not a link, so that the agent still starts when Remora has moved or gone. */
function copyOfPlugin({ installation }: Machine, name: string, preamble: string): string {
  const code = readFileSync(join(installation.agentPluginFolder, `${name}.js`), "utf8");
  return [`// ${OWN_MARK}`, preamble, code].join("\n");
}
