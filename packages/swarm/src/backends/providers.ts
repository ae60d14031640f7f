// How the servers that speak OpenAI's API differ. Each has a mock in packages/test-kit/src/providers.ts.

/** What a request must look like for one server. */
export interface Habits {
  api: "chat" | "responses";
  /** Whether it takes `stream_options`, which asks for a count of tokens. */
  takesStreamOptions: boolean;
  /** Whether each earlier reply must have a `reasoning_content`, if only an empty one. */
  needsReasoningField: boolean;
}

interface Provider {
  name: string;
  host: string;
  /** Where its API is on that host. */
  path: string;
  habits?: Partial<Habits>;
  /** How it refuses a request that lacks those habits. A gateway passes that on, so it is known at any address. */
  complaint?: RegExp;
  /** How it refuses a key with a status other than 401. */
  badKey?: RegExp;
}

const PROVIDERS: Provider[] = [
  {
    name: "OpenAI",
    host: "api.openai.com",
    path: "/v1",
    habits: { api: "responses" },
    complaint: /v1\/responses|Responses API/i,
  },
  { name: "OpenRouter", host: "openrouter.ai", path: "/api/v1" },
  {
    name: "Gemini",
    host: "generativelanguage.googleapis.com",
    path: "/v1beta/openai",
    badKey: /^(API key (not valid|expired)|Please pass a valid API key|Missing (or invalid )?Authorization)/i,
  },
  {
    name: "DeepSeek",
    host: "api.deepseek.com",
    path: "/v1",
    habits: { needsReasoningField: true },
    complaint: /reasoning_content.{0,60}passed back|missing .?reasoning_content/i,
  },
  {
    name: "Mistral",
    host: "api.mistral.ai",
    path: "/v1",
    habits: { takesStreamOptions: false },
    complaint: /stream_options/,
  },
];

/** As llama.cpp, vLLM and Ollama have them. */
const USUAL_HABITS: Habits = { api: "chat", takesStreamOptions: true, needsReasoningField: false };

/** The Responses API has nothing like these. Whoever sets one in `extra_body` stays on chat completions while that works. */
const CHAT_ONLY_FIELDS = [
  "seed",
  "stop",
  "n",
  "frequency_penalty",
  "presence_penalty",
  "logit_bias",
  "response_format",
];

/** The finish reasons of a whole reply. Any other, known or not, counts as a cut. */
export const WHOLE_ENDING = /^(stop|stop_sequence|eos|eos_token|end_turn|tool_calls?|tool_use|function_call)$/i;
export const TOKEN_LIMIT_ENDING = /^(length|model_length|max_tokens|max_output_tokens)$/i;

export function firstHabits({ hostname }: URL, extraBody: object): Habits {
  const habits = { ...USUAL_HABITS, ...providerAt(hostname)?.habits };
  return CHAT_ONLY_FIELDS.some((field) => field in extraBody) ? { ...habits, api: "chat" } : habits;
}

/** The habits that a refusal asks for, unless the refused request had them already. */
export function habitsAfter(refusal: string, habits: Habits): Habits | undefined {
  return PROVIDERS.filter(({ complaint }) => complaint?.test(refusal))
    .map((provider) => ({ ...habits, ...provider.habits }))
    .find((asked) => JSON.stringify(asked) !== JSON.stringify(habits));
}

export function isKeyRefused(status: number | undefined, said: string): boolean {
  return (
    status === 401 || /^(incorrect|invalid) API.key/i.test(said) || PROVIDERS.some(({ badKey }) => badKey?.test(said))
  );
}

/** Where a host's API is, for an address that was given without a path. */
export function apiPathAt(hostname: string): string {
  return providerAt(hostname)?.path ?? "/v1";
}

function providerAt(hostname: string): Provider | undefined {
  return PROVIDERS.find(({ host }) => hostname === host || hostname.endsWith(`.${host}`));
}
