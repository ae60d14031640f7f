export { applyReply } from "./apply-reply.ts";
export { codeBlocks, codeInReply } from "./code-in-reply.ts";
export type { EditTarget, Rewrite, Rewritten } from "./edit.ts";
export { insertInto } from "./insert-into.ts";
export { replaceWithin } from "./replace-within.ts";
export { rewriteConstruct } from "./rewrite-construct.ts";
export { shownSource } from "./shown-source.ts";
