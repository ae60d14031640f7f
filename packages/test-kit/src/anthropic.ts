import type { ServerResponse } from "node:http";
import {
  type Dialect,
  type ModelReply,
  type ModelRequest,
  type ModelServer,
  type Script,
  startModelServer,
  textPieces,
} from "./model-server.ts";
import { type Sandbox, writeFiles } from "./sandbox.ts";

const API_KEY = "sk-ant-scripted-00000000000000000000";

export interface ClaudeReply extends ModelReply {
  thinking?: string;
  /** The tokens to report, from which Claude Code works out the cost. */
  usage?: { input_tokens: number; output_tokens: number };
}

/** A scripted model that speaks `/v1/messages`. */
export function startAnthropicServer(box: Sandbox, script: Script | ClaudeReply[] = []): Promise<ModelServer> {
  return startModelServer(box, script, anthropicMessages);
}

/** The whole environment for the real Claude Code against that server. It calls nothing else, and never retries. */
export function claudeEnv(box: Sandbox, server: Pick<ModelServer, "url">): Record<string, string> {
  return {
    ...box.env,
    ANTHROPIC_BASE_URL: server.url,
    ANTHROPIC_API_KEY: API_KEY,
    CLAUDE_CODE_MAX_RETRIES: "0",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_AUTOUPDATER: "1",
  };
}

/** Answers the dialogs that an interactive Claude Code shows on its first start in these folders. */
export function skipClaudeDialogs(box: Sandbox, ...folders: string[]): void {
  const state = {
    hasCompletedOnboarding: true,
    theme: "dark",
    customApiKeyResponses: { approved: [API_KEY.slice(-20)], rejected: [] },
    projects: Object.fromEntries(folders.map((folder) => [folder, { hasTrustDialogAccepted: true }])),
  };
  writeFiles(box.home, { ".claude.json": JSON.stringify(state) });
}

/** A reply that fails as the API does, such as `apiError(429, "rate_limit_error", "Slow down")`. */
export function apiError(status: number, type: string, message: string, headers: object = {}): ModelReply {
  return {
    respond: (response) =>
      response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify({ type: "error", error: { type, message } })),
  };
}

const anthropicMessages: Dialect = async (reply: ClaudeReply, request, response) => {
  const usage = reply.usage ?? { input_tokens: Math.ceil(request.raw.length / 4), output_tokens: 10 };
  if (request.path.includes("count_tokens")) return sendJson(response, { input_tokens: usage.input_tokens });
  const id = crypto.randomUUID().replaceAll("-", "");
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model: request.body.model, usage };
  const stop_reason = reply.calls?.length ? "tool_use" : "end_turn";
  const calls = (reply.calls ?? []).map((call, index) => ({ type: "tool_use", id: `toolu_${id}${index}`, ...call }));
  if (!isStreamed(request)) {
    let text = "";
    for await (const piece of textPieces(reply)) text += piece;
    return sendJson(response, {
      ...message,
      stop_reason,
      content: [...(text ? [{ type: "text", text }] : []), ...calls],
    });
  }

  const send = (type: string, data: object = {}): unknown =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  let index = 0;
  const block = async (content_block: object, deltas: AsyncIterable<object> | object[]): Promise<void> => {
    send("content_block_start", { index, content_block });
    for await (const delta of deltas) send("content_block_delta", { index, delta });
    send("content_block_stop", { index: index++ });
  };
  response.writeHead(200, { "content-type": "text/event-stream" });
  send("message_start", { message: { ...message, content: [], usage: { ...usage, output_tokens: 0 } } });
  if (reply.thinking) {
    await block({ type: "thinking", thinking: "", signature: "" }, [
      { type: "thinking_delta", thinking: reply.thinking },
      { type: "signature_delta", signature: "scripted" },
    ]);
  }
  if (reply.text !== undefined) await block({ type: "text", text: "" }, textDeltas(reply));
  for (const call of calls) {
    await block({ ...call, input: {} }, [{ type: "input_json_delta", partial_json: JSON.stringify(call.input) }]);
  }
  send("message_delta", { delta: { stop_reason, stop_sequence: null }, usage });
  send("message_stop");
  response.end();
};

async function* textDeltas(reply: ModelReply): AsyncGenerator<object> {
  for await (const text of textPieces(reply)) yield { type: "text_delta", text };
}

function isStreamed(request: ModelRequest): boolean {
  return request.body.stream === true;
}

function sendJson(response: ServerResponse, body: object): void {
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
}

/** A call of Claude Code's Write tool. A relative path starts from its working folder. */
export function write(file_path: string, content: string): ModelReply {
  return { calls: [{ name: "Write", input: { file_path, content } }] };
}

export function bash(command: string): ModelReply {
  return { calls: [{ name: "Bash", input: { command } }] };
}
