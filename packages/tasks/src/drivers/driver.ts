import type { PermissionAnswer, PermissionRequest } from "@remora/claude";
import type { TurnTool } from "@remora/protocol";

/** How the task loop talks to one kind of coding agent. */
export interface Driver {
  /** The agent's name in messages. */
  title: string;
  /** The files and folders of a project from which the agent takes settings, hooks or servers. */
  projectSettings: string[];
  /** If it cannot, it does not run beside `projectSettings` that the user has not trusted. */
  canIgnoreProjectSettings: boolean;
  /**
   * Sends one prompt, in the task's earlier conversation if the agent still has it, and else in a new one.
   * A failure is a RemoraError that says what to do. However the turn ends, every process of it has ended too.
   */
  runTurn(turn: Turn): AsyncIterable<DriverEvent>;
}

export interface Turn {
  /** Learns whether the agent remembers its earlier turns. It is asked again if the conversation proves lost. */
  prompt(isContinued: boolean): string;
  /** Added to the agent's own instructions. */
  systemPrompt: string;
  cwd: string;
  /** The agent's whole environment. */
  env: NodeJS.ProcessEnv;
  model: string | null;
  /** The driver keeps the conversation of this task and persona in `folder`. */
  conversation: { folder: string; task: string; persona: string };
  /** Whether the `projectSettings` in `cwd` may apply. */
  usesProjectSettings: boolean;
  permissions: Permissions | "skip";
  /** Served to the agent over MCP. They need no permission. */
  tools: TurnTool[];
  afterTools?: AfterTools;
  /** Whether a text stops the task, so that a driver need not wait long for more. */
  isLastWord(text: string): boolean;
  /** Ends a turn in which the agent only ever calls tools. */
  maxSteps: number;
  /** Set only for a driver that `canCapMoney`. */
  maxUsd: number | null;
  /** Ends the turn, which then throws. */
  signal: AbortSignal;
}

/** The agent may edit files under `cwd`, and do what `rules` allow. `ask` decides the rest. */
export interface Permissions {
  /** In Claude Code's syntax, such as `Bash(npm run *)`. */
  rules: string[];
  /** Whatever the agent calls it, a shell command comes as the tool `Bash` with `input.command`. */
  ask(request: PermissionRequest & { detail: string }): Promise<PermissionAnswer>;
}

/**
 * Gives a text for the agent, or nothing, once a batch of its tool calls has ended. The model reads it in its next
 * request. A driver that cannot interrupt a turn asks once, at the turn's end, and yields `for_next_prompt`.
 */
export type AfterTools = (batch: ToolUse[], subagent?: string) => Promise<string | undefined>;

export interface ToolUse {
  name: string;
  /** The absolute paths of the files that the call names. A shell command names none. */
  paths: string[];
  /** What a shell runs. */
  command?: string | undefined;
}

/** What happens in a turn, in order. */
export type DriverEvent =
  /** Once, before all that the agent says or does. */
  | { type: "started"; sessionId: string }
  /** One whole block of the agent's own words, with its signals: never a part of one, a thought or a replay. */
  | { type: "text"; text: string }
  /** `detail` is what a person needs to see: the command or the file. */
  | { type: "tool_call"; name: string; detail: string; bySubagent: boolean }
  | { type: "tool_error"; name: string; message: string }
  /** The turn's cost is the sum of these. An agent need not report any. */
  | { type: "cost"; usd: number }
  | { type: "notice"; message: string }
  /** What the agent could not be told within the turn, such as the text of `afterTools`. */
  | { type: "for_next_prompt"; text: string }
  /** Last, if `maxSteps` or `maxUsd` ended the turn. */
  | { type: "capped"; by: "steps" | "money" }
  /** Last, if the provider turned the request away for now. `resetsAt` is in Unix seconds. */
  | { type: "busy"; message: string; resetsAt?: number };
