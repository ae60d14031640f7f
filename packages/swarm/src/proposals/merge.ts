import { editingOf } from "../analysis/languages/index.ts";
import { type Edit, type MergedEdit, mergeEdit } from "../analysis/merge/merge-edit.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";

/** Merges an edit into the text that its file has now, by the rules of the file's language. */
export async function mergeInto(parser: SourceParser, edit: Edit, now: string): Promise<MergedEdit> {
  return mergeEdit({ parser, editing: await editingOf(edit.path) }, edit, now);
}
