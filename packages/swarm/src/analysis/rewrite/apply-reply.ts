import { codeBlocks, codeInReply } from "./code-in-reply.ts";
import { constructOf, type EditTarget, membersOf, type Rewrite } from "./edit.ts";
import { takeImports } from "./imports.ts";
import { insertInto } from "./insert-into.ts";
import { rewriteConstruct } from "./rewrite-construct.ts";
import { shownSource } from "./shown-source.ts";

/**
 * The edit in a reply that prints code and calls no tool: a new version of the construct or of one of its members,
 * with any imports that stand in a block of their own. A reply with none of these leaves the text as it is.
 */
export async function applyReply({ reply, ...target }: EditTarget & { reply: string }): Promise<Rewrite> {
  const { text, parsed, editing } = target;
  const construct = constructOf(target);
  const imports = codeBlocks(reply).filter((code) => {
    const { statements, rest } = takeImports(code, editing);
    return statements.length > 0 && rest === "";
  });
  const isFunction = construct.type === "function" || construct.type === "method";
  let refused: Rewrite | undefined;
  for (const candidate of [construct, ...(isFunction ? [] : membersOf(parsed, target.index))]) {
    const code = codeInReply(reply, candidate, shownSource(text, candidate));
    if (code === undefined) continue;
    const index = parsed.constructs.indexOf(candidate);
    const result = await rewriteConstruct({ ...target, index, source: [...imports, code].join("\n") });
    if ("refusal" in result) refused ??= result;
    else if (result.text !== text || result.imports) return result;
  }
  if (refused || construct.type !== "file" || imports.length === 0) return refused ?? { text, parsed };
  return insertInto({ ...target, source: imports.join("\n") });
}
