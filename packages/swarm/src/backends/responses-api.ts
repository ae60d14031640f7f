// OpenAI's Responses API, the only one on which its current models both reason and call tools.
import { wholeJson } from "@remora/protocol/internal";
import { APIError } from "openai";
import * as z from "zod";
import type { Api, Message } from "./conversation.ts";

const eventSchema = z.looseObject({ type: z.string() });
const deltaSchema = z.object({ delta: z.string() });
const itemSchema = z.object({
  item: z.looseObject({
    type: z.string(),
    call_id: z.string().optional(),
    name: z.string().optional(),
    arguments: z.unknown().optional(),
  }),
});
const endSchema = z.object({
  response: z.object({
    usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).nullish(),
    incomplete_details: z.object({ reason: z.string().optional() }).nullish(),
    error: z.looseObject({}).nullish(),
  }),
});

export const responsesApi: Api = {
  path: "/responses",
  request: ({ messages, tools }, extraBody) => ({
    // OpenAI would otherwise keep the conversation. Its reasoning then travels with us, encrypted.
    store: false,
    include: ["reasoning.encrypted_content"],
    ...renamed(extraBody),
    input: messages.flatMap(itemsOf),
    // A strict tool, which is the default here, could have no optional argument.
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: "function", ...tool, strict: false })) }),
  }),

  /** Each event is handed on as the chunk that chat completions would have sent. */
  read(data, reply) {
    const event = eventSchema.parse(data);
    const push = (delta: object): ReturnType<typeof reply.push> => reply.push({ choices: [{ delta }] });
    switch (event.type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        return push({ content: deltaSchema.parse(event).delta });
      case "response.reasoning_text.delta":
      case "response.reasoning_summary_text.delta":
        return push({ reasoning: deltaSchema.parse(event).delta });
      case "response.output_item.done": {
        const { item } = itemSchema.parse(event);
        const index = reply.items.push(item);
        if (item.type === "function_call") return push({ tool_calls: [{ index, id: item.call_id, function: item }] });
        return item.type === "message" ? push({ content: "\n\n" }) : [];
      }
      case "response.completed":
      case "response.incomplete": {
        const { usage, incomplete_details } = endSchema.parse(event).response;
        const reason = event.type === "response.completed" ? "stop" : (incomplete_details?.reason ?? "incomplete");
        return reply.push({
          choices: [{ finish_reason: reason }],
          usage: { prompt_tokens: usage?.input_tokens, completion_tokens: usage?.output_tokens },
        });
      }
      case "response.failed":
        throw new APIError(undefined, endSchema.parse(event).response.error ?? event, undefined, undefined);
      case "error":
        throw new APIError(undefined, event, undefined, undefined);
      default:
        return [];
    }
  },
};

/** `extra_body` is written as for chat completions, and three of its settings have other names here. */
function renamed(extraBody: Record<string, unknown>): object {
  const { max_tokens, max_completion_tokens, reasoning_effort, verbosity, ...others } = extraBody;
  return {
    max_output_tokens: max_completion_tokens ?? max_tokens,
    ...(reasoning_effort !== undefined && { reasoning: { effort: reasoning_effort } }),
    ...(verbosity !== undefined && { text: { verbosity } }),
    ...others,
  };
}

function itemsOf({ role, content, reply, callId }: Message): object[] {
  if (role === "tool") return [{ type: "function_call_output", call_id: callId, output: content }];
  if (!reply) return [{ role, content }];
  // Such as a call that the model wrote as text.
  const unlisted = reply.calls
    .filter(({ id }) => !reply.items.some(({ call_id }) => call_id === id))
    .map(({ id, name, input }) => ({ type: "function_call", call_id: id, name, arguments: wholeJson(input) }));
  return [...reply.items, ...unlisted];
}
