import type { EdgeRow } from "./edge-table.ts";

/** One use of an agent that has changed, with that agent as the caller last knew it. */
export interface Ripple extends Omit<EdgeRow, "fromId" | "toId"> {
  callerId: string;
  targetId: string;
  oldName: string;
  oldPath: string;
  oldSignature: string;
  oldShape: string | null;
  /** The summary of the message that the caller has had. */
  announced: string | null;
}
