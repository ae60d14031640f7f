import * as z from "zod";
import { boundRequest, describeQuestions } from "./request-text.ts";

// Agents change their payloads between versions, so a field of the wrong shape counts as absent.
const text = z.string().optional().catch(undefined);
const question = z.object({
  question: z.string(),
  options: z.array(z.object({ label: z.string() })).catch([]),
});
/** The names under which the agents' tools say what they act on. */
const inputSchema = z.object({
  questions: z.array(question).optional().catch(undefined),
  command: text,
  file_path: text,
  filePath: text,
  filepath: text,
  url: text,
  plan: text,
});

/** What a dialog asks: its questions, or the tool and what it acts on. An input of an unknown shape shows as JSON. */
export function describeRequest(tool: string | undefined, input: unknown): string {
  const { questions, command, file_path, filePath, filepath, url, plan } = inputSchema.safeParse(input).data ?? {};
  if (questions?.length) return boundRequest(describeQuestions(questions));
  const known = command ?? file_path ?? filePath ?? filepath ?? url ?? plan;
  const subject = known ?? (typeof input === "string" ? input : JSON.stringify(input));
  return boundRequest([tool, subject].filter(Boolean).join(": "));
}
