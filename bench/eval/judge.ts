import type { TestProject } from "@remora/test-kit/sandbox";
import { execa } from "execa";
import type { Construct } from "../../packages/swarm/src/analysis/model/construct.ts";
import type { ParsedFile, SourceParser } from "../../packages/swarm/src/analysis/syntax/parser.ts";
import type { Replacement, Suite, Task } from "./task.ts";

export interface Attempt {
  input_tokens: number;
  output_tokens: number;
  reply: string;
  /** Why there was no edit, if that is known. */
  problem?: string;
}

export async function passes(project: TestProject, suite: Suite, task: Task): Promise<boolean> {
  project.write(Object.fromEntries([suite.testFile(task.test)]));
  for (const command of suite.commands) if (!(await succeeds(project, command))) return false;
  return true;
}

/** The file no longer parses, or a word of it outside the task's construct was lost or changed. Additions are no damage. */
export async function isDamaged(
  project: TestProject,
  suite: Suite,
  before: string,
  { start, end }: Construct,
): Promise<boolean> {
  const words = (text: string): string[] => text.match(/\w+|\n[ \t]*|\S/g) ?? [];
  const kept = words(before.slice(0, start) + before.slice(end));
  let found = 0;
  for (const word of words(project.read(suite.file))) if (word === kept[found]) found++;
  return found < kept.length || !(await succeeds(project, [...suite.syntaxCheck, suite.file]));
}

export function applyTo(project: TestProject, path: string, replacements: Replacement[]): void {
  let text = project.read(path);
  for (const [old, replacement] of replacements) {
    if (!text.includes(old)) throw new Error(`${path} does not hold ${JSON.stringify(old)}`);
    text = text.replace(old, () => replacement);
  }
  project.write({ [path]: text });
}

export async function locate(
  parser: SourceParser,
  path: string,
  text: string,
  { agent }: Task,
): Promise<{ parsed: ParsedFile; index: number; construct: Construct }> {
  const parsed = await parser.parse(path, text);
  const index = parsed.constructs.findIndex(({ qualifiedName }) => qualifiedName === agent);
  const construct = parsed.constructs[index];
  if (!construct) throw new Error(`${path} has no ${agent}`);
  return { parsed, index, construct };
}

async function succeeds({ root }: TestProject, [command = "", ...args]: string[]): Promise<boolean> {
  const result = await execa(command, args, { cwd: root, reject: false, timeout: 600_000, stdio: "ignore" });
  if (result.code === "ENOENT") throw new Error(`The tasks need ${command}. Install it, or choose others with --only.`);
  return !result.failed;
}
