import { join } from "node:path";
import { CHECKOUT } from "@remora/test-kit/sandbox";
import { execa } from "execa";

export interface Answer {
  broken: { path: string; line: number; summary: string; certain: boolean }[];
  unchecked: { path: string; reason: string }[];
  milliseconds: number;
}

/** Runs the built `remora check`, on the working tree or between two commits. */
export async function check(root: string, env: Record<string, string>, ...commits: string[]): Promise<Answer> {
  const args = [join(CHECKOUT, "apps/cli/bin/remora.js"), "check", "--json", "--root", root, ...commits];
  const { stdout, stderr, durationMs } = await execa(process.execPath, args, { env, extendEnv: false, reject: false });
  const answer = stdout.startsWith("{") ? JSON.parse(stdout) : {};
  if (!answer.broken) throw new Error(`remora check ${commits.join(" ")} gave no answer: ${stderr || stdout}`);
  return { broken: answer.broken, unchecked: answer.unchecked, milliseconds: durationMs };
}

export const describeEntry = ({ path, line, summary, certain }: Answer["broken"][number]): string =>
  `${path}:${line}: ${summary}${certain ? "" : " (not certain)"}`;
