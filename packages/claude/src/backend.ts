import {
  type ChatMessage,
  type ModelBackend,
  RemoraError,
  type TurnEvent,
  type TurnRequest,
  type TurnTool,
} from "@remora/protocol";
import { ClaudeError, type ClaudeErrorCode, type ClaudeEvent } from "./events.ts";
import { runClaude } from "./run/run.ts";
import { TOOL_PREFIX } from "./run/sdk.ts";

/** The codes that every backend gives to these failures. */
const BACKEND_CODES: Partial<Record<ClaudeErrorCode, string>> = {
  sdk_missing: "model_unreachable",
  executable_missing: "model_unreachable",
  not_logged_in: "model_auth",
  billing: "model_quota",
  model_not_found: "model_unknown",
  rate_limited: "model_busy",
  overloaded: "model_busy",
};

export interface ClaudeBackendOptions {
  cwd: string;
  /** Claude Code's whole environment. */
  env: NodeJS.ProcessEnv;
  /** By default Claude Code's own choice. */
  model?: string | null;
}

/** Runs turns on the user's Claude Code login, with the request's tools alone and none of their other settings. */
export function createClaudeBackend(options: ClaudeBackendOptions): ModelBackend {
  return { runTurn: (request) => runTurn(options, request) };
}

async function* runTurn({ cwd, env, model }: ClaudeBackendOptions, request: TurnRequest): AsyncGenerator<TurnEvent> {
  const crash = new AbortController();
  const signal = AbortSignal.any([request.signal, crash.signal]);
  const events = runClaude({
    prompt: promptOf(request.messages),
    systemPrompt: { replace: request.system },
    cwd,
    model: model ?? undefined,
    // Someone is waiting for the answer, so the default three minutes of retries are too long.
    baseEnv: { CLAUDE_CODE_MAX_RETRIES: "2", ...env },
    env: { CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1", ENABLE_TOOL_SEARCH: "false" },
    builtInTools: [],
    tools: request.tools.map((tool) => failingTurnOnThrow(tool, signal, crash)),
    permissionMode: "dontAsk",
    maxTurns: request.maxSteps,
    partialMessages: true,
    persistSession: false,
    signal,
  });
  try {
    yield* turnEvents(events);
    signal.throwIfAborted();
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof ClaudeError ? explain(error, request) : error;
  }
}

async function* turnEvents(events: AsyncIterable<ClaudeEvent>): AsyncGenerator<TurnEvent> {
  // A block comes whole after its deltas, or only whole when Claude Code has given up streaming.
  let streamed = "";
  for await (const event of events) {
    switch (event.type) {
      case "text_delta":
        streamed += event.text;
        yield { type: "text", text: event.text };
        break;
      case "text":
        if (!streamed.endsWith(event.text)) {
          yield {
            type: "text",
            text: event.text.startsWith(streamed) ? event.text.slice(streamed.length) : event.text,
          };
        }
        streamed = "";
        break;
      case "thinking_delta":
        yield { type: "reasoning", text: event.text };
        break;
      case "tool_call":
        yield { type: "tool_call", id: event.id, name: ownName(event.name), input: event.input };
        break;
      case "tool_result": {
        const { id, name, content, isError } = event;
        yield { type: "tool_result", id, name: ownName(name), content, is_error: isError };
        break;
      }
      case "usage":
        yield { type: "usage", input_tokens: event.inputTokens, output_tokens: event.outputTokens };
        break;
      case "retry":
        yield {
          type: "notice",
          message: `Claude's request failed (${event.code.replaceAll("_", " ")}). Trying again.`,
        };
        break;
    }
  }
}

/** Claude Code takes one prompt, so earlier chat goes in front of it. */
function promptOf(messages: ChatMessage[]): string {
  const earlier = messages.slice(0, -1).map(({ role, content }) => `<${role}>\n${content}\n</${role}>`);
  const history = earlier.length > 0 ? `<earlier_chat>\n${earlier.join("\n")}\n</earlier_chat>\n\n` : "";
  return history + (messages.at(-1)?.content ?? "");
}

/** A tool throws only for a fault of ours, which MCP would hand to the model as if it were its own mistake. */
function failingTurnOnThrow(tool: TurnTool, signal: AbortSignal, crash: AbortController): TurnTool {
  const { name, description, parameters } = tool;
  const run: TurnTool["run"] = async (input) => {
    try {
      signal.throwIfAborted();
      return await tool.run(input);
    } catch (error) {
      crash.abort(error);
      return { content: "The turn was stopped.", endsTurn: true };
    }
  };
  return { name, description, parameters, run };
}

function ownName(name: string): string {
  return name.startsWith(TOOL_PREFIX) ? name.slice(TOOL_PREFIX.length) : name;
}

function explain(error: ClaudeError, { maxSteps }: TurnRequest): RemoraError {
  if (error.code === "max_turns") {
    const advice = "Ask for one thing at a time.";
    return new RemoraError("too_many_steps", `The model was still calling tools after ${maxSteps} requests. ${advice}`);
  }
  const setting = error.code === "model_not_found" ? " The setting is model.claude_model." : "";
  return new RemoraError(BACKEND_CODES[error.code] ?? "model_failed", error.message + setting, { cause: error });
}
