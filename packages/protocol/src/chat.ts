import * as z from "zod";
import { agentSchema } from "./agent.ts";
import type { MethodTable } from "./methods.ts";
import { chatMessageSchema } from "./turn.ts";

const agent = z.object({ agent_id: z.string().min(1) });
const page = { limit: z.int().min(1).max(10_000).default(50), offset: z.int().min(0).default(0) };

/** The host's methods for chats that have been stored. `agent.chat` adds to one. */
export const chatMethods = {
  "chat.list": {
    summary: "The agents that have a chat, most recent first. `topic` is the start of the user's last message",
    params: z.object(page),
    result: z.object({
      chats: z.array(z.object({ agent: agentSchema, messages: z.number(), topic: z.string(), updated_at: z.number() })),
      total: z.number(),
    }),
  },
  "chat.get": {
    summary: "An agent's whole chat, oldest first, and its open question",
    params: agent.extend(page),
    result: z.object({
      agent: agentSchema,
      messages: z.array(chatMessageSchema.extend({ created_at: z.number() })),
      total: z.number(),
      question: z.string().nullable(),
    }),
  },
  "chat.clear": {
    summary: "Delete an agent's chat and its open question. Fails with the code `busy` during its turn",
    params: agent,
    result: z.object({ cleared: z.number() }),
  },
} as const satisfies MethodTable;
