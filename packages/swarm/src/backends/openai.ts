import {
  type ModelBackend,
  type ModelConfig,
  RemoraError,
  type ToolResult,
  type TurnEvent,
  type TurnRequest,
  type TurnTool,
} from "@remora/protocol";
import type { ChatClient } from "./chat-client.ts";
import { Conversation } from "./conversation.ts";
import type { Call } from "./reply.ts";

/**
 * Runs turns on any server that speaks OpenAI's API: vLLM, llama.cpp, Ollama, a hosted provider or OpenAI itself.
 * `env` may name a proxy and a private CA.
 */
export function createOpenAiBackend(config: ModelConfig, env: NodeJS.ProcessEnv = process.env): ModelBackend {
  let client: ChatClient | undefined;
  return {
    async *runTurn(request) {
      client ??= await openClient(config, env);
      yield* runSteps(client, new Conversation(request, config.tool_calls), request);
    },
  };
}

export async function listModels(config: ModelConfig, env: NodeJS.ProcessEnv): Promise<string[]> {
  return (await openClient(config, env)).listModels();
}

/** The SDK takes over 100 ms to load, which a host that only indexes should not pay. */
async function openClient(config: ModelConfig, env: NodeJS.ProcessEnv): Promise<ChatClient> {
  const { ChatClient } = await import("./chat-client.ts");
  return new ChatClient(config, env);
}

async function* runSteps(
  client: ChatClient,
  conversation: Conversation,
  { tools, maxSteps, signal }: TurnRequest,
): AsyncGenerator<TurnEvent> {
  for (let step = 0; step < maxSteps; step++) {
    const reply = yield* client.ask(conversation, signal);
    if (reply.calls.length === 0) return;
    conversation.addReply(reply);
    let isOver = false;
    for (const call of reply.calls) {
      signal.throwIfAborted();
      const { id, name, input } = call;
      yield { type: "tool_call", id, name, input };
      const result = await runCall(call, tools);
      yield { type: "tool_result", id, name, content: result.content, is_error: result.isError ?? false };
      conversation.addResult(call, result);
      isOver ||= result.endsTurn || conversation.isAnsweredBy(call, result);
    }
    if (isOver) return;
  }
  const advice = "Ask for one thing at a time, or choose a stronger model with `remora setup model`.";
  throw new RemoraError("too_many_steps", `The model was still calling tools after ${maxSteps} requests. ${advice}`);
}

async function runCall({ name, input, problem }: Call, tools: TurnTool[]): Promise<ToolResult> {
  if (problem) return { content: problem, isError: true };
  const tool = tools.find((candidate) => candidate.name === name);
  if (tool) return tool.run(input);
  return {
    content: `There is no tool "${name}". There are: ${tools.map((known) => known.name).join(", ")}.`,
    isError: true,
  };
}
