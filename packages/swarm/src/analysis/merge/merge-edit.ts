import { type EditTarget, insertInto } from "../rewrite/index.ts";
import { joinLines, splitLines } from "../text/hunks.ts";
import { markDifferences, rebase } from "../text/rebase.ts";
import { FILE_KEY, type Source, type Version, versionOf } from "./blocks.ts";
import { type Merged, mergeBlocks } from "./merge-blocks.ts";
import { isSameCode, neededDefinition, neededImports } from "./still-needed.ts";

/** One file, before and after an edit. */
export interface Edit {
  path: string;
  base: string;
  content: string;
}

export interface MergedEdit extends Merged {
  /** The imports that the edit would have removed, and that stay because later code uses them. */
  keptImports?: string[];
}

/**
 * Carries an edit over to the text that its file has now. Each part of it lands in the construct that it was made
 * in, or there is a conflict. Whatever applies, previews or takes back an edit does it through this.
 */
export async function mergeEdit(
  { parser, editing }: Pick<EditTarget, "parser" | "editing">,
  edit: Edit,
  now: string,
): Promise<MergedEdit> {
  const { path } = edit;
  if (isSameText(now, edit.content) || edit.base === edit.content) return { text: now, conflict: undefined };
  if (isSameText(now, edit.base)) return { text: edit.content, conflict: undefined };
  const read = async (text: string): Promise<Source> => ({ text, parsed: await parser.parse(path, text) });
  const base = versionOf(path, await read(edit.base));
  const proposed = versionOf(path, await read(edit.content), base);
  const current = versionOf(path, await read(now), base);

  const byBlocks = mergeBlocks(base, proposed, current);
  const text = byBlocks.conflict ? mergeHalfTyped(base, proposed, current) : byBlocks.text;
  if (text === undefined) return byBlocks;
  const disputed = (conflict: string): Merged => ({
    text: joinLines(markDifferences(splitLines(now), splitLines(text))),
    conflict,
  });
  const merged = await read(text);
  if (merged.parsed.errors > 0 && current.parsed.errors === 0 && proposed.parsed.errors === 0)
    return disputed("the edit and a later change do not parse together");
  const needed = neededDefinition(editing, { proposed, current, merged });
  if (needed) return disputed(`later code uses \`${needed}\`, which this would remove`);

  const keptImports = neededImports(editing, { proposed, current, merged }).map(({ statement }) => statement);
  if (keptImports.length === 0) return { text, conflict: undefined };
  const kept = await insertInto({ ...merged, parser, editing, path, index: 0, source: keptImports.join("\n") });
  if ("refusal" in kept) return disputed("later code needs an import that this would remove");
  return { text: isSameCode(editing, kept, current) ? now : kept.text, conflict: undefined, keptImports };
}

/** The edit that takes this one back. */
export function reversed<T extends Edit>(edit: T): T {
  return { ...edit, base: edit.content, content: edit.base };
}

/** An editor holds an empty file as one empty line. */
export function isSameText(a: string, b: string): boolean {
  return (a || "\n") === (b || "\n");
}

/**
 * While the user is halfway through a bracket or a string, the parser may not see the constructs below it. Merging by
 * lines will do then, if every edited construct is there once, word for word, and comes out as it was proposed.
 */
function mergeHalfTyped(base: Version, proposed: Version, current: Version): string | undefined {
  if (current.parsed.errors <= base.parsed.errors) return undefined;
  const { text, hasConflict } = rebase(base.text, proposed.text, current.text);
  const isOnceIn = (whole: string, lines: string[]): boolean =>
    `\n${whole}`.split(`\n${joinLines(lines)}`).length === 2;
  const landsWhole = [...base.blocks.values()].every((before) => {
    const after = proposed.blocks.get(before.key);
    if (before.key === FILE_KEY || joinLines(before.own) === joinLines(after?.own ?? [])) return true;
    return (
      isOnceIn(current.text, before.lines) && (after ? isOnceIn(text, after.lines) : !isOnceIn(text, before.lines))
    );
  });
  return !hasConflict && landsWhole ? text : undefined;
}
