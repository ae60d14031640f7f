import * as z from "zod";
import { agentStatusSchema } from "./agent.ts";
import { checkRunSchema } from "./checks.ts";
import type { MethodTable } from "./methods.ts";
import { changeSchema, proposalSchema, turnResultSchema } from "./proposal.ts";
import { turnEventSchema } from "./turn.ts";

/** An editor's buffer. `text` is its lines as UTF-8, each followed by `\n`, with no BOM. */
export const bufferSchema = z.object({
  path: z.string(),
  version: z.number(),
  text: z.string(),
  /** When false, the file on disk is the truth, and `text` only places the ranges. */
  modified: z.boolean(),
});
export type EditorBuffer = z.infer<typeof bufferSchema>;

/** Replaces `count` lines from `start_line` on. A count of 0 inserts before that line. */
export const lineEditSchema = z.object({ start_line: z.number(), count: z.number(), lines: z.array(z.string()) });

const agentId = z.string();

/** What the project host sends to its clients. */
export const clientMethods = {
  "editor.apply": {
    summary:
      "Apply every file's edits, last first, as one undo step each, and save where asked. " +
      "If any buffer is not at its version, apply nothing. Either way, answer with the buffers as they now are",
    params: z.object({
      files: z.array(
        z.object({ path: z.string(), version: z.number(), edits: z.array(lineEditSchema), save: z.boolean() }),
      ),
    }),
    // A buffer that has been closed is left out of `buffers`.
    result: z.object({ applied: z.boolean(), buffers: z.array(bufferSchema) }),
  },
  "agent.stream": {
    summary: "An event of a running turn. `origin_id` is the agent that the user addressed",
    params: z.object({ agent_id: agentId, origin_id: agentId, event: turnEventSchema }),
  },
  "agent.status_changed": {
    summary: "An agent was queued, started or stopped",
    params: z.object({ agent_id: agentId, status: agentStatusSchema }),
  },
  "agent.turn_complete": {
    summary: "A turn, and all that it woke, ended well",
    params: z.object({ agent_id: agentId, result: turnResultSchema }),
  },
  "agent.content_changed": {
    summary: "A turn made a proposal. Nothing is applied yet",
    params: z.object({ agent_id: agentId, changes: z.array(changeSchema) }),
  },
  "agent.inbox_updated": {
    summary: "An inbox changed. `count` is its unread mail",
    params: z.object({ agent_id: agentId, count: z.number() }),
  },
  "agent.notes_updated": { summary: "An agent's notes changed", params: z.object({ agent_id: agentId }) },
  "chat.cleared": { summary: "An agent's chat was deleted", params: z.object({ agent_id: agentId }) },
  "proposal.updated": { summary: "A proposal was made, accepted, rejected or undone", params: proposalSchema },
  "swarm.agent_spawned": {
    summary: "A new agent was found, after the first index",
    params: z.object({ agent_id: agentId }),
  },
  "swarm.files_changed": {
    summary: "New text of these files was read from disk",
    params: z.object({ paths: z.array(z.string()) }),
  },
  "swarm.progress": {
    summary: "Indexing moved on, or ended",
    params: z.object({ indexing: z.boolean(), done: z.number(), total: z.number() }),
  },
  "session.turn_ended": {
    summary:
      "A terminal agent's turn has ended. It changed that many `files`, and its session leaves that many `breaks`",
    params: z.object({ session_id: z.string(), agent: z.string(), files: z.number(), breaks: z.number() }),
  },
  "checks.finished": { summary: "A run of the project's checks has ended", params: checkRunSchema },
  "host.notice": { summary: "Something that the user should be told", params: z.object({ message: z.string() }) },
} as const satisfies MethodTable;
export type ClientMethods = typeof clientMethods;
