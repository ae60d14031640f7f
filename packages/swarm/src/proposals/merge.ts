import { editingOf, languageOf } from "../analysis/languages/index.ts";
import { type Edit, type MergedEdit, mergeEdit } from "../analysis/merge/merge-edit.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import { rebase } from "../analysis/text/rebase.ts";

/** Merges an edit into the text that its file has now, by the rules of the file's language, or else by lines. */
export async function mergeInto(parser: SourceParser, edit: Edit, now: string): Promise<MergedEdit> {
  if (languageOf(edit.path) || !(await parser.parse(edit.path, edit.base)).isPlain)
    return mergeEdit({ parser, editing: await editingOf(edit.path, edit.base) }, edit, now);
  const { text, hasConflict } = rebase(edit.base, edit.content, now);
  return { text, conflict: hasConflict ? "the same lines have changed since" : undefined };
}
