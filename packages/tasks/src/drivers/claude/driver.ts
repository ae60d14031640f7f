import { resolve } from "node:path";
import { ClaudeError, type ClaudeEvent, SessionManager, type SessionOptions } from "@remora/claude";
import type { Driver, DriverEvent, Turn } from "../driver.ts";
import { toolDetail } from "../tool-detail.ts";

/** How long Claude Code has to end a turn whose last text stops the task. Its Stop hooks run in that time. */
const RESULT_MS = 30_000;
/** These would take the agent out of its worktree, or have it woken after its turn has ended. */
const UNFIT_TOOLS = "EnterWorktree,ExitWorktree,EnterPlanMode,AskUserQuestion,CronCreate,ScheduleWakeup";

/** Claude Code, through its SDK. Without `executable`, it is the one that the SDK brings. */
export function claudeDriver(executable: string | null): Driver {
  return {
    title: "Claude",
    projectSettings: [".mcp.json", ".claude"],
    canIgnoreProjectSettings: true,
    async *runTurn(turn) {
      const { folder, task, persona } = turn.conversation;
      const options = { ...optionsOf(turn), executable: executable ?? undefined };
      try {
        for await (const event of new SessionManager(folder).run({ task, agent: persona }, options))
          yield* translate(event, turn.cwd);
      } catch (error) {
        yield endingOf(error);
      }
    },
  };
}

function optionsOf(turn: Turn): SessionOptions {
  const { prompt, systemPrompt, cwd, tools, afterTools, signal } = turn;
  return {
    prompt,
    systemPrompt,
    cwd,
    model: turn.model ?? undefined,
    baseEnv: turn.env,
    ...permissionOptions(turn),
    settingSources: turn.usesProjectSettings ? ["user", "project", "local"] : ["user"],
    tools,
    afterTools:
      afterTools &&
      ((calls, subagent) =>
        afterTools(
          calls.map(({ name, input }) => ({ name, paths: pathsIn(input, cwd), command: commandIn(input) })),
          subagent,
        )),
    extraArgs: { "disallowed-tools": UNFIT_TOOLS },
    lastWord: { test: turn.isLastWord, patienceMs: RESULT_MS },
    maxTurns: turn.maxSteps,
    maxBudgetUsd: turn.maxUsd ?? undefined,
    signal,
  };
}

function permissionOptions({ permissions, cwd }: Turn): Partial<SessionOptions> {
  if (permissions === "skip") return { permissionMode: "bypassPermissions" };
  return {
    permissionMode: "acceptEdits",
    allowedTools: permissions.rules,
    askPermission: (request) => permissions.ask({ ...request, detail: toolDetail(request.input, cwd) }),
  };
}

function commandIn(input: unknown): string | undefined {
  return Object.entries(input ?? {}).find(([key, value]) => key === "command" && typeof value === "string")?.[1];
}

function pathsIn(input: unknown, cwd: string): string[] {
  return Object.entries(input ?? {})
    .filter(([key, value]) => ["file_path", "notebook_path"].includes(key) && typeof value === "string")
    .map(([, path]) => resolve(cwd, path));
}

function* translate(event: ClaudeEvent, cwd: string): Generator<DriverEvent> {
  switch (event.type) {
    case "started":
      return yield { type: "started", sessionId: event.sessionId };
    case "text":
      return yield { type: "text", text: event.text };
    case "tool_call": {
      const { name, input, bySubagent } = event;
      return yield { type: "tool_call", name, detail: toolDetail(input, cwd), bySubagent };
    }
    case "tool_result":
      if (event.isError) yield { type: "tool_error", name: event.name, message: event.content };
      return;
    case "cost":
      return yield { type: "cost", usd: event.usd };
    case "retry":
      return yield {
        type: "notice",
        message: `The request failed (${event.code.replaceAll("_", " ")}). Trying again.`,
      };
  }
}

/** The event for an error that is no failure. Any other is thrown on. */
function endingOf(error: unknown): DriverEvent {
  if (!(error instanceof ClaudeError)) throw error;
  const { code, message, resetsAt } = error;
  if (code === "max_turns") return { type: "capped", by: "steps" };
  if (code === "max_budget") return { type: "capped", by: "money" };
  if (code === "rate_limited" || code === "overloaded") return { type: "busy", message, resetsAt };
  throw error;
}
