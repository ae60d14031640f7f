import { randomBytes } from "node:crypto";
import { RemoraError, type TurnEvent } from "@remora/protocol";
import { wholeCharacters } from "@remora/protocol/internal";
import * as z from "zod";
import { ReplySplitter } from "./reply-splitter.ts";
import { type ToolSchemas, type WrittenCall, withArguments } from "./text-calls.ts";
import { Thoughts, thoughtFields } from "./thoughts.ts";

const MAX_REPLY_CHARACTERS = 4_000_000;

const callDeltaSchema = z.object({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
  extra_content: z.unknown().optional(),
});
const deltaSchema = z.object({
  ...thoughtFields,
  refusal: z.string().nullish(),
  tool_calls: z.array(callDeltaSchema).nullish(),
});
/** A piece of a stream, or the whole completion from a server that does not stream. */
const chunkSchema = z.object({
  choices: z
    .array(
      z.object({ delta: deltaSchema.nullish(), message: deltaSchema.nullish(), finish_reason: z.string().nullish() }),
    )
    .nullish(),
  usage: z.object({ prompt_tokens: z.number().nullish(), completion_tokens: z.number().nullish() }).nullish(),
});

export interface Call extends WrittenCall {
  id: string;
  /** Gemini's signature of its thoughts, which it wants back. */
  extra?: unknown;
}

interface OpenCall {
  index: number | undefined;
  id: string;
  name: string;
  json: string;
  extra?: unknown;
}

/** One reply of the model, put together from its chunks. */
export class Reply {
  text = "";
  calls: Call[] = [];
  readonly thoughts = new Thoughts();
  /** The reply as the Responses API gave it, which wants it back unchanged. */
  readonly items: { call_id?: string }[] = [];
  finishReason: string | undefined;
  usage: { input: number; output: number } | undefined;
  openedInThought = false;
  characters = 0;
  readonly #splitter: ReplySplitter;
  readonly #open: OpenCall[] = [];
  /** The first half of an emoji, which waits for the next chunk. */
  readonly #halves = { words: "", thought: "" };

  constructor(tools: ToolSchemas, opensInThought: boolean) {
    this.#splitter = new ReplySplitter(tools, opensInThought);
  }

  push(data: unknown): TurnEvent[] {
    const { choices, usage } = chunkSchema.parse(data);
    if (usage?.prompt_tokens) this.usage = { input: usage.prompt_tokens, output: usage.completion_tokens ?? 0 };
    const choice = choices?.[0];
    this.finishReason = choice?.finish_reason || this.finishReason;
    const delta = choice?.delta ?? choice?.message;
    if (!delta) return [];
    const thought = this.#whole("thought", this.thoughts.push(delta));
    const content = Array.isArray(delta.content)
      ? delta.content.map((part) => part.text ?? "").join("")
      : delta.content;
    const words = this.#whole("words", content || delta.refusal || "");
    this.#count(thought + words);
    for (const call of delta.tool_calls ?? []) this.#extend(call);
    const events = this.#keep(this.#splitter.push(words));
    return thought ? [{ type: "reasoning", text: thought }, ...events] : events;
  }

  end(): TurnEvent[] {
    const { events, calls: written, openedInThought } = this.#splitter.end();
    const native = this.#open.map(({ id, name, json, extra }) => ({ id, extra, ...withArguments(name, json) }));
    // A server may parse a call and leave it in the text as well.
    const parsed = new Set(native.map(fingerprint));
    const recovered = written.filter((call) => !parsed.has(fingerprint(call))).map((call) => ({ ...call, id: "" }));
    const ids = new Set([""]);
    this.calls = [...native, ...recovered].map((call) => {
      const id = ids.has(call.id) ? newCallId() : call.id;
      ids.add(id);
      return { ...call, id };
    });
    this.openedInThought = openedInThought;
    return this.#keep(events);
  }

  /** An index alone does not tell calls apart: Ollama and Gemini have given every call the index 0, or none. */
  #extend(delta: z.infer<typeof callDeltaSchema>): void {
    const index = delta.index ?? undefined;
    const name = delta.function?.name ?? "";
    const given = delta.function?.arguments ?? "";
    const json = typeof given === "string" ? given : JSON.stringify(given);
    const atIndex = this.#open.filter((open) => index === undefined || open.index === index);
    let call = (delta.id && atIndex.findLast((open) => open.id === delta.id)) || atIndex.at(-1);
    const isAnother = delta.id && call?.id ? delta.id !== call.id : call?.json.endsWith("}") && !/^[^{]/.test(json);
    if (!call || (name && call.name && isAnother)) {
      call = { index, id: "", name: "", json: "" };
      this.#open.push(call);
    }
    call.id ||= delta.id ?? "";
    if (name !== call.name) call.name += name;
    call.json += json;
    call.extra ??= delta.extra_content;
    this.#count(json);
  }

  #whole(kind: "words" | "thought", piece: string): string {
    const text = this.#halves[kind] + piece;
    this.#halves[kind] = /[\ud800-\udbff]/.exec(text.slice(-1))?.[0] ?? "";
    return wholeCharacters(text);
  }

  #keep(events: TurnEvent[]): TurnEvent[] {
    for (const event of events) if (event.type === "text") this.text += event.text;
    return events;
  }

  #count(text: string): void {
    this.characters += text.length;
    if (this.characters <= MAX_REPLY_CHARACTERS) return;
    throw new RemoraError(
      "model_cut_off",
      "The model's reply passed 4 million characters, and was stopped. Try again.",
    );
  }
}

function fingerprint({ name, input }: WrittenCall): string {
  return JSON.stringify([name, input]);
}

/** Nine letters and digits, the only form that Mistral's templates accept. */
function newCallId(): string {
  return randomBytes(5).toString("hex").slice(1);
}
