// A file that no extension gives a language joins the index on first use. These find the ones that must not wait for that.
import { closeSync, lstatSync, openSync, readSync, type Stats } from "node:fs";
import { posix } from "node:path";
import { likeness } from "../analysis/identity/likeness.ts";
import { EDITED_MOVE_THRESHOLD } from "../analysis/identity/plan-moves.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { type Languages, MAX_SHEBANG } from "../analysis/model/language.ts";
import { baseName } from "../analysis/model/paths.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import type { Checkout } from "../files/checkout.ts";
import { readSourceFile } from "../files/source-file.ts";

const MAX_HEIRS_READ = 100;
const ANYONE_EXECUTES = 0o111;

/** Whether a file without an extension is an executable script in one of the languages. */
export function isScript(languages: Languages, checkout: Checkout, path: string): boolean {
  if (baseName(path).includes(".")) return false;
  const stats = statsOf(checkout, path);
  if (!stats?.isFile() || (stats.mode & ANYONE_EXECUTES) === 0) return false;
  try {
    const start = Buffer.alloc(MAX_SHEBANG);
    const descriptor = openSync(checkout.absolute(path), "r");
    const length = readSync(descriptor, start);
    closeSync(descriptor);
    return languages.of(path, start.toString("utf8", 0, length)) !== undefined;
  } catch {
    return false;
  }
}

/** Those of `candidates` that one of the `lost` files may have been renamed to. Identity decides once they are in. */
export async function possibleHeirs(
  lost: CodeAgent[],
  candidates: string[],
  { checkout, parser }: { checkout: Checkout; parser: SourceParser },
): Promise<string[]> {
  const since = Math.min(...lost.map(({ born }) => born));
  const endings = new Set(lost.map(({ path }) => posix.extname(path)));
  const recent = candidates
    .flatMap((path) => {
      const stats = statsOf(checkout, path);
      // A rename sets this time, so a copy that was there before the lost file's agent is left out.
      if (!stats?.isFile() || stats.ctimeMs / 1000 < since) return [];
      return { path, time: stats.ctimeMs, isAkin: endings.has(posix.extname(path)) };
    })
    .sort((a, b) => Number(b.isAkin) - Number(a.isAkin) || b.time - a.time);
  const heirs: string[] = [];
  for (const { path } of recent.slice(0, MAX_HEIRS_READ + lost.length)) {
    const file = readSourceFile(checkout.root, path);
    const parsed = file.state === "read" ? await parser.parse(path, file.text).catch(() => undefined) : undefined;
    const whole = parsed?.constructs[0];
    if (whole && lost.some((agent) => likeness(agent, whole) >= EDITED_MOVE_THRESHOLD)) heirs.push(path);
  }
  return heirs;
}

function statsOf(checkout: Checkout, path: string): Stats | undefined {
  try {
    return lstatSync(checkout.absolute(path));
  } catch {
    return undefined;
  }
}
