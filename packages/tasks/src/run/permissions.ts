import type { ClaudeOptions } from "@remora/claude";
import type { Run } from "./context.ts";

/** A check without these can be a rule as it stands, and Claude Code then also allows `CHECK 2>&1 | tail`. */
const SPECIAL_IN_RULES = /[^\w ./:=@+-]/;
const NOBODY_TO_ASK =
  "Refused: this task may only edit its worktree and run its checks, and nobody is there to approve more. " +
  "Do without it, or signal BLOCKED and name what you need.";

type Permissions = Pick<ClaudeOptions, "permissionMode" | "allowedTools" | "askPermission">;

/** A task may edit its worktree and run its checks. Anything else takes a rule or the user's word. */
export function permissions({ task, config, options, emit }: Run): Permissions {
  if (options.skipPermissions) return { permissionMode: "bypassPermissions" };
  const checkRules = task.checks.filter((check) => !SPECIAL_IN_RULES.test(check)).map((check) => `Bash(${check})`);
  return {
    permissionMode: "acceptEdits",
    allowedTools: [...checkRules, ...config.allow, ...task.allow],
    async askPermission(request) {
      const { tool, input } = request;
      const command = tool === "Bash" && typeof input.command === "string" ? input.command.trim() : undefined;
      if (command !== undefined && task.checks.includes(command)) return { allow: true };
      const detail = toolDetail(input, task.worktree);
      const answer = await options.askPermission?.({ ...request, detail });
      if (!answer?.allow) emit({ type: "refused", name: tool, detail, rule: command ? `Bash(${command})` : tool });
      return answer ?? { allow: false, reason: NOBODY_TO_ASK };
    },
  };
}

/** What a person needs to see of a tool's input: its command, its file, or else all of it. */
export function toolDetail(input: unknown, worktree: string): string {
  const fields = new Map(Object.entries(input ?? {}));
  const file = fields.get("file_path");
  if (typeof file === "string") return file.startsWith(`${worktree}/`) ? file.slice(worktree.length + 1) : file;
  const main = ["command", "url", "pattern", "query"]
    .map((key) => fields.get(key))
    .find((value) => typeof value === "string");
  return main ?? JSON.stringify(input);
}
