import * as z from "zod";

/** OpenRouter's record of a thought: its text, a summary or an encrypted block. */
const detailSchema = z.looseObject({
  type: z.string().nullish(),
  index: z.number().nullish(),
  text: z.string().nullish(),
  signature: z.string().nullish(),
});
/** Mistral gives content in parts, of which some are thoughts. */
const partSchema = z.object({
  text: z.string().optional(),
  thinking: z.array(z.object({ text: z.string().optional() })).optional(),
  signature: z.string().nullish(),
});
export const thoughtFields = {
  content: z.union([z.string(), z.array(partSchema)]).nullish(),
  reasoning: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  reasoning_details: z.array(detailSchema).nullish(),
  /** Gemini's signature. */
  extra_content: z.unknown().optional(),
};

type Detail = z.infer<typeof detailSchema>;
type Delta = z.infer<z.ZodObject<typeof thoughtFields>>;

/** A reply's reasoning, kept in the form in which it came, since servers want it back until the turn ends. */
export class Thoughts {
  readonly #texts: { reasoning?: string; reasoning_content?: string } = {};
  readonly #details: Detail[] = [];
  #part: { text: string; signature?: string } | undefined;
  #extra: unknown;

  /** Returns what a person can read of this piece. */
  push(delta: Delta): string {
    const field = delta.reasoning_content ? "reasoning_content" : "reasoning";
    let readable = delta[field] ?? "";
    if (readable) this.#texts[field] = (this.#texts[field] ?? "") + readable;
    for (const detail of delta.reasoning_details ?? []) this.#addDetail(detail);
    for (const { thinking, signature } of Array.isArray(delta.content) ? delta.content : []) {
      if (!thinking) continue;
      const text = thinking.map((each) => each.text ?? "").join("");
      this.#part = { text: (this.#part?.text ?? "") + text, signature: signature ?? this.#part?.signature };
      readable += text;
    }
    this.#extra ??= delta.extra_content;
    return readable;
  }

  /** The fields of the assistant's message that repeats a reply with this text. */
  repeatedWith(text: string): object {
    const part = this.#part;
    const thinking = part && {
      type: "thinking",
      thinking: [{ type: "text", text: part.text }],
      signature: part.signature,
    };
    return {
      content: thinking ? [thinking, ...(text ? [{ type: "text", text }] : [])] : text,
      ...this.#texts,
      ...(this.#details.length > 0 && { reasoning_details: this.#details }),
      extra_content: this.#extra,
    };
  }

  /** A thought's text is streamed in pieces, and the signature that comes last is valid only for the whole. */
  #addDetail(detail: Detail): void {
    const last = this.#details.at(-1);
    const isText = last?.type === "reasoning.text" && detail.type === last.type;
    if (!isText || last.index !== detail.index || (last.signature && detail.text)) {
      this.#details.push(detail);
      return;
    }
    last.text = (last.text ?? "") + (detail.text ?? "");
    last.signature ||= detail.signature;
  }
}
