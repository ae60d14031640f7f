import * as z from "zod";
import { endOfJson, parseLoosely } from "./loose-json.ts";

/** Each tool's parameters as JSON Schema, by its name. */
export type ToolSchemas = ReadonlyMap<string, z.core.JSONSchema.JSONSchema>;

/** A call as the model wrote it. One with a `problem` is not run: the model is told instead. */
export interface WrittenCall {
  name: string;
  input: unknown;
  problem?: string;
}

export const CALL_OPENERS = ["<tool_call>", "<function="];

const jsonCallSchema = z.object({
  name: z.string(),
  arguments: z.unknown().optional(),
  parameters: z.unknown().optional(),
});

/** Takes the calls out of a whole answer. Markup in a code span or a fence is only being talked about, and stays. */
export function recoverCalls(answer: string, tools: ToolSchemas): { text: string; calls: WrittenCall[] } {
  const bare = bareCalls(answer.trim(), tools);
  return bare ? { text: "", calls: bare } : taggedCalls(answer, tools);
}

/** A call's arguments from their JSON text. None at all means `{}`. */
export function withArguments(name: string, json: string): WrittenCall {
  const parsed = json.trim() === "" ? {} : parseLoosely(json);
  // Some models encode them twice.
  const input = typeof parsed === "string" ? parseLoosely(parsed) : parsed;
  if (typeof input === "object" && !Array.isArray(input)) return { name, input: input ?? {} };
  const problem =
    /^\s*\{/.test(json) && !/\}\s*$/.test(json)
      ? "The arguments were cut off, so nothing ran. Call it again with less at a time."
      : "The arguments were not one valid JSON object, so nothing ran. Call it again.";
  return { name, input: {}, problem };
}

/** An answer that is nothing but calls of known tools, without tags or inside one fence. */
function bareCalls(answer: string, tools: ToolSchemas): WrittenCall[] | undefined {
  const fenced = /^```(?:json|xml|tool\w*)\n/.exec(answer);
  const body = fenced && answer.endsWith("```") ? answer.slice(fenced[0].length, -3).trim() : answer;
  const { text, calls } =
    fenced && body.startsWith("<")
      ? taggedCalls(body, tools)
      : { text: "", calls: /^(\{|\[\{)/.test(fenced ? body.replace(/^\[\s+/, "[") : body) ? jsonCalls(body) : [] };
  const isWhole =
    text.trim() === "" && calls.length > 0 && calls.every((call) => tools.has(call.name) && !call.problem);
  return isWhole ? calls : undefined;
}

function taggedCalls(answer: string, tools: ToolSchemas): { text: string; calls: WrittenCall[] } {
  const marks = /^ {0,3}(`{3,})|`[^`\n]+`|<tool_call>\s*(?=[{[]|<function=)|(?=<function=[\w.-]+>)/gm;
  const closer = /\s*<\/tool_call>/y;
  const calls: WrittenCall[] = [];
  let text = "";
  let copied = 0;
  let fence = 0;
  for (let mark = marks.exec(answer); mark; mark = marks.exec(answer)) {
    const ticks = mark[1]?.length;
    if (ticks) fence = fence === 0 ? ticks : ticks >= fence ? 0 : fence;
    if (mark[0] === "") marks.lastIndex++;
    if (ticks || fence > 0 || mark[0].startsWith("`")) continue;
    const start = mark.index + mark[0].length;
    const { found, end } = answer[start] === "<" ? readFunction(answer, start, tools) : readJson(answer, start);
    calls.push(...found);
    text += answer.slice(copied, mark.index);
    closer.lastIndex = end;
    copied = closer.test(answer) ? closer.lastIndex : end;
    marks.lastIndex = copied;
  }
  return { text: text + answer.slice(copied), calls };
}

function readJson(answer: string, start: number): { found: WrittenCall[]; end: number } {
  const end = endOfJson(answer, start) ?? answer.length;
  const found = jsonCalls(answer.slice(start, end));
  if (!found.some((call) => call.problem)) return { found, end };
  // Where broken JSON ends is unknown, so none of it may pass for the answer.
  const close = answer.indexOf("</tool_call>", end);
  return { found, end: close < 0 ? answer.length : close };
}

function jsonCalls(json: string): WrittenCall[] {
  const calls = z.array(jsonCallSchema).safeParse([parseLoosely(json)].flat());
  if (!calls.success) {
    const name = /"name"\s*:\s*"([\w.-]+)"/.exec(json)?.[1] ?? "unknown";
    const problem =
      'The call was not valid JSON, so nothing ran. Write {"name": …, "arguments": {…}}, and escape quotes.';
    return [{ name, input: {}, problem }];
  }
  return calls.data.map((call) => withArguments(call.name, JSON.stringify(call.arguments ?? call.parameters ?? {})));
}

/** `<function=f><parameter=a>1</parameter></function>`, as Qwen3-Coder writes it, or JSON inside, as Llama does. */
function readFunction(answer: string, start: number, tools: ToolSchemas): { found: WrittenCall[]; end: number } {
  const at = (pattern: RegExp, index: number): RegExpExecArray | null => {
    pattern.lastIndex = index;
    return pattern.exec(answer);
  };
  const head = at(/<function=([\w.-]*)>?\s*/y, start);
  const name = head?.[1] || "unknown";
  let position = start + (head?.[0].length ?? 0);
  let call: WrittenCall;
  if (answer[position] === "{") {
    const end = endOfJson(answer, position) ?? answer.length;
    call = withArguments(name, answer.slice(position, end));
    position = end;
  } else {
    const entries: [string, unknown][] = [];
    // A value may itself hold `</parameter>`. It ends where another tag of the call follows.
    const parameter = /\s*<parameter=([\w.-]+)>\n?([\s\S]*?)\n?<\/parameter>(?=\s*(?:<parameter=|<\/function>))/y;
    for (let match = at(parameter, position); match; match = at(parameter, position)) {
      const [whole, key = "", value = ""] = match;
      entries.push([key, isText(tools.get(name)?.properties?.[key]) ? value : (parseLoosely(value) ?? value)]);
      position += whole.length;
    }
    call = { name, input: Object.fromEntries(entries) };
  }
  const close = at(/\s*<\/function>/y, position);
  if (close) return { found: [call], end: position + close[0].length };
  const problem = "The call's tags were not closed, so nothing ran. Call it again.";
  return { found: [{ name, input: {}, problem }], end: answer.length };
}

function isText(schema: z.core.JSONSchema.JSONSchema | boolean | undefined): boolean {
  return typeof schema === "object" && ([schema.type].flat().includes("string") || (schema.anyOf ?? []).some(isText));
}
