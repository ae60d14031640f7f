import type { Construct } from "./construct.ts";

/** What the index keeps of a construct. Offsets are left out, since they mean nothing without the text. */
type Kept = Pick<
  Construct,
  | "name"
  | "qualifiedName"
  | "type"
  | "startLine"
  | "endLine"
  | "nameLine"
  | "startColumn"
  | "endColumn"
  | "ownHash"
  | "bodyHash"
  | "size"
  | "sketch"
  | "signature"
  | "shape"
  | "isTest"
>;

/** A construct with its identity: in the index, or in one text of a file that may not be saved. */
export interface CodeAgent extends Kept {
  id: string;
  path: string;
  /** Its index among the file's constructs. */
  position: number;
  parentId: string | null;
  /** Unix seconds, or 0 for an agent of the first index. */
  born: number;
  /** When its code went away, in Unix seconds. */
  orphaned: number | null;
}

/** The agent that a line belongs to: the innermost one that holds it. */
export function agentAtLine(agents: CodeAgent[], line: number): CodeAgent | undefined {
  return agents.findLast((agent) => agent.startLine <= line && line <= agent.endLine);
}
