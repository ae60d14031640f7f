import { lstatSync, mkdirSync, readlinkSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { followLinks, replaceFile } from "@remora/config/internal";
import { errorMessage, RemoraError } from "@remora/protocol";
import { structuredPatch } from "diff";
import { readTextFile } from "./edit/text-file.ts";
import type { Action, FileRule, LinkRule } from "./target.ts";

const MAX_SHOWN_LINE = 400;

/** A rule that is not met. For a link, `before` and `after` are where it points. */
export interface Change {
  rule: FileRule | LinkRule;
  action: Action;
  before: string | undefined;
  after: string | undefined;
}

/** Undefined if there is nothing to do. It only reads. */
export function planChange(rule: FileRule | LinkRule, action: Action): Change | undefined {
  const before = "linkTo" in rule ? readLink(rule.path, action) : readTextFile(rule.path).text;
  let after: string | undefined;
  if (action === "install") after = "linkTo" in rule ? rule.linkTo : rule.install(before);
  else if (!("linkTo" in rule) && before !== undefined) after = rule.uninstall(before);
  const hasLostRunBit = after && "executable" in rule && before && !(statSync(rule.path).mode & 0o100);
  return before === after && !hasLostRunBit ? undefined : { rule, action, before, after };
}

/** A heading, and a diff with no context, since the lines nearby may hold keys. */
export function describeChange({ rule, before, after }: Change): string[] {
  const heading = `${after === undefined ? "remove" : before === undefined ? "create" : "change"} ${rule.path}`;
  if ("linkTo" in rule) return [after ? `${heading}, a link to ${after}` : heading];
  if (rule.summary) return [after ? `${heading}: ${rule.summary}` : heading];
  if (after === undefined) return [`${heading}, which holds nothing else`];
  const { hunks } = structuredPatch("", "", before ?? "", after, "", "", { context: 0 });
  const lines = hunks.flatMap((hunk) => hunk.lines).filter((line) => !line.startsWith("\\"));
  return [
    heading,
    ...lines.map((line) => `  ${line.slice(0, MAX_SHOWN_LINE)}${line.length > MAX_SHOWN_LINE ? "…" : ""}`),
  ];
}

/** Works the change out again first, because an agent may have saved its settings while the user was reading. */
export function applyChange({ rule, action }: Change): void {
  try {
    const change = planChange(rule, action);
    if (!change) return;
    if ("linkTo" in rule) writeLink(rule.path, change.after);
    else writeText(rule, change);
  } catch (error) {
    const message = `Cannot change ${rule.path}: ${errorMessage(error)}. Make the change shown above yourself.`;
    throw new RemoraError("write_failed", message, { cause: error });
  }
}

function readLink(path: string, action: Action): string | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) return readlinkSync(path);
  if (stats && action === "install")
    throw new RemoraError("bad_settings", "it exists and is not a link. Move it away first.");
  return undefined;
}

function writeLink(path: string, target: string | undefined): void {
  rmSync(path, { force: true });
  if (target === undefined) return;
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

/** Replaces the file whole or not at all. Its links, mode, owner, BOM and line endings stay. */
function writeText(rule: FileRule, { before, after }: Change): void {
  const path = followLinks(rule.path);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && !(stats.mode & 0o200)) throw new Error("it is read-only");
  // The user's link must not be left dangling.
  const bytes = readTextFile(path).encode(after ?? (before?.trimStart().startsWith("{") ? "{}\n" : ""));
  if (after === undefined && path === rule.path) rmSync(path);
  else if (stats && stats.nlink > 1) writeFileSync(path, bytes);
  else replaceFile(path, bytes, rule.executable ? 0o755 : undefined);
}
