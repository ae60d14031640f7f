// Where a file's code spells a name, whether or not the analyser keeps a use for it.
import type { DraftFile } from "../impact/drafts.ts";
import type { EditingRules } from "../rewrite/editing-rules.ts";
import { isInside, lineStart } from "../rewrite/lines.ts";
import { anyWord } from "../text/words.ts";

export interface Spelling {
  offset: number;
  line: number;
  /** The code before it on its line. */
  lead: string;
  /** It follows a receiver or a path, as in `a.name`, `a::name` and Lua's `a:name()`. */
  isMember: boolean;
}

const CLOSED_STRING = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;

/** Comments and strings of several lines are left out. A string on one line may have code in it, so it counts. */
export function spellingsOf(name: string, { text, parsed }: DraftFile, rules: EditingRules): Spelling[] {
  const { lineComment, memberLead } = rules;
  let [line, counted] = [1, 0];
  return [...text.matchAll(anyWord([name], "g"))].flatMap(({ index: offset }) => {
    line += text.slice(counted, offset).split("\n").length - 1;
    counted = offset;
    const lead = text.slice(lineStart(text, offset), offset);
    const isComment = lead.replace(CLOSED_STRING, "").includes(lineComment) || /^\s*(\/\*|\* )/.test(lead);
    if (isComment || isInside(parsed.strings, offset)) return [];
    return { offset, line, lead, isMember: /((?<!\.)\.|\S:)$/.test(lead) || memberLead?.test(lead) === true };
  });
}
