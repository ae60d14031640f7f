import { type EditTarget, membersOf } from "./edit.ts";
import { commentsAbove } from "./preamble.ts";

/** The line breaks that the file puts between the definitions inside construct `parent`. */
export function definitionGap({ text, parsed, editing }: EditTarget, parent: number): string {
  const members = membersOf(parsed, parent);
  const gaps = members.slice(1).flatMap((member, index) => {
    const between = text.slice(members[index]?.end, commentsAbove(text, member.start));
    return /^\n+$/.exec(between)?.[0] ?? [];
  });
  const isTop = parsed.constructs[parent]?.type === "file";
  return gaps.sort()[gaps.length >> 1] ?? (isTop ? editing.topGap?.breaks : undefined) ?? "\n\n";
}
