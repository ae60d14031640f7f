import { join } from "node:path";
import { feedbackHooksRule } from "../edit/hooks.ts";
import { feedbackPlugin } from "../edit/own-file.ts";
import { type FileRule, type Finding, launcher, type Machine, shellQuote, type Target } from "../target.ts";
import { claude, claudeSettings } from "./claude.ts";
import { codex, codexFile, unapprovedHooks } from "./codex.ts";
import { checkFeedback } from "./feedback-check.ts";
import { gemini, geminiSettings } from "./gemini.ts";
import { script } from "./launchers.ts";
import { opencode, opencodePlugins } from "./opencode.ts";
import { pi, piExtensions } from "./pi.ts";

const RULES: [agent: Target, rule: (machine: Machine) => FileRule][] = [
  [claude, (machine) => feedbackHooksRule(machine, claudeSettings(machine), "claude")],
  [codex, (machine) => feedbackHooksRule(machine, codexFile(machine, "hooks.json"), "codex")],
  [pi, (machine) => feedbackPlugin(machine, join(piExtensions(machine), "remora-feedback.ts"), "pi")],
  [gemini, (machine) => feedbackHooksRule(machine, geminiSettings(machine), "gemini")],
  [opencode, (machine) => feedbackPlugin(machine, join(opencodePlugins(machine), "remora-feedback.js"), "opencode")],
];

export const feedback: Target = {
  name: "feedback",
  summary: "terminal agents hear a file's notes, and what their edits broke",
  isOptional: true,
  isFound: (machine) => RULES.some(([agent]) => agent.isFound?.(machine)),
  rules: (machine) => [
    hookRule(machine),
    // An agent that is not installed gets nothing, and still loses what an earlier set-up gave it.
    ...RULES.map(
      ([agent, rule]): FileRule => ({
        ...rule(machine),
        ...(!agent.isFound?.(machine) && { install: (text) => text }),
      }),
    ),
  ],
  advice: (machine) => [
    feedback.isFound?.(machine)
      ? "Terminal agents get feedback from their next start."
      : "No terminal agent was found. Install one, then run `remora setup feedback` again.",
    ...awaitedApproval(machine).map(({ fix }) => `Codex: for feedback, ${fix}.`),
  ],
  check: async (machine) => [
    ...awaitedApproval(machine).map((finding) => ({ ...finding, text: `Codex: ${finding.text}` })),
    ...(await checkFeedback(machine)),
  ],
};

/** Codex asks about all new hooks at once, so this is not said again while its own target says it. */
function awaitedApproval(machine: Machine): Finding[] {
  return unapprovedHooks(machine, "agent-status-hook").length > 0 ? [] : unapprovedHooks(machine, "remora-feedback");
}

/** If Remora has gone, the agent must not notice. */
function hookRule(machine: Machine): FileRule {
  const path = join(machine.installation.binFolder, "remora-feedback.js");
  const body = `[ -f ${shellQuote(path)} ] && exec ${shellQuote(launcher(machine, "node"))} ${shellQuote(path)} "$@"
cat >/dev/null
`;
  return script(machine, "remora-feedback", `runs ${path}`, () => body);
}
