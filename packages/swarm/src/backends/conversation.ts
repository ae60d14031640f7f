import type { ModelConfig, ToolResult, TurnEvent, TurnRequest } from "@remora/protocol";
import * as z from "zod";
import type { Habits } from "./providers.ts";
import type { Call, Reply } from "./reply.ts";
import type { ToolSchemas } from "./text-calls.ts";

/** A model that was not trained on tools garbles code in JSON, and heeds what it read last. The runner takes printed code. */
const PRINT_CODE = "Write the changed code as one code block in your reply.";

export interface Message {
  role: string;
  content: string;
  /** Of a reply that called tools natively. */
  reply?: Reply;
  /** Of a tool's result. */
  callId?: string;
}

interface Tool {
  name: string;
  description: string;
  parameters: z.core.JSONSchema.JSONSchema;
}

/** One way to put a conversation to a server, and to read the stream that answers it. */
export interface Api {
  path: string;
  request(conversation: Conversation, extraBody: Record<string, unknown>, habits: Habits): object;
  read(event: unknown, reply: Reply): TurnEvent[];
}

/** A turn's messages and tools, in no API's terms. */
export class Conversation {
  readonly schemas: ToolSchemas;
  readonly messages: Message[] = [];
  /** None, if the prompt describes them. */
  readonly tools: Tool[];
  readonly #native: boolean;
  readonly #asksForCode: boolean;

  constructor({ system, messages, tools }: TurnRequest, toolCalls: ModelConfig["tool_calls"]) {
    this.#native = toolCalls === "native";
    const described = tools.map(({ name, description, parameters }) => {
      const { $schema, ...schema } = z.toJSONSchema(parameters, { io: "input" });
      return { name, description, parameters: schema };
    });
    this.tools = this.#native ? described : [];
    this.schemas = new Map(described.map(({ name, parameters }) => [name, parameters]));
    const names = tools.map(({ name }) => name);
    this.#asksForCode = !this.#native && names.includes("rewrite_self") && !names.includes("add_code");
    const listed = described.filter(({ name }) => !this.#asksForCode || name !== "rewrite_self");
    const guide = this.#native || listed.length === 0 ? "" : toolGuide(listed);
    this.messages.push({ role: "system", content: system + guide });
    for (const { role, content } of messages) this.#say(role, content);
    if (this.#asksForCode) this.#say("user", PRINT_CODE);
  }

  /** Code that was asked for as the reply is the reply, also when it comes as a call. */
  isAnsweredBy({ name }: Call, { isError }: ToolResult): boolean {
    return this.#asksForCode && name === "rewrite_self" && !isError;
  }

  /** About how much the model has to read. */
  get characters(): number {
    const texts = this.messages.map(({ content, reply }) => [content, reply?.calls.map(({ input }) => input)]);
    return JSON.stringify([texts, this.tools]).length;
  }

  addReply(reply: Reply): void {
    const { text, calls } = reply;
    if (!this.#native) {
      const written = calls.map(
        ({ name, input }) => `<tool_call>${JSON.stringify({ name, arguments: input })}</tool_call>`,
      );
      this.#say("assistant", [text, ...written].join("\n").trim());
      return;
    }
    this.messages.push({ role: "assistant", content: text, reply });
  }

  addResult(call: Call, { content }: ToolResult): void {
    if (this.#native) this.messages.push({ role: "tool", callId: call.id, content });
    else this.#say("user", `<tool_response>${content}</tool_response>`);
  }

  /** Gemma's and Mistral's templates insist that the user starts and that roles alternate. */
  #say(role: string, content: string): void {
    const last = this.messages.at(-1);
    if (content === "" || (role === "assistant" && last?.role === "system")) return;
    if (last?.role === role) last.content += `\n\n${content}`;
    else this.messages.push({ role, content });
  }
}

/** A result that has more to give names these itself. Each word of the guide costs a small model some of its attention. */
const PAGING = ["page", "line"];

function toolGuide(tools: Tool[]): string {
  const lines = tools.map(({ name, description, parameters: { properties = {}, required = [] } }) => {
    const shown = Object.keys(properties).filter((key) => required.includes(key) || !PAGING.includes(key));
    return `- ${name}(${shown.map((key) => (required.includes(key) ? key : `${key}?`)).join(", ")}): ${description}`;
  });
  // Small models copy the example, so it shows a real tool.
  const shown = tools.find(({ name }) => name === "remember") ?? tools[0];
  const values = Object.fromEntries((shown?.parameters.required ?? []).map((key) => [key, "..."]));
  const example = `<tool_call>${JSON.stringify({ name: shown?.name, arguments: values })}</tool_call>`;
  return `\n\nTools:\n${lines.join("\n")}\nIf you need one, call it like this:\n${example}`;
}
