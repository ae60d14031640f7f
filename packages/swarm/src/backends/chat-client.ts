import { setTimeout as sleep } from "node:timers/promises";
import { type ModelConfig, RemoraError, type TurnEvent } from "@remora/protocol";
import { APIConnectionError, APIError, OpenAI } from "openai";
import * as z from "zod";
import type { Conversation } from "./conversation.ts";
import { cutOff, explain, type Failure, rootCause, WHERE } from "./failures.ts";
import { Reply } from "./reply.ts";

const RETRY_SECONDS = [0.5, 2];
const MAX_RETRY_AFTER_SECONDS = 30;
const BAD_ENDINGS = ["length", "content_filter", "abort", "repetition", "error"];
/** The shapes of OpenAI and llama.cpp, of older vLLM, and of FastAPI. */
const errorBodySchema = z.union([
  z.object({ message: z.string(), code: z.unknown().optional() }),
  z
    .object({ detail: z.unknown().refine(Boolean) })
    .transform(({ detail }) => ({ message: JSON.stringify(detail), code: "" })),
]);

type Chunks = AsyncIterable<unknown> | unknown[];

/** Keeps the body of an error that has no `error` field, which the SDK would drop. */
class Client extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const [first] = [body].flat();
    return super.makeStatusError(
      status,
      first && Object.hasOwn(Object(first), "error") ? first : { error: first },
      text,
      headers,
    );
  }
}

/** Single requests to one server, with what it has shown of its habits. */
export class ChatClient {
  readonly #config: ModelConfig;
  readonly #client: OpenAI;
  #takesStreamOptions = true;
  #opensInThought = false;

  constructor(config: ModelConfig) {
    this.#config = config;
    const url = new URL(config.base_url);
    const headers = { "content-type": "application/json", ...authorization(url, config.api_key.trim()) };
    this.#client = new Client({
      baseURL: url.origin + url.pathname.replace(/\/chat\/completions\/?$/, ""),
      defaultQuery: Object.fromEntries(url.searchParams),
      apiKey: "unused",
      maxRetries: 0,
      logLevel: "off",
      // The SDK adds headers from OPENAI_* variables. They are meant for OpenAI, not for this server.
      fetch: (input, init) => fetch(input, { ...init, headers }),
    });
  }

  /** Streams one reply, and returns it only if it is whole. */
  async *ask(conversation: Conversation, signal: AbortSignal): AsyncGenerator<TurnEvent, Reply> {
    const { body } = conversation;
    const reply = new Reply(conversation.schemas, this.#opensInThought);
    // The SDK leaves a listener on the signal that it is given, so each request gets its own.
    const request = new AbortController();
    const abort = (): void => request.abort();
    signal.throwIfAborted();
    signal.addEventListener("abort", abort);
    try {
      for await (const chunk of yield* this.#open(body, request.signal)) yield* reply.push(chunk);
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof RemoraError ? error : explain(failureOf(error, true), this.#config);
    } finally {
      signal.removeEventListener("abort", abort);
    }
    signal.throwIfAborted();
    if (!reply.finishReason) throw explain({ streaming: true, said: "the stream ended early" }, this.#config);
    yield* usageOf(reply, JSON.stringify(body).length);
    if (BAD_ENDINGS.includes(reply.finishReason)) throw cutOff(reply.finishReason, this.#config);
    // vLLM reports `tool_calls` for a call that the token limit has cut.
    const limit = Number(this.#config.extra_body.max_completion_tokens ?? this.#config.extra_body.max_tokens);
    if (limit > 0 && reply.finishReason === "tool_calls" && (reply.usage?.output ?? 0) >= limit)
      throw cutOff("length", this.#config);
    yield* reply.end();
    this.#opensInThought ||= reply.openedInThought;
    return reply;
  }

  async *#open(body: object, signal: AbortSignal): AsyncGenerator<TurnEvent, Chunks> {
    const delays = [...RETRY_SECONDS];
    for (;;) {
      const withOptions = this.#takesStreamOptions;
      try {
        return await this.#post({ ...body, ...(withOptions && { stream_options: { include_usage: true } }) }, signal);
      } catch (error) {
        if (signal.aborted || error instanceof RemoraError) throw error;
        const failure = failureOf(error, false);
        if (withOptions && failure.said.includes("stream_options")) {
          this.#takesStreamOptions = false;
          continue;
        }
        const explained = explain(failure, this.#config);
        const delay = delays.shift();
        const seconds = retryAfter(error) ?? delay ?? 0;
        if (delay === undefined || seconds > MAX_RETRY_AFTER_SECONDS || !mayPass(failure, explained)) throw explained;
        const cause = failure.status ? `answered ${failure.status}` : "dropped the connection";
        yield { type: "notice", message: `The model server ${cause}. Trying again in ${seconds} s.` };
        await sleep(seconds * 1000, undefined, { signal });
      }
    }
  }

  async #post(fields: object, signal: AbortSignal): Promise<Chunks> {
    const body = { model: this.#config.default_model, ...this.#config.extra_body, ...fields, stream: true };
    const { data, response } = await this.#client
      .post<AsyncIterable<unknown>>("/chat/completions", { body, stream: true, signal })
      .withResponse();
    const type = response.headers.get("content-type") ?? "";
    if (!/application\/json|html/.test(type)) return data;
    const text = await response.text();
    if (/^(data)?:/.test(text)) return eventsIn(text);
    if (text.includes('"choices"') && !type.includes("html")) return [JSON.parse(text)];
    throw explain({ status: 200, streaming: false, said: type.includes("html") ? "" : text }, this.#config);
  }
}

function authorization({ username, password }: URL, key: string): Record<string, string> {
  if (username) {
    const pair = decodeURIComponent(`${username}:${password}`);
    return { authorization: `Basic ${Buffer.from(pair).toString("base64")}` };
  }
  if (/[^ -~]/.test(key)) {
    throw new RemoraError("model_auth", `model.api_key holds a character that no key has. Paste it again ${WHERE}.`);
  }
  return key ? { authorization: `Bearer ${key}` } : {};
}

/** A stream that came labelled as JSON. */
function eventsIn(text: string): unknown[] {
  return [...text.matchAll(/^data: ?(\{.*)$/gm)].map(([, json = ""]) => JSON.parse(json));
}

function failureOf(error: unknown, streaming: boolean): Failure {
  if (error instanceof z.ZodError || error instanceof SyntaxError) {
    return { streaming: true, said: "it sent something other than a chat completion" };
  }
  if (!(error instanceof APIError) || error instanceof APIConnectionError) return { streaming, said: rootCause(error) };
  const body = errorBodySchema.safeParse(error.error).data;
  const code = typeof body?.code === "string" && body.code ? ` (${body.code})` : "";
  const said = body ? body.message + code : error.message.replace(/^\d+ (status code \(no body\))?/, "");
  return { status: error.status, streaming, said };
}

/** A refused connection is not tried again: the user should hear of it at once. */
function mayPass({ status, said }: Failure, { code }: RemoraError): boolean {
  if (status === undefined) return /ECONNRESET|EPIPE|other side closed/.test(said);
  return code === "model_busy" || (code === "model_failed" && (status === 408 || status >= 500));
}

function retryAfter(error: unknown): number | undefined {
  const header = error instanceof APIError ? error.headers?.get("retry-after") : undefined;
  if (!header) return undefined;
  const seconds = Number.isNaN(Number(header)) ? (Date.parse(header) - Date.now()) / 1000 : Number(header);
  return Number.isNaN(seconds) ? undefined : Math.max(0, Math.ceil(seconds));
}

/** Estimated when the server does not count, so that the caps on tokens still hold. */
function usageOf(reply: Reply, sent: number): TurnEvent[] {
  const { input, output } = reply.usage ?? { input: Math.ceil(sent / 4), output: Math.ceil(reply.characters / 4) };
  const usage: TurnEvent = { type: "usage", input_tokens: input, output_tokens: output };
  // Ollama cuts a prompt to its context without a word. No tokenizer gets near 7 characters a token.
  if (input < 2000 || sent < input * 7) return [usage];
  const message = `The server read only ${input} tokens of a longer prompt. Give it a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH), or lower model.prompt_tokens ${WHERE}.`;
  return [usage, { type: "notice", message }];
}
