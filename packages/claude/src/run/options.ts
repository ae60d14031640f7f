import type { TurnTool } from "@remora/protocol";
import type { SignalOptions } from "../signals/signal.ts";

export interface PermissionRequest {
  tool: string;
  input: Record<string, unknown>;
  /** Fires when the answer is no longer needed. */
  signal: AbortSignal;
}

/** With `allow: false`, the agent reads `reason`. */
export type PermissionAnswer = { allow: true } | { allow: false; reason: string };

export interface ClaudeOptions {
  /** Sent as written: `@path` and `/command` mean nothing in it. */
  prompt: string;
  cwd?: string;
  model?: string;
  /** Added to Claude Code's own system prompt, or with `replace` used in its place. */
  systemPrompt?: string | { replace: string };
  /** Claude Code's permission rules for what runs without a question, such as `Bash(npm test)`. */
  allowedTools?: string[];
  /** Tools that run in this process, without a question. The model knows them as `mcp__remora__NAME`. */
  tools?: TurnTool[];
  permissionMode?: "default" | "acceptEdits" | "plan" | "dontAsk" | "bypassPermissions";
  /** Decides what no rule allows. Without it, that is refused. */
  askPermission?: (request: PermissionRequest) => Promise<PermissionAnswer>;
  /** Which of Claude Code's settings apply, with their hooks and MCP servers. By default none but the user's login. */
  settingSources?: ("user" | "project" | "local")[];
  /** Milliseconds, or a duration such as `30m`. */
  timeout?: number | string;
  maxTurns?: number;
  maxBudgetUsd?: number;
  /** More flags for Claude Code, without their dashes. `null` is a flag with no value. */
  extraArgs?: Record<string, string | null>;
  /** Added to `baseEnv`. */
  env?: NodeJS.ProcessEnv;
  /** By default this process's environment. */
  baseEnv?: NodeJS.ProcessEnv;
  /** A Claude Code to run instead of the SDK's own: a path, or a name on the PATH. */
  executable?: string;
  /** Adds the events `text_delta` and `thinking_delta`. */
  partialMessages?: boolean;
  /** `<axiom>` types of the caller's own, beside the built-in ones. */
  signalTypes?: SignalOptions["types"];
  /** Ends the run with the error `cancelled`. */
  signal?: AbortSignal;

  /** @internal Which of Claude Code's own tools exist at all. By default all of them. */
  builtInTools?: string[];
  /** Ends the run with `timeout` when no result follows, within that time, a last text that passes the test. */
  lastWord?: { test: (text: string) => boolean; patienceMs: number };
  /** Runs when a batch of tool calls has ended. The model reads its text in the next request. */
  afterTools?: (calls: { name: string; input: unknown }[], subagent?: string) => Promise<string | undefined>;
  /** @internal The session to continue, and its last `sessionUsd`. */
  resume?: { sessionId: string; usd: number };
  /** @internal With `false`, Claude Code keeps no transcript, and the session cannot be continued. */
  persistSession?: boolean;
}
