import type {
  SDKAssistantMessage,
  SDKAssistantMessageError,
  SDKMessage,
  SDKPartialAssistantMessage,
  SDKResultMessage,
  SDKUserMessage,
} from "@anthropic-ai/claude-agent-sdk";
import type { ClaudeError, ClaudeEvent } from "../events.ts";
import { parseSignals } from "../signals/parser.ts";
import { apiErrorCode, failure, resultFailure } from "./failures.ts";
import type { ClaudeOptions } from "./options.ts";

type Events = Generator<ClaudeEvent>;
type Usage = { [Key in `${"input" | "output" | "cache_read_input" | "cache_creation_input"}_tokens`]?: number | null };

/** Turns one run's SDK messages into events, and remembers how the run stands. */
export class Translator {
  /** How the last turn ended. It is unset again when a background agent's report starts another. */
  outcome: ClaudeError | Extract<ClaudeEvent, { type: "result" }> | undefined;
  /** A failure that Claude Code would go on retrying for minutes. */
  hopeless: ClaudeError | undefined;
  readonly #signalTypes: ClaudeOptions["signalTypes"];
  readonly #toolNames = new Map<string, string>();
  #sessionUsd: number;
  readonly #lastWord: ClaudeOptions["lastWord"];
  #hasSaidLastWord = false;
  #hasStarted = false;
  #backgroundAgents = 0;
  #apiError: SDKAssistantMessageError | undefined;
  #resetsAt: number | undefined;
  #requestInput = 0;
  #counted = { input: 0, output: 0 };

  constructor({ signalTypes, resume, lastWord }: ClaudeOptions) {
    this.#lastWord = lastWord;
    this.#signalTypes = signalTypes;
    this.#sessionUsd = resume?.usd ?? 0;
  }

  /** Whether all the work is done, so that the process has no reason to stay. */
  get isOver(): boolean {
    return this.outcome !== undefined && this.#backgroundAgents === 0;
  }

  /** Whether the agent has had its last word, and only the result is missing. */
  get awaitsResult(): boolean {
    return this.#hasSaidLastWord && this.outcome === undefined && this.#backgroundAgents === 0;
  }

  *read(message: SDKMessage): Events {
    if (message.type === "stream_event") yield* this.#partial(message);
    else if (message.type === "assistant") yield* this.#assistant(message);
    else if (message.type === "user") yield* this.#toolResults(message);
    else if (message.type === "result") yield* this.#result(message);
    else if (message.type === "system") yield* this.#system(message);
    else if (message.type === "rate_limit_event") {
      const { status, resetsAt } = message.rate_limit_info;
      this.#resetsAt = status === "rejected" ? resetsAt : undefined;
    }
  }

  *#system(message: Extract<SDKMessage, { type: "system" }>): Events {
    if (message.subtype === "init") {
      if (!this.#hasStarted) yield { type: "started", sessionId: message.session_id, model: message.model };
      this.#hasStarted = true;
      this.#hasSaidLastWord = false;
      this.outcome = undefined;
    } else if (message.subtype === "background_tasks_changed") {
      // A background shell, such as a dev server, may never end.
      this.#backgroundAgents = message.tasks.filter(
        (task) => !task.ambient && /agent|workflow/.test(task.task_type),
      ).length;
    } else if (message.subtype === "api_retry") {
      const code = apiErrorCode(message.error, message.error_status);
      // One retry may follow a refreshed token.
      if (code === "not_logged_in" && message.attempt > 1)
        this.hopeless = failure(code, "Claude Code's login was refused");
      else yield { type: "retry", code, attempt: message.attempt, delayMs: message.retry_delay_ms };
    }
  }

  *#partial({ event, parent_tool_use_id }: SDKPartialAssistantMessage): Events {
    if (parent_tool_use_id !== null) return;
    if (event.type === "message_start" || event.type === "content_block_start") this.#hasSaidLastWord = false;
    if (event.type === "message_start") this.#requestInput = inputTokens(event.message.usage);
    else if (event.type === "message_delta") {
      yield* this.#usage(Math.max(this.#requestInput, inputTokens(event.usage)), event.usage.output_tokens);
    } else if (event.type === "content_block_delta") {
      if (event.delta.type === "text_delta") yield { type: "text_delta", text: event.delta.text };
      else if (event.delta.type === "thinking_delta") yield { type: "thinking_delta", text: event.delta.thinking };
    }
  }

  *#assistant({ message, parent_tool_use_id, error }: SDKAssistantMessage): Events {
    const bySubagent = parent_tool_use_id !== null;
    if (!bySubagent) this.#apiError = error;
    // Its text is Claude Code's report of the failure, and not the model's.
    if (error) return;
    for (const block of message.content) {
      if (!bySubagent) this.#hasSaidLastWord = block.type === "text" && this.#lastWord?.test(block.text) === true;
      if (block.type === "tool_use") {
        this.#toolNames.set(block.id, block.name);
        yield { type: "tool_call", id: block.id, name: block.name, input: block.input, bySubagent };
      } else if (!bySubagent && block.type === "thinking") yield { type: "thinking", text: block.thinking };
      else if (!bySubagent && block.type === "text") yield* this.#text(block.text);
    }
  }

  /** Signals are read from whole blocks alone, because a partial one may be abandoned and sent again. */
  *#text(text: string): Events {
    yield { type: "text", text };
    const { signals, errors } = parseSignals(text, { types: this.#signalTypes });
    for (const signal of signals) yield { type: "signal", signal };
    for (const error of errors) yield { type: "signal_error", error };
  }

  *#toolResults({ message, parent_tool_use_id }: Pick<SDKUserMessage, "message" | "parent_tool_use_id">): Events {
    for (const block of typeof message.content === "string" ? [] : message.content) {
      if (block.type !== "tool_result") continue;
      const { tool_use_id: id, content: parts = "", is_error: isError = false } = block;
      const content =
        typeof parts === "string" ? parts : parts.map((part) => (part.type === "text" ? part.text : "")).join("\n");
      const name = this.#toolNames.get(id) ?? "";
      this.#toolNames.delete(id);
      yield { type: "tool_result", id, name, content, isError, bySubagent: parent_tool_use_id !== null };
    }
  }

  *#result(result: SDKResultMessage): Events {
    const text = result.subtype === "success" ? result.result : "";
    const sessionId = result.session_id;
    this.outcome = resultFailure(result, this.#apiError, this.#resetsAt) ?? { type: "result", text, sessionId };
    yield* this.#usage(
      inputTokens(result.usage) - this.#counted.input,
      result.usage.output_tokens - this.#counted.output,
    );
    this.#counted = { input: 0, output: 0 };
    const sessionUsd = result.total_cost_usd;
    if (sessionUsd === 0) return;
    // The total carries over from the resumed session, unless its transcript lost it.
    const usd = sessionUsd >= this.#sessionUsd ? sessionUsd - this.#sessionUsd : sessionUsd;
    this.#sessionUsd = sessionUsd;
    yield { type: "cost", usd, sessionUsd };
  }

  *#usage(input: number, output: number): Events {
    if (input <= 0 && output <= 0) return;
    this.#counted = { input: this.#counted.input + input, output: this.#counted.output + output };
    yield { type: "usage", inputTokens: Math.max(0, input), outputTokens: Math.max(0, output) };
  }
}

function inputTokens(usage: Usage): number {
  return (usage.input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
}
