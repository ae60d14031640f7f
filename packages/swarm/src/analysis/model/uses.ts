import { CALL, CALL_LENGTH, type CallShape, EDGE_KINDS, type EdgeKind, type References, USE_LENGTH } from "./facts.ts";

/** One row of `References.uses`. */
export interface Use {
  from: number;
  trail: number;
  written: string;
  kind: EdgeKind;
  line: number;
  /** Of the name itself, in UTF-8 bytes from 0. */
  column: number;
  call: CallShape | undefined;
  /** The sum of its `Mark`s. */
  marks: number;
}

/** Visits the uses that are wanted for their trail, or for the word that is written. */
export function forEachUse(
  references: References,
  isWanted: (trail: number, word: number) => boolean,
  visit: (use: Use) => void,
): void {
  const { uses, words, marks: marked = [] } = references;
  let nextMark = 0;
  for (let at = 0; at < uses.length; at += uses[at + 3] === CALL ? CALL_LENGTH : USE_LENGTH) {
    const trail = uses[at + 1] ?? 0;
    const marks = marked[nextMark] === at ? (marked[nextMark + 1] ?? 0) : 0;
    if (marks) nextMark += 2;
    if (!isWanted(trail, uses[at + 2] ?? 0)) continue;
    const kind = EDGE_KINDS[uses[at + 3] ?? 0] ?? "use";
    const call = kind === "call" ? readCall(references, at + USE_LENGTH) : undefined;
    const written = words[uses[at + 2] ?? 0] ?? "";
    visit({
      from: uses[at] ?? 0,
      trail,
      written,
      kind,
      line: uses[at + 4] ?? 0,
      column: uses[at + 5] ?? 0,
      call,
      marks,
    });
  }
}

function readCall({ uses, words }: References, at: number): CallShape {
  const call: CallShape = { count: uses[at] ?? 0, hash: uses[at + 1] ?? 0 };
  const wordId = uses[at + 2] ?? -1;
  if (wordId < 0) return call;
  const word = words[wordId] ?? "";
  const keywords = word.includes(" ") ? word.split(" ") : [word];
  if (keywords[0]?.startsWith("~")) call.types = keywords.shift()?.slice(1).replaceAll("~", " ").split(",");
  if (keywords[0]?.startsWith("=")) call.literals = keywords.shift()?.slice(1);
  if (keywords.at(-1) === "*") {
    keywords.pop();
    call.spread = true;
  }
  if (keywords.length > 0) call.keywords = keywords;
  return call;
}
