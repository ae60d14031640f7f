import { errorMessage, type ModelBackend } from "@remora/protocol";
import type { TestProject } from "@remora/test-kit/sandbox";
import { editingOf } from "../../packages/swarm/src/analysis/languages/index.ts";
import { codeInReply, insertInto, rewriteConstruct } from "../../packages/swarm/src/analysis/rewrite/index.ts";
import type { SourceParser } from "../../packages/swarm/src/analysis/syntax/parser.ts";
import { type Attempt, applyTo, locate } from "./judge.ts";
import type { Suite, Task } from "./task.ts";

/**
 * Sends the whole file, and asks for the changed function. The reply is put in by Remora's own rules, so the two
 * differ in what the model reads, and the baseline is spared the damage and the cost of writing a file out again.
 */
export async function runBaseline(
  { backend, parser }: { backend: ModelBackend; parser: SourceParser },
  project: TestProject,
  suite: Suite,
  task: Task,
): Promise<Attempt> {
  const path = suite.file;
  const text = project.read(path);
  const { parsed, index, construct } = await locate(parser, path, text, task);
  if (task.kind === "signature") applyTo(project, suite.library, task.change);
  const request =
    task.kind === "signature"
      ? `In ${suite.library}, \`${task.change[0][0]}\` is now \`${task.change[0][1]}\`. Update the call.`
      : task.request;
  const ask =
    task.kind === "new-file"
      ? `About \`${task.agent}\`: ${request}\nReply with one code block that holds only the new file.`
      : `Change \`${task.agent}\`: ${request}\nReply with one code block that holds only the new \`${construct.name}\`, with any new import above it.`;
  const attached = task.kind === "search" ? `${task.source}:\n\`\`\`\n${project.read(task.source)}\`\`\`\n\n` : "";
  const attempt: Attempt = { input_tokens: 0, output_tokens: 0, reply: "" };
  try {
    const events = backend.runTurn({
      system: "You are a careful programmer.",
      messages: [{ role: "user", content: `${path}:\n\`\`\`${suite.language}\n${text}\`\`\`\n\n${attached}${ask}` }],
      tools: [],
      maxSteps: 1,
      signal: AbortSignal.timeout(3_600_000),
    });
    for await (const event of events) {
      if (event.type === "text") attempt.reply += event.text;
      if (event.type !== "usage") continue;
      attempt.input_tokens += event.input_tokens;
      attempt.output_tokens += event.output_tokens;
    }
  } catch (error) {
    if (attempt.input_tokens === 0) throw error;
    return { ...attempt, problem: errorMessage(error) };
  }
  if (task.kind === "new-file") {
    project.write({ [task.path]: /^```.*\n([\s\S]*?)^```/m.exec(attempt.reply)?.[1] ?? attempt.reply });
    return attempt;
  }
  const source = codeInReply(attempt.reply, construct);
  if (!source) return { ...attempt, problem: "The reply holds no new version of the function." };
  const editing = await editingOf(path);
  const result = await rewriteConstruct({ parser, editing, path, text, parsed, index, source });
  if ("refusal" in result) return { ...attempt, problem: result.refusal };
  const imported = await insertInto({
    parser,
    editing,
    path,
    ...result,
    index: 0,
    source: result.imports?.join("\n") ?? "",
  });
  project.write({ [path]: "refusal" in imported ? result.text : imported.text });
  return attempt;
}
