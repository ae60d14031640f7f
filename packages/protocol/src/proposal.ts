import * as z from "zod";
import { codeReportSchema } from "./code-report.ts";

/** What would be broken once the edits are accepted: by them, and for a ripple by the changes that it follows. */
const verdict = codeReportSchema.pick({ broken: true, unchecked: true }).partial().shape;

export const changeSchema = z.object({
  path: z.string(),
  /** The whole new text of the file, with `\n` line ends and no BOM. */
  content: z.string(),
  /** The ids of the agents whose edits it holds. */
  agents: z.array(z.string()),
  /** Set for a file that the proposal makes. */
  created: z.boolean().optional(),
});
export type Change = z.infer<typeof changeSchema>;

export const proposalSchema = z.object({
  id: z.string(),
  agent_id: z.string(),
  summary: z.string(),
  status: z.enum(["pending", "accepted", "rejected", "undone"]),
  paths: z.array(z.string()),
  created_at: z.number(),
});
export type Proposal = z.infer<typeof proposalSchema>;

export const proposalDetailSchema = proposalSchema.extend({
  /** Why it must not be applied unseen, such as a branch switch during its turn. */
  needs_review: z.string().nullable(),
  /** Set for an old, decided one. In its texts, every line that is far from an edit is empty. */
  trimmed: z.boolean().optional(),
  changes: z.array(
    changeSchema.extend({
      /** The text that the turn started from. */
      base: z.string(),
      /** The file as the asking client sees it now. */
      current: z.string(),
      /** What accepting would make of `current`, with conflict markers if `conflict` is set. */
      merged: z.string(),
      conflict: z.boolean(),
    }),
  ),
  ...verdict,
});
export type ProposalDetail = z.infer<typeof proposalDetailSchema>;

export const appliedSchema = z.object({
  proposal_id: z.string(),
  status: proposalSchema.shape.status,
  /** Empty when an earlier call had applied it. */
  files: z.array(z.object({ path: z.string(), target: z.enum(["buffer", "disk"]), saved: z.boolean() })),
  notices: z.array(z.string()),
});
export type Applied = z.infer<typeof appliedSchema>;

export const turnResultSchema = z.object({
  output: z.string(),
  content_changed: z.boolean(),
  changes: z.array(changeSchema),
  proposal_id: z.string().nullable(),
  needs_review: z.string().nullable(),
  /** Set when the turn ended on `ask_user`. */
  question: z.string().nullable(),
  /** What the user should know besides the answer, such as a cap that was reached. */
  notices: z.array(z.string()),
  turns: z.number(),
  /** In a ripple, how many fixes needed no model. */
  mechanical: z.number().optional(),
  usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }),
  ...verdict,
});
export type TurnResult = z.infer<typeof turnResultSchema>;
