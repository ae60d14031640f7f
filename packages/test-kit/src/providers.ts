// Mocks of model servers. Each answers in its provider's own way, and refuses what that provider is documented or
// reported to refuse. None has been compared with a hosted provider itself.
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { isDeepStrictEqual } from "node:util";
import { type ModelReply, type ModelServer, type Script, startModelServer, textPieces } from "./model-server.ts";
import type { Sandbox } from "./sandbox.ts";

export const PROVIDER_KEY = "the-right-key";
/** What every mock's model thinks before it answers. */
export const THOUGHT = "Let me see.";

type Fields = Record<string, unknown>;
type Refusal = [status: number, body: unknown];

interface Said {
  text: string;
  calls: { id: string; name: string; arguments: string }[];
}

interface Provider {
  path: string;
  /** Absent for a server that takes any key. */
  badKey?: Refusal;
  listsForAnyone?: boolean;
  refuse(body: Fields, endpoint: string): Refusal | false;
  events(said: Said): object[];
}

const error = (status: number, message: string, more = {}): Refusal => [status, { error: { message, ...more } }];
const list = (value: unknown): Fields[] => (Array.isArray(value) ? value : []);
const replies = (body: Fields): Fields[] => list(body.messages).filter(({ role }) => role === "assistant");
const callingReplies = (body: Fields): Fields[] => replies(body).filter(({ tool_calls }) => tool_calls);
const strangers = (fields: Fields, known: string): string[] =>
  Object.keys(fields).filter((key) => !known.split(" ").includes(key));

/** Chat completion chunks: the thoughts, the text, and each call whole. */
function chunks({ text, calls }: Said, thoughts: object[], change: (index: number) => object = () => ({})): object[] {
  const written = calls.map(({ id, ...call }, index) => ({ index, id, function: call, ...change(index) }));
  const deltas = [...thoughts, { content: text }, ...written.map((call) => ({ tool_calls: [call] }))];
  const end = { delta: {}, finish_reason: calls.length > 0 ? "tool_calls" : "stop" };
  const usage = { prompt_tokens: 20, completion_tokens: 5 };
  return [...deltas.map((delta) => ({ choices: [{ delta }] })), { choices: [end], usage }];
}

const REASONING_ITEM = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "sealed" };

/** A current reasoning model. From the `openai` package's types, and the errors that its users report. */
const openai: Provider = {
  path: "/v1",
  badKey: error(401, "Incorrect API key provided", { code: "invalid_api_key" }),
  refuse(body, endpoint) {
    if (endpoint !== "/responses") {
      const unsupported = "Function tools with reasoning_effort are not supported for mock in /v1/chat/completions.";
      return body.tools
        ? error(400, `${unsupported} To use function tools, use /v1/responses or set reasoning_effort to 'none'.`)
        : error(404, "This model is only supported in v1/responses and not in v1/chat/completions.");
    }
    const [unknown] = strangers(body, "model input tools stream store include reasoning text max_output_tokens");
    if (unknown) return error(400, `Unknown parameter: '${unknown}'.`);
    if (list(body.tools).some(({ name, strict }) => !name || strict !== false)) return error(400, "Invalid 'tools'.");
    const input = list(body.input);
    const calls = input.filter(({ type }) => type === "function_call");
    if (calls.length > 0 && !input.some((item) => isDeepStrictEqual(item, REASONING_ITEM)))
      return error(400, "Item of type 'function_call' was provided without its required 'reasoning' item.");
    const answered = input.filter(({ type }) => type === "function_call_output").map(({ call_id }) => call_id);
    return calls.some(({ call_id }) => !answered.includes(call_id)) && error(400, "No tool output found for a call.");
  },
  events({ text, calls }) {
    const done = (item: object): object => ({ type: "response.output_item.done", item });
    const message = { type: "message", id: "msg_1", role: "assistant", content: [{ type: "output_text", text }] };
    return [
      { type: "response.created", response: {} },
      { type: "response.reasoning_summary_text.delta", delta: THOUGHT },
      done(REASONING_ITEM),
      ...(text ? [{ type: "response.output_text.delta", delta: text }, done(message)] : []),
      ...calls.map(({ id, ...call }) => done({ type: "function_call", id: `fc_${id}`, call_id: id, ...call })),
      { type: "response.completed", response: { usage: { input_tokens: 20, output_tokens: 5 } } },
    ];
  },
};

const DETAIL = { type: "reasoning.text", format: "anthropic-claude-v1", index: 0 };
const SEALED_DETAIL = { type: "reasoning.encrypted", data: "sealed", index: 1 };

/** From its package @openrouter/ai-sdk-provider, and the errors that its users report. */
const openRouter: Provider = {
  path: "/api/v1",
  badKey: error(401, "No auth credentials found", { code: 401 }),
  listsForAnyone: true,
  refuse(body) {
    const whole = [{ ...DETAIL, text: THOUGHT, signature: "signed" }, SEALED_DETAIL];
    const raw = JSON.stringify({ error: { message: "Invalid `signature` in `thinking` block" } });
    const isChanged = callingReplies(body).some((reply) => !isDeepStrictEqual(reply.reasoning_details, whole));
    return isChanged && error(400, "Provider returned error", { code: 400, metadata: { raw } });
  },
  events: (said) =>
    chunks(said, [
      ...THOUGHT.split(/(?= )/).map((text) => ({ reasoning: text, reasoning_details: [{ ...DETAIL, text }] })),
      { reasoning_details: [{ ...DETAIL, signature: "signed" }, SEALED_DETAIL] },
    ]),
};

const SIGNATURE = { google: { thought_signature: "signed" } };
const googleError = (message: string): Refusal => [
  400,
  [{ error: { code: 400, message, status: "INVALID_ARGUMENT" } }],
];

/** From ai.google.dev/gemini-api/docs/thought-signatures. Only the first of a reply's calls is signed. */
const gemini: Provider = {
  path: "/v1beta/openai",
  badKey: googleError("API key not valid. Please pass a valid API key."),
  refuse: (body) =>
    callingReplies(body).some(({ tool_calls }) => !isDeepStrictEqual(list(tool_calls)[0]?.extra_content, SIGNATURE)) &&
    googleError("Function call is missing a thought_signature in functionCall parts."),
  events: (said) =>
    chunks(said, [], (index) => ({ index: undefined, ...(index === 0 && { extra_content: SIGNATURE }) })),
};

/** From api-docs.deepseek.com/guides/thinking_mode. With tools, every earlier reply needs the field. */
const deepSeek: Provider = {
  path: "/v1",
  badKey: error(401, "Authentication Fails"),
  refuse(body) {
    const lacksThought = ({ tool_calls, reasoning_content }: Fields): boolean =>
      tool_calls ? reasoning_content !== THOUGHT : reasoning_content === undefined;
    const message = "The `reasoning_content` in the thinking mode must be passed back to the API.";
    return "tools" in body && replies(body).some(lacksThought) && error(400, message);
  },
  events: (said) => chunks(said, [{ content: null, reasoning_content: THOUGHT }]),
};

const THINKING_PART = { type: "thinking", thinking: [{ type: "text", text: THOUGHT }], signature: "signed" };

/** From its package @mistralai/mistralai, and docs.mistral.ai on reasoning. It takes no field that it does not know. */
const mistral: Provider = {
  path: "/v1",
  badKey: [401, { detail: "Unauthorized" }],
  refuse(body) {
    const extra = [
      ...strangers(body, "model messages tools stream temperature max_tokens reasoning_effort"),
      ...replies(body).flatMap((reply) => strangers(reply, "role content tool_calls prefix")),
    ];
    const detail = extra.map((name) => ({ type: "extra_forbidden", loc: ["body", name] }));
    if (detail.length > 0) return [422, { object: "error", message: { detail } }];
    const isSound = ({ content, tool_calls }: Fields): boolean =>
      isDeepStrictEqual(list(content)[0], THINKING_PART) &&
      list(tool_calls).every(({ id }) => /^[a-z\d]{9}$/i.test(String(id)));
    return !callingReplies(body).every(isSound) && [400, { object: "error", message: "Invalid assistant message" }];
  },
  events: (said) => chunks(said, [{ content: [THINKING_PART] }]),
};

/** Servers that fill in a chat template parse each earlier call's arguments for it. */
function refuseBadArguments(body: Fields): Refusal | false {
  const calls = callingReplies(body).flatMap(({ tool_calls }) => list(tool_calls));
  try {
    for (const call of calls) JSON.parse(String(list([call.function])[0]?.arguments));
    return false;
  } catch {
    return error(400, "invalid tool call arguments");
  }
}

export const PROVIDERS = {
  OpenAI: openai,
  OpenRouter: openRouter,
  Gemini: gemini,
  DeepSeek: deepSeek,
  Mistral: mistral,
  // Both with --api-key.
  "llama.cpp": {
    path: "/v1",
    badKey: error(401, "Invalid API Key", { type: "authentication_error", code: 401 }),
    listsForAnyone: true,
    refuse: refuseBadArguments,
    events: (said) => chunks(said, [{ reasoning_content: THOUGHT }]),
  },
  vLLM: {
    path: "/v1",
    badKey: [401, { error: "Unauthorized" }],
    refuse: refuseBadArguments,
    events: (said) => chunks(said, [{ reasoning: THOUGHT }]),
  },
  Ollama: {
    path: "/v1",
    refuse: refuseBadArguments,
    events: (said) => chunks(said, [{ reasoning: THOUGHT }], () => ({ index: 0 })),
  },
} satisfies Record<string, Provider>;

/** A scripted model behind one provider's rules. A request that they refuse uses up no reply of the script. */
export async function startProvider(
  box: Sandbox,
  name: keyof typeof PROVIDERS,
  script: ModelReply[],
): Promise<ModelServer & { baseUrl: string }> {
  const provider: Provider = PROVIDERS[name];
  const left = [...script];
  let callCount = 0;
  const refuseKey = ({ authorization }: IncomingHttpHeaders): Refusal | false | undefined =>
    authorization !== `Bearer ${PROVIDER_KEY}` && provider.badKey;
  const sendJson = (response: ServerResponse, [status, body]: Refusal): unknown =>
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

  const guarded: Script = ({ headers, path, body }) => {
    const refusal = refuseKey(headers) || provider.refuse(body, path.slice(provider.path.length));
    return refusal ? { respond: (response) => sendJson(response, refusal) } : (left.shift() ?? { text: "Done." });
  };
  const server = await startModelServer(
    box,
    guarded,
    async (reply, _, response) => {
      let text = "";
      for await (const piece of textPieces(reply)) text += piece;
      const calls = (reply.calls ?? []).map(({ name, input }) => ({
        id: `call${String(++callCount).padStart(5, "0")}`,
        name,
        arguments: JSON.stringify(input),
      }));
      const events = provider.events({ text, calls }).map((event) => `data: ${JSON.stringify(event)}\n\n`);
      response.writeHead(200, { "content-type": "text/event-stream" }).end(`: working\n\n${events.join("")}`);
    },
    ({ headers }, response) =>
      sendJson(response, (!provider.listsForAnyone && refuseKey(headers)) || [200, { data: [{ id: "mock" }] }]),
  );
  return { ...server, baseUrl: server.url + provider.path };
}
