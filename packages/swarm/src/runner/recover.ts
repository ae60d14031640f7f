import { applyReply, codeBlocks } from "../analysis/rewrite/index.ts";
import type { Actions } from "./actions.ts";

const POLITE_OPENING = /^\W*(?:please\b|(?:can|could|would|will) (?:you|we)\b(?: please\b)?)/i;
const ASKS_TO_KNOW = /^\W*(?:what|why|how(?! about)|where|which|who|explain|describe|summari[sz]e|show|tell)\b/i;
/** "Do the same here" and "when it is empty, return" ask for a change. */
const OPENS_AS_QUESTION = /^\W*(?:is|are|does|did|do (?:i|we|you)|when (?:is|are|does|do|did))\s/i;
const ELISION = /^\W*(\.\.\.|…)/;

interface Exchange {
  message: string | undefined;
  reply: string;
  /** The text of the agent's file. */
  text: string;
  showsAllSource: boolean;
}

/** Small models often print their new code instead of calling a tool. Returns what the user should be told of it. */
export async function recoverEdit(actions: Actions, exchange: Exchange): Promise<string | undefined> {
  if (actions.hasEdited || actions.question) return undefined;
  const { message = "", reply, text, showsAllSource } = exchange;
  const earlier = actions.refusal;
  const isAnswer = isQuestion(message);
  const blocks = codeBlocks(reply);
  // An answer that quotes a part of a function must not cut the function down to that part.
  const hasNewCode = isAnswer ? !blocks.every((code) => isQuoted(code, text)) : blocks.length > 0;
  if (showsAllSource && hasNewCode) await actions.edit((target) => applyReply({ ...target, reply }), { isWhole: true });
  // It may be the mend that "why does this fail?" hopes for, or only an illustration.
  if (actions.hasEdited && isAnswer) actions.holdForReview("The code is from the answer to a question");
  if (actions.hasEdited) return undefined;
  const refusal = isAnswer ? earlier : (actions.refusal ?? earlier);
  if (refusal) return `The model's edit was refused: ${refusal}`;
  if (actions.hasCreated) return undefined;
  if (reply.trim() === "") return `${actions.agent.name} made no edit and gave no answer.`;
  return reply.includes("```") && !isAnswer ? "The reply shows code, but made no edit." : undefined;
}

/** "Could you drop that line?" is none, and "can you explain it" is one. */
function isQuestion(message: string): boolean {
  const request = message.replace(POLITE_OPENING, "");
  if (ASKS_TO_KNOW.test(request)) return true;
  return request === message && (OPENS_AS_QUESTION.test(message) || /[?？؟]\s*$/.test(message));
}

function isQuoted(code: string, text: string): boolean {
  const known = new Set(text.split("\n").map((line) => line.trim()));
  return code.split("\n").every((line) => known.has(line.trim()) || ELISION.test(line));
}
