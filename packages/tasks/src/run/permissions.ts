import type { Turn } from "../drivers/driver.ts";
import type { Run } from "./context.ts";

/** A check without these can be a rule as it stands, and Claude Code then also allows `CHECK 2>&1 | tail`. */
const SPECIAL_IN_RULES = /[^\w ./:=@+-]/;
const NOBODY_TO_ASK =
  "Refused: this task may only edit its worktree and run its checks, and nobody is there to approve more. " +
  "Do without it, or signal BLOCKED and name what you need.";

/** A task may edit its worktree and run its checks. Anything else takes a rule or the user's word. */
export function permissions({ task, config, options, emit }: Run): Turn["permissions"] {
  if (options.skipPermissions) return "skip";
  const checkRules = task.checks.filter((check) => !SPECIAL_IN_RULES.test(check)).map((check) => `Bash(${check})`);
  return {
    rules: [...checkRules, ...config.allow, ...task.allow],
    async ask(request) {
      const { tool, input, detail } = request;
      const command = tool === "Bash" && typeof input.command === "string" ? input.command.trim() : undefined;
      if (command !== undefined && task.checks.includes(command)) return { allow: true };
      const answer = await options.askPermission?.(request);
      if (!answer?.allow) emit({ type: "refused", name: tool, detail, rule: command ? `Bash(${command})` : tool });
      return answer ?? { allow: false, reason: NOBODY_TO_ASK };
    },
  };
}
