import { setTimeout as sleep } from "node:timers/promises";
import { type ModelConfig, RemoraError, type TurnEvent } from "@remora/protocol";
import { wholeJson } from "@remora/protocol/internal";
import { APIConnectionError, APIError, OpenAI } from "openai";
import * as z from "zod";
import { chatApi } from "./chat-api.ts";
import type { Api, Conversation } from "./conversation.ts";
import { cutOff, explain, type Failure, rootCause, WHERE } from "./failures.ts";
import { firstHabits, type Habits, habitsAfter, isKeyRefused, WHOLE_ENDING } from "./providers.ts";
import { Reply } from "./reply.ts";
import { responsesApi } from "./responses-api.ts";
import { Transport } from "./transport.ts";

const APIS: Record<Habits["api"], Api> = { chat: chatApi, responses: responsesApi };
const LIST_TIMEOUT_MS = 10_000;
const RETRY_SECONDS = [0.5, 2];
const MAX_RETRY_AFTER_SECONDS = 30;
/** The shapes of OpenRouter, whose own message says little, of OpenAI and most others, of bare text, and of FastAPI. */
const errorBodySchema = z.union([
  z
    .object({ message: z.string(), metadata: z.object({ raw: z.unknown().refine(Boolean) }) })
    .transform(({ message, metadata: { raw } }) => ({ message: `${message}: ${innerMessage(raw)}`, code: "" })),
  z.object({ message: z.string(), code: z.unknown().optional() }),
  z.string().transform((message) => ({ message, code: "" })),
  z
    .object({ detail: z.unknown().refine(Boolean) })
    .transform(({ detail }) => ({ message: JSON.stringify(detail), code: "" })),
]);

const modelListSchema = z.object({ data: z.array(z.object({ id: z.string() })) });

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
  readonly #proxy: string | undefined;
  #habits: Habits;
  #opensInThought = false;

  constructor(config: ModelConfig, env: NodeJS.ProcessEnv) {
    const url = new URL(config.base_url);
    const { fetch, proxy } = new Transport(config, env);
    this.#config = config;
    this.#proxy = proxy;
    this.#habits = firstHabits(url, config.extra_body);
    this.#client = new Client({
      baseURL: url.origin + url.pathname.replace(/\/(chat\/completions|responses)\/?$/, ""),
      defaultQuery: Object.fromEntries(url.searchParams),
      apiKey: "unused",
      maxRetries: 0,
      logLevel: "off",
      fetch,
    });
  }

  /** The names that the server offers, or none if it keeps no list. Many show theirs to anyone, so it proves no key. */
  async listModels(): Promise<string[]> {
    try {
      const list = await this.#client.get("/models", { signal: AbortSignal.timeout(LIST_TIMEOUT_MS) });
      return modelListSchema.safeParse(list).data?.data.map(({ id }) => id) ?? [];
    } catch (error) {
      const failure = { ...failureOf(error, false), proxy: this.#proxy };
      const explained = explain(failure, this.#config);
      if (error instanceof APIError && (!failure.status || isKeyRefused(failure.status, failure.said))) throw explained;
      return [];
    }
  }

  /** Streams one reply, and returns it only if it is whole. */
  async *ask(conversation: Conversation, signal: AbortSignal): AsyncGenerator<TurnEvent, Reply> {
    const reply = new Reply(conversation.schemas, this.#opensInThought);
    // The SDK leaves a listener on the signal that it is given, so each request gets its own.
    const request = new AbortController();
    const abort = (): void => request.abort();
    signal.throwIfAborted();
    signal.addEventListener("abort", abort);
    try {
      const { api, chunks } = yield* this.#open(conversation, request.signal);
      for await (const chunk of chunks) yield* api.read(chunk, reply);
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof RemoraError ? error : explain(failureOf(error, true), this.#config);
    } finally {
      signal.removeEventListener("abort", abort);
    }
    signal.throwIfAborted();
    if (!reply.finishReason) throw explain({ streaming: true, said: "the stream ended early" }, this.#config);
    yield* usageOf(reply, conversation.characters);
    if (!WHOLE_ENDING.test(reply.finishReason)) throw cutOff(reply.finishReason, this.#config);
    // vLLM reports `tool_calls` for a call that the token limit has cut.
    const limit = Number(this.#config.extra_body.max_completion_tokens ?? this.#config.extra_body.max_tokens);
    if (limit > 0 && reply.finishReason === "tool_calls" && (reply.usage?.output ?? 0) >= limit)
      throw cutOff("length", this.#config);
    yield* reply.end();
    this.#opensInThought ||= reply.openedInThought;
    return reply;
  }

  async *#open(
    conversation: Conversation,
    signal: AbortSignal,
  ): AsyncGenerator<TurnEvent, { api: Api; chunks: Chunks }> {
    const delays = [...RETRY_SECONDS];
    for (;;) {
      const habits = this.#habits;
      const api = APIS[habits.api];
      try {
        const fields = api.request(conversation, this.#config.extra_body, habits);
        return { api, chunks: await this.#post(api.path, fields, signal) };
      } catch (error) {
        if (signal.aborted || error instanceof RemoraError) throw error;
        const failure = { ...failureOf(error, false), proxy: this.#proxy };
        const asked = habitsAfter(failure.said, habits);
        if (asked) {
          this.#habits = asked;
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

  async #post(path: string, fields: object, signal: AbortSignal): Promise<Chunks> {
    const body = wholeJson({ model: this.#config.default_model, ...fields, stream: true });
    const { data, response } = await this.#client
      .post<AsyncIterable<unknown>>(path, {
        body,
        headers: { "content-type": "application/json" },
        stream: true,
        signal,
      })
      .withResponse();
    const type = response.headers.get("content-type") ?? "";
    if (!/application\/json|html/.test(type)) return data;
    const text = await response.text();
    if (/^(data)?:/.test(text)) return eventsIn(text);
    if (text.includes('"choices"') && !type.includes("html")) return [JSON.parse(text)];
    throw explain({ status: 200, streaming: false, said: type.includes("html") ? "" : text }, this.#config);
  }
}

/** A stream that came labelled as JSON. */
function eventsIn(text: string): unknown[] {
  return [...text.matchAll(/^data: ?(\{.*)$/gm)].map(([, json = ""]) => JSON.parse(json));
}

/** The words in the error of a server behind this one, which comes as JSON or as text. */
function innerMessage(raw: unknown): string {
  const text = typeof raw === "string" ? raw : JSON.stringify(raw);
  return /"message":\s*"((?:[^"\\]|\\.)+)"/.exec(text)?.[1] ?? text;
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
