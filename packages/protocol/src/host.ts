import * as z from "zod";
import {
  agentDetailSchema,
  agentSchema,
  agentStateSchema,
  diagnosticSchema,
  linkSchema,
  messageSchema,
  noteSchema,
  uncheckedSchema,
} from "./agent.ts";
import { chatMethods } from "./chat.ts";
import { checkRunSchema } from "./checks.ts";
import { bufferSchema } from "./editor.ts";
import { feedbackEventSchema, feedbackSchema } from "./feedback.ts";
import type { MethodTable } from "./methods.ts";
import { appliedSchema, proposalDetailSchema, proposalSchema, turnResultSchema } from "./proposal.ts";
import { reviewMethods } from "./review.ts";

const MAX_MESSAGE_LENGTH = 100_000;

const none = z.object({});
const text = z
  .string()
  .max(MAX_MESSAGE_LENGTH, `is over the limit of ${MAX_MESSAGE_LENGTH} characters`)
  .regex(/\S/, "must not be empty");
const path = z.string().min(1);
const agent = z.object({ agent_id: z.string().min(1) });
const proposal = z.object({ proposal_id: z.string().min(1) });
const rippleScope = agent.extend(proposal.shape).partial();
const note = z.object({ note_id: z.string().min(1) });
const noteAsSeen = note.extend({ old_text: z.string().optional() });
/** `warning` says why git will not carry a shared note. */
const writtenNote = noteSchema.extend({ warning: z.string().optional() });
const page = { limit: z.int().min(1).max(10_000).default(50), offset: z.int().min(0).default(0) };

export const swarmStatusSchema = z.object({
  root: z.string(),
  files: z.number(),
  agents: z.number(),
  indexing: z.boolean(),
  skipped: z.number(),
  unread: z.number(),
  running: z.number(),
  proposals: z.number(),
});
export type SwarmStatus = z.infer<typeof swarmStatusSchema>;

const hostStatus = swarmStatusSchema.extend({
  version: z.string(),
  pid: z.number(),
  on_demand: z.boolean(),
  model: z.string(),
  notices: z.array(z.string()),
});

/** What the project host answers. Wherever an agent is named, a selector does as well as an id. */
export const hostMethods = {
  "client.hello": {
    summary:
      "Say who is calling. Optional on the socket; on TCP it comes first, with the token. `env` is for its turns",
    params: z.object({
      root: z.string().optional(),
      token: z.string().optional(),
      pane: z.string().optional(),
      tmux: z.string().optional(),
      env: z.record(z.string(), z.string().optional()).optional(),
    }),
    // `outdated` says that Remora's files have been replaced since this host started.
    result: z.object({ root: z.string(), version: z.string(), outdated: z.boolean(), notices: z.array(z.string()) }),
  },
  ping: { summary: "Check that the host answers", params: none, result: z.object({ pong: z.literal("ok") }) },
  "host.stop": {
    summary: "End the host. With `if_idle`, only when no turn is running",
    params: z.object({ if_idle: z.boolean().default(false) }),
    result: z.object({ stopping: z.boolean(), pid: z.number() }),
  },
  "swarm.status": {
    summary: "Counts. `indexing` is false once the reference graph is whole",
    params: none,
    result: hostStatus,
  },
  "swarm.index": {
    summary: "Bring the index up to date with the disk, and list the files that were left out",
    params: none,
    result: hostStatus.extend({ skipped_files: z.array(z.object({ path: z.string(), reason: z.string() })) }),
  },
  "swarm.sync": {
    summary:
      "Wait until these files are current and their mail is stored, or with no paths all files. " +
      "`indexed` is false while the first index goes on",
    params: z.object({ paths: z.array(path).max(10_000).optional() }),
    result: z.object({ indexed: z.boolean() }),
  },
  "swarm.agents": {
    summary: "The agents of a file, which is parsed first if need be, or of a folder, or of the project",
    params: z.object({ path: path.optional() }),
    result: z.object({ agents: z.array(agentSchema) }),
  },
  "swarm.find": {
    summary: "Agents whose name or path holds every word of the query, best first",
    params: z.object({ query: z.string().default(""), unread: z.boolean().default(false), ...page }),
    result: z.object({ agents: z.array(agentSchema), total: z.number() }),
  },
  "swarm.export": {
    summary:
      "The state of every agent that has any, without shared notes. `chats: false` and `mail: false` leave those out",
    params: z.object({ ...page, chats: z.boolean().optional(), mail: z.boolean().optional() }),
    result: z.object({ states: z.array(agentStateSchema), total: z.number() }),
  },
  "swarm.import": {
    summary: "Add exported state to the agents that its selectors name. What is there already is not repeated",
    params: z.object({ states: z.array(agentStateSchema), restore: z.boolean().optional() }),
    // `left_deleted` counts the notes that stay out because they have been deleted since. `restore` adds them again.
    result: z.object({ imported: z.number(), unmatched: z.array(z.string()), left_deleted: z.number().optional() }),
  },
  "agent.select": {
    summary: "An agent with its inbox, connections, notes and last ten chat messages",
    params: agent,
    positional: ["agent_id"],
    result: agentDetailSchema,
  },
  "agent.read": { summary: "An agent's source", params: agent, result: agentSchema.extend({ source: z.string() }) },
  "agent.callers": {
    summary:
      "The agents that refer to it, with tests last. " +
      "With `look_further`, `unchecked` lists the files that mention it but whose uses cannot be read",
    params: agent.extend({ ...page, look_further: z.boolean().optional() }),
    result: z.object({
      callers: z.array(linkSchema),
      total: z.number(),
      unchecked: z.array(uncheckedSchema).optional(),
    }),
  },
  "agent.log": {
    summary: "The Jujutsu changes made from its proposals, newest first",
    params: agent,
    result: z.object({ changes: z.array(z.object({ change_id: z.string(), description: z.string() })) }),
  },
  "agent.get_inbox": {
    summary: "Its mail, read or not, oldest first",
    params: agent,
    positional: ["agent_id"],
    result: z.object({ messages: z.array(messageSchema) }),
  },
  "agent.clear_inbox": {
    summary: "Put away an agent's mail, or with no agent all mail",
    params: agent.partial(),
    result: z.object({ cleared: z.number() }),
  },
  "agent.send": {
    summary: "Store a message. It starts no turn",
    params: agent.extend({ message: text, from: z.string().min(1).max(1000).optional() }),
    result: z.object({ message_id: z.string() }),
  },
  "agent.chat": {
    summary: "Run a turn on a message, and answer when it ends. `range` points at lines of the agent's file",
    params: agent.extend({
      message: text,
      range: z.object({ start_line: z.int().positive(), end_line: z.int().positive() }).optional(),
    }),
    positional: ["agent_id", "message"],
    result: turnResultSchema,
  },
  "agent.trigger": {
    summary: "Run a turn on its mail, and answer when it ends",
    params: agent,
    positional: ["agent_id"],
    result: turnResultSchema,
  },
  "agent.cancel": {
    summary: "Stop an agent's turns, or with no agent all turns. Their requests fail with -32800",
    params: agent.partial(),
    result: z.object({ cancelled: z.number() }),
  },
  "buffer.update": {
    summary:
      "Hold this connection's text of a file, and place its agents. `skipped` says why it has none, and `plain` that no grammar reads it",
    params: bufferSchema,
    result: z.object({
      version: z.number(),
      agents: z.array(agentSchema),
      skipped: z.string().nullable(),
      plain: z.boolean().optional(),
    }),
  },
  "buffer.close": { summary: "Forget this connection's text of a file", params: z.object({ path }), result: none },
  "buffer.changed": {
    summary: "The file was saved. Answers once its mail is stored",
    params: z.object({ path }),
    result: z.object({ agents_notified: z.number() }),
  },
  "buffer.diagnostics": {
    summary: "Replace this connection's problems of one source in a file. They show as mail that is already read",
    params: z.object({ path, source: z.string(), items: z.array(diagnosticSchema).max(1000) }),
    result: none,
  },
  "checks.run": {
    summary: "Run a trusted project's `tasks.checks`. Failures show as mail that is already read, until the next run",
    params: none,
    result: checkRunSchema,
  },
  "note.list": {
    summary: "An agent's notes, or all notes, or those whose agent is gone",
    params: agent.partial().extend({ orphaned: z.boolean().default(false) }),
    result: z.object({
      notes: z.array(noteSchema),
      /** The ids of those that are on no code. */
      unplaced: z.array(z.string()).optional(),
      /** Why files under `.remora/notes/` were not read, each in a sentence. */
      skipped: z.array(z.string()).optional(),
    }),
  },
  "note.add": {
    summary: "Write a note, which is private unless `shared`",
    params: agent.extend({ text, author: z.string().min(1).max(200).default("user"), shared: z.boolean().optional() }),
    result: writtenNote,
  },
  "note.share": {
    summary: "Make a note shared, or private again. It gets a new id",
    params: note.extend({ shared: z.boolean().default(true) }),
    result: writtenNote,
  },
  "note.confirm": { summary: "Say that a note is true of its code as that is now", params: note, result: noteSchema },
  "note.edit": {
    summary: "Change a note's text, which also confirms it. With `old_text`, only if it still has that text",
    params: noteAsSeen.extend({ text }),
    result: noteSchema,
  },
  "note.attach": { summary: "Move a note to another agent", params: note.extend(agent.shape), result: noteSchema },
  "note.delete": {
    summary: "Delete a note. With `old_text`, only if it still has that text",
    params: noteAsSeen,
    result: none,
  },
  "feedback.hear": {
    summary: "Take one event of a terminal agent's session, and say what that agent should be told",
    params: feedbackEventSchema,
    result: feedbackSchema,
  },
  "ripple.plan": {
    summary:
      "The agents that changes have broken, with tests last: those to one agent (or file, or class), or any. " +
      "With `proposal_id`, those that its edits break. `unchecked` says what could not be judged. " +
      "`mechanical` counts the fixes that need no model, and `turns` the callers that are left. " +
      "With `count_fixes: false` it only lists, and each caller counts as a turn. " +
      "With `look_further`, `unchecked` also has the unindexed files that mention what has changed since HEAD",
    params: rippleScope.extend({ count_fixes: z.boolean().default(true), look_further: z.boolean().optional() }),
    result: z.object({
      callers: z.array(
        z.object({
          agent: agentSchema,
          line: z.number(),
          column: z.number().optional(),
          summary: z.string(),
          certain: z.boolean().optional(),
        }),
      ),
      turns: z.number(),
      mechanical: z.number().optional(),
      unchecked: z.array(uncheckedSchema).optional(),
    }),
  },
  "ripple.run": {
    summary:
      "Mend those agents, and give one proposal. Each turn hears `message` as the reason for the change. " +
      "With `proposal_id` the fixes join that proposal, which is taken back first if it was accepted",
    params: rippleScope.extend({ message: text.optional() }),
    result: turnResultSchema,
  },
  "proposal.list": {
    summary: "Pending proposals, or all, newest first",
    params: z.object({ all: z.boolean().default(false) }),
    result: z.object({ proposals: z.array(proposalSchema) }),
  },
  "proposal.get": { summary: "A proposal, rebased for review", params: proposal, result: proposalDetailSchema },
  "proposal.accept": {
    summary:
      "Apply a proposal, once. A conflict fails with the code `conflict`, unless `markers` asks for both sides. " +
      "With `unseen`, one that needs review fails with the code `needs_review`",
    params: proposal.extend({ markers: z.boolean().default(false), unseen: z.boolean().default(false) }),
    result: appliedSchema,
  },
  "proposal.reject": {
    summary: "Drop a proposal. Its agents remember the reason",
    params: proposal.extend({ reason: z.string().max(MAX_MESSAGE_LENGTH).optional() }),
    result: proposalSchema,
  },
  "proposal.undo": {
    summary: "Take back an accepted proposal as a whole, by default the last one",
    params: proposal.partial(),
    result: appliedSchema,
  },
  ...reviewMethods,
  ...chatMethods,
} as const satisfies MethodTable;
export type HostMethods = typeof hostMethods;
