import type { HookCallback, McpServerConfig, Options } from "@anthropic-ai/claude-agent-sdk";
import { errorCode, type TurnTool } from "@remora/protocol";
import { wholeCharacters } from "@remora/protocol/internal";
import { ClaudeError } from "../events.ts";
import { loginSettings } from "./login.ts";
import type { ClaudeOptions } from "./options.ts";

export const SDK_VERSION = "0.3.358";
export const TOOL_PREFIX = "mcp__remora__";

type Sdk = typeof import("@anthropic-ai/claude-agent-sdk");

/** The SDK is large, proprietary and optional, so nothing loads it until a run starts. */
export async function loadSdk(): Promise<Sdk> {
  try {
    return await import("@anthropic-ai/claude-agent-sdk");
  } catch (cause) {
    if (errorCode(cause) !== "ERR_MODULE_NOT_FOUND") throw cause;
    const advice = `Install Remora again without --omit=optional, or add @anthropic-ai/claude-agent-sdk@${SDK_VERSION}.`;
    throw new ClaudeError("sdk_missing", `The Claude Agent SDK is not installed. ${advice}`, { cause });
  }
}

export function sdkOptions(sdk: Sdk, options: ClaudeOptions): Options {
  const { systemPrompt, tools = [], settingSources = [], permissionMode = "default", askPermission } = options;
  const env = { ...(options.baseEnv ?? process.env), ...options.env };
  const login = settingSources.includes("user") ? {} : loginSettings(env);
  const skipsPermissions = permissionMode === "bypassPermissions";
  return {
    cwd: options.cwd,
    env: { ...env, CLAUDE_CODE_STARTUP_FAILURE_RESULTS: "1" },
    model: options.model,
    systemPrompt:
      typeof systemPrompt === "object"
        ? systemPrompt.replace
        : { type: "preset", preset: "claude_code", append: systemPrompt },
    verbatimPrompts: true,
    tools: options.builtInTools,
    mcpServers: tools.length > 0 ? { remora: toolServer(sdk, tools) } : undefined,
    toolAliases: Object.fromEntries(tools.map(({ name }) => [name, TOOL_PREFIX + name])),
    strictMcpConfig: settingSources.length === 0,
    settingSources,
    // As settings and not as `allowedTools`, whose flag splits a rule at its commas.
    settings: {
      ...login,
      permissions: { allow: [...(options.allowedTools ?? []), ...tools.map(({ name }) => TOOL_PREFIX + name)] },
    },
    // Other users can read a command line. Only recent versions of Claude Code take settings any other way.
    settingsDelivery: Object.keys(login).length > 0 ? "initialize" : "argv",
    permissionMode,
    allowDangerouslySkipPermissions: skipsPermissions,
    canUseTool: askPermission && !skipsPermissions ? permissionCallback(askPermission) : undefined,
    hooks: options.afterTools && { PostToolBatch: [{ hooks: [batchHook(options.afterTools)] }] },
    maxTurns: options.maxTurns,
    maxBudgetUsd: options.maxBudgetUsd,
    extraArgs: options.extraArgs,
    pathToClaudeCodeExecutable: options.executable,
    // Only the stream tells a last word from one that a long tool call follows.
    includePartialMessages: options.partialMessages || options.lastWord !== undefined,
    resume: options.resume?.sessionId,
    persistSession: options.persistSession,
  };
}

function permissionCallback(ask: NonNullable<ClaudeOptions["askPermission"]>): Options["canUseTool"] {
  return async (tool, input, { signal }) => {
    const answer = await ask({ tool, input, signal });
    return answer.allow ? { behavior: "allow", updatedInput: input } : { behavior: "deny", message: answer.reason };
  };
}

function batchHook(afterTools: NonNullable<ClaudeOptions["afterTools"]>): HookCallback {
  return async (event) => {
    if (event.hook_event_name !== "PostToolBatch") return {};
    const calls = event.tool_calls.map((call) => ({ name: call.tool_name, input: call.tool_input }));
    const text = await afterTools(calls, event.agent_id);
    return text ? { hookSpecificOutput: { hookEventName: "PostToolBatch", additionalContext: text } } : {};
  };
}

function toolServer(sdk: Sdk, tools: TurnTool[]): McpServerConfig {
  const definitions = tools.map((tool) =>
    sdk.tool(tool.name, tool.description, tool.parameters.shape, async (input) => {
      const { content, isError, endsTurn } = await tool.run(input);
      return {
        content: [{ type: "text", text: wholeCharacters(content) }],
        isError,
        _meta: endsTurn ? { "claude/endTurn": true } : {},
      };
    }),
  );
  return sdk.createSdkMcpServer({ name: "remora", tools: definitions, alwaysLoad: true });
}
