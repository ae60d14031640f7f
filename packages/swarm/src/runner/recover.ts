import { codeInReply, rewriteConstruct } from "../rewrite/index.ts";
import type { Actions } from "./actions.ts";

/** Small models often print their new code instead of calling a tool. Returns what the user should be told of it. */
export async function recoverEdit(
  actions: Actions,
  reply: string,
  showsAllSource: boolean,
): Promise<string | undefined> {
  if (actions.hasEdited || actions.question) return undefined;
  const construct = await actions.construct();
  const source = construct && showsAllSource ? codeInReply(reply, construct) : undefined;
  if (source !== undefined) await actions.edit((target) => rewriteConstruct({ ...target, source }), { isWhole: true });
  if (actions.hasEdited) return undefined;
  if (actions.refusal) return `Nothing changed. The model's edit was refused: ${actions.refusal}`;
  return reply.includes("```") ? "Nothing changed: the reply shows code, but made no edit." : undefined;
}
