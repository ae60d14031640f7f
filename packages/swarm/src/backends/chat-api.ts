// Chat completions, the API that nearly every server speaks.
import { wholeJson } from "@remora/protocol/internal";
import type { Api, Message } from "./conversation.ts";
import type { Habits } from "./providers.ts";

export const chatApi: Api = {
  path: "/chat/completions",
  request: ({ messages, tools }, extraBody, habits) => ({
    ...extraBody,
    messages: messages.map((message) => written(message, habits)),
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: "function", function: tool })) }),
    ...(habits.takesStreamOptions && { stream_options: { include_usage: true } }),
  }),
  read: (chunk, reply) => reply.push(chunk),
};

function written({ role, content, reply, callId }: Message, { needsReasoningField }: Habits): object {
  if (role !== "assistant") return { role, content, tool_call_id: callId };
  // Arguments go back as they were understood: a server that cannot parse them refuses every later request.
  const tool_calls = reply?.calls.map(({ id, name, input, extra }) => ({
    id,
    type: "function",
    function: { name: name || "unknown", arguments: wholeJson(input) },
    extra_content: extra,
  }));
  const least = needsReasoningField && { reasoning_content: "" };
  return { role, content, tool_calls, ...least, ...reply?.thoughts.repeatedWith(content) };
}
