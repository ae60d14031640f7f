import { findProject } from "@remora/config";
import { type ClashReport, describeClash } from "@remora/protocol/internal";
import { findClashes } from "@remora/swarm/clashes";
import { oneLine, print, printJson, warn } from "../../output.ts";

export async function clashes({ root = ".", json }: { root?: string; json?: boolean }): Promise<void> {
  const report = await clashesOf(findProject(root).root);
  if (json) return printJson(report);
  for (const clash of report.clashes) print(oneLine(describeClash(clash)));
  for (const { path, reason } of report.unchecked) warn(oneLine(`Not checked: ${path}: ${reason}`));
  const count = report.clashes.length;
  warn(
    count > 0
      ? `${count} ${count === 1 ? "clash" : "clashes"}.`
      : "Found no clash between this repository's worktrees.",
  );
}

export function clashesOf(root: string): Promise<ClashReport> {
  return findClashes({ root, env: process.env });
}
