import { findProject, loadConfig } from "@remora/config";
import type { CodeReport } from "@remora/protocol/internal";
import { checkRevisions } from "@remora/swarm/check";
import { oneLine, print, printJson, warn } from "../../output.ts";
import { describeUnchecked, renderDiff, verdictOf } from "./render.ts";

interface Options {
  base?: string;
  tip?: string;
  staged?: boolean;
  root?: string;
  json?: boolean;
}

export async function diff(options: Options): Promise<void> {
  const report = await reportFor(options);
  if (options.json) return printJson(report);
  const inColour = process.stdout.isTTY && !process.env.NO_COLOR && process.stdout.hasColors();
  process.stdout.write(`${renderDiff(report, inColour).join("\n")}\n`);
}

/** Standard output has only the places, so that an editor can read it as a compiler's. */
export async function check(options: Options): Promise<void> {
  const report = await reportFor(options);
  if (report.broken.some(({ certain }) => certain)) process.exitCode = 1;
  if (options.json) return printJson(report);
  for (const { path, line, column, summary, certain } of report.broken) {
    print(oneLine(`${path}:${line}:${column}: ${summary}${certain ? "" : " (not certain)"}`));
  }
  for (const line of describeUnchecked(report.unchecked)) warn(`Not checked: ${line}`);
  warn(verdictOf(report));
}

function reportFor({ root = ".", base, tip, staged }: Options): Promise<CodeReport> {
  const ownLanguages = loadConfig(process.env).config.swarm.languages;
  return checkRevisions({ root: findProject(root).root, env: process.env, ownLanguages, base, tip, staged });
}
