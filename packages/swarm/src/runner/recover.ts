import { applyReply, codeBlocks } from "../analysis/rewrite/index.ts";
import type { Actions } from "./actions.ts";

/** Small models often print their new code instead of calling a tool. Returns what the user should be told of it. */
export async function recoverEdit(
  actions: Actions,
  reply: string,
  showsAllSource: boolean,
): Promise<string | undefined> {
  if (actions.hasEdited || actions.question) return undefined;
  const earlier = actions.refusal;
  if (showsAllSource && codeBlocks(reply).length > 0)
    await actions.edit((target) => applyReply({ ...target, reply }), { isWhole: true });
  if (actions.hasEdited) return undefined;
  const refusal = actions.refusal ?? earlier;
  if (refusal) return `Nothing changed. The model's edit was refused: ${refusal}`;
  if (reply.trim() === "") return `${actions.agent.name} made no edit and gave no answer.`;
  return reply.includes("```") ? "Nothing changed: the reply shows code, but made no edit." : undefined;
}
