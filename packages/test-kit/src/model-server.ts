import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type RequestListener, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import type { Sandbox } from "./sandbox.ts";

export interface ModelRequest {
  path: string;
  headers: IncomingHttpHeaders;
  /** The body as it came, for `includes`. */
  raw: string;
  /** Every string in the body's messages, joined: what the model would read. */
  prompt: string;
  body: Record<string, unknown>;
}

/** What the model says, in no API's terms. */
export interface ModelReply {
  /** An array is streamed piece by piece, and a promise in it holds the stream until it settles. */
  text?: string | (string | Promise<unknown>)[];
  /** Only Codex has namespaces, for the tools of MCP servers. */
  calls?: { name: string; namespace?: string; input: unknown }[];
  /** Writes the whole response instead, for errors and odd streams. */
  respond?: (response: ServerResponse) => unknown;
}

export type Script = (request: ModelRequest) => ModelReply | Promise<ModelReply>;
/** Writes a reply in one API's format. */
export type Dialect = (reply: ModelReply, request: ModelRequest, response: ServerResponse) => Promise<void>;

export interface ModelServer {
  /** `http://127.0.0.1:PORT`, without `/v1`. */
  url: string;
  requests: ModelRequest[];
  /** Replaces the script. A list is played in order, and then every answer is "Done.". */
  play(script: Script | ModelReply[]): void;
}

/** A scripted model on loopback. It speaks OpenAI's chat completions unless it is given another dialect. */
export async function startModelServer(
  box: Sandbox,
  first: Script | ModelReply[] = [],
  dialect: Dialect = chatCompletions,
  answerGet: RequestListener = (_, response) => response.writeHead(404).end(),
): Promise<ModelServer> {
  const requests: ModelRequest[] = [];
  let script = asScript(first);
  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming).catch(() => "");
    if (incoming.method === "GET") return answerGet(incoming, response);
    if (incoming.method !== "POST" || raw === "") return void response.writeHead(404).end();
    const body = JSON.parse(raw);
    const prompt = strings([body.system, body.messages, body.input]).join("\n");
    const request = { path: incoming.url ?? "", headers: incoming.headers, raw, prompt, body };
    requests.push(request);
    const reply = await script(request);
    await (reply.respond ? reply.respond(response) : dialect(reply, request, response));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  box.defer(() => server.close().closeAllConnections());
  const address = server.address();
  return {
    url: `http://127.0.0.1:${typeof address === "object" && address?.port}`,
    requests,
    play: (next) => {
      script = asScript(next);
    },
  };
}

/** The pieces of a reply's text, as they become due. */
export async function* textPieces(reply: ModelReply): AsyncGenerator<string> {
  for (const piece of [reply.text ?? []].flat()) {
    if (typeof piece === "string") yield piece;
    else await piece;
  }
}

const chatCompletions: Dialect = async (reply, request, response) => {
  const send = (data: object): unknown => response.write(`data: ${JSON.stringify({ id: "scripted", ...data })}\n\n`);
  const delta = (change: object, finish_reason: string | null = null): unknown =>
    send({ object: "chat.completion.chunk", choices: [{ index: 0, delta: change, finish_reason }] });
  response.writeHead(200, { "content-type": "text/event-stream" });
  delta({ role: "assistant" });
  for await (const content of textPieces(reply)) delta({ content });
  for (const [index, { name, input }] of (reply.calls ?? []).entries()) {
    const id = `call_${request.raw.length}_${index}`;
    delta({ tool_calls: [{ index, id, type: "function", function: { name, arguments: JSON.stringify(input) } }] });
  }
  delta({}, reply.calls?.length ? "tool_calls" : "stop");
  send({ choices: [], usage: { prompt_tokens: Math.ceil(request.raw.length / 4), completion_tokens: 10 } });
  response.end("data: [DONE]\n\n");
};

function asScript(script: Script | ModelReply[]): Script {
  if (!Array.isArray(script)) return script;
  const left = [...script];
  return () => left.shift() ?? { text: "Done." };
}

function strings(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(strings) : [];
}
