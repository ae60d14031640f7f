import * as z from "zod";
import { codeReportSchema } from "./code-report.ts";
import { lineEditSchema } from "./editor.ts";
import type { MethodTable } from "./methods.ts";
import { appliedSchema } from "./proposal.ts";

const proposal = z.object({ proposal_id: z.string().min(1) });
const ids = z.array(z.string()).min(1);
const revisedFile = z.object({
  path: z.string().min(1),
  base: z.string(),
  content: z.string(),
  /** Keeps a new file that is empty. Otherwise a file whose `content` is its `base` leaves the proposal. */
  keep: z.boolean().optional(),
});

/** Changes that have been made: by a terminal agent, or since a revision as `remora diff` takes it. */
const madeSchema = z.union([
  z.strictObject({ session_id: z.string().min(1), scope: z.enum(["turn", "session"]) }),
  z.strictObject({ base: z.string().min(1).optional() }),
]);
export type MadeChanges = z.infer<typeof madeSchema>;

const reviewedChangeSchema = codeReportSchema.shape.changes.element.extend({
  /** It holds only while the change is the same. */
  id: z.string(),
  /** In order, the edits that turn its file's `text` into that text without this change. */
  without: z.array(lineEditSchema),
  /** How many of the broken uses are in it or depend on it. */
  breaks: z.number(),
  notes: z.array(z.string()),
  /** Such as why there is no text to show. */
  remark: z.string().optional(),
});

const changeListSchema = codeReportSchema.extend({
  changes: z.array(reviewedChangeSchema),
  /** The newer text of each. In a proposal, `base` is the text that it would replace. */
  files: z.array(z.object({ path: z.string(), text: z.string(), base: z.string().optional() })),
  warnings: z.array(z.string()),
  hides_seen: z.boolean(),
});
export type ChangeList = z.infer<typeof changeListSchema>;
export type RevisedFile = z.infer<typeof revisedFile>;

const revised = z.object({ replaced: z.array(revisedFile) });

/** The part of the host's methods that serves a review. */
export const reviewMethods = {
  "changes.sessions": {
    summary: "The sessions of terminal agents that have changed something here, latest first",
    params: z.object({}),
    result: z.object({
      sessions: z.array(
        z.object({
          id: z.string(),
          agent: z.string(),
          pane: z.string().nullable(),
          server: z.string().nullable(),
          turns: z.number(),
          updated_at: z.number(),
        }),
      ),
    }),
  },
  "changes.list": {
    summary: "What a session, a proposal or all since a revision changes, by construct, and what that breaks",
    params: z.object({ source: z.union([proposal, madeSchema]) }),
    result: changeListSchema,
  },
  "changes.see": {
    summary: "Leave these changes out of later lists, which then start from the text that was seen",
    params: z.object({ source: madeSchema, ids }),
    result: z.object({}),
  },
  "changes.forget": {
    summary: "List again what has been seen",
    params: z.object({ source: madeSchema }),
    result: z.object({}),
  },
  "changes.revert": {
    summary:
      "Take these changes back, as a proposal that is accepted at once. " +
      "If one is no longer as it was listed, it fails with the code `outdated`",
    params: z.object({ source: madeSchema, ids }),
    result: appliedSchema,
  },
  "proposal.drop": {
    summary: "Take these changes out of a pending proposal. Giving `replaced` to `proposal.revise` puts them back",
    params: proposal.extend({ ids }),
    result: revised,
  },
  "proposal.revise": {
    summary: "Replace a pending proposal's edit of some of its files. One that changes nothing drops its file",
    params: proposal.extend({ files: z.array(revisedFile).min(1) }),
    result: revised,
  },
} as const satisfies MethodTable;
export type ReviewMethods = typeof reviewMethods;
