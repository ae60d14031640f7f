import * as z from "zod";
import { chatMessageSchema } from "./turn.ts";

export const nodeTypeSchema = z.enum([
  "file",
  "class",
  "function",
  "method",
  "import",
  "interface",
  "type",
  "struct",
  "enum",
  "trait",
  "impl",
]);
export type NodeType = z.infer<typeof nodeTypeSchema>;

export const agentStatusSchema = z.enum(["DORMANT", "QUEUED", "RUNNING", "WAITING", "ORPHANED"]);
export type AgentStatus = z.infer<typeof agentStatusSchema>;

/** Lines are 1-based and inclusive. Columns count UTF-8 bytes from 0, and `end_column` is exclusive. */
export const agentSchema = z.object({
  id: z.string(),
  name: z.string(),
  qualified_name: z.string(),
  node_type: nodeTypeSchema,
  file_path: z.string(),
  start_line: z.number(),
  end_line: z.number(),
  start_column: z.number(),
  end_column: z.number(),
  /** The line that holds the name, below any decorators. */
  name_line: z.number(),
  parent_id: z.string().nullable(),
  status: agentStatusSchema,
  unread: z.number(),
});
export type Agent = z.infer<typeof agentSchema>;

export const messageSchema = z.object({
  id: z.string(),
  /** An agent's id, `user`, `system`, or the name that a sender gave. */
  from_agent: z.string(),
  /** The sender as a person would name it. */
  from_name: z.string(),
  action: z.enum(["notify", "request"]),
  content: z.object({
    type: z.enum(["message", "file_changed", "dependency_changed", "diagnostic"]),
    /** One line. */
    summary: z.string(),
    /** The whole text, where it is more than the summary. */
    message: z.string().optional(),
    path: z.string().optional(),
    old_signature: z.string().optional(),
    new_signature: z.string().nullable().optional(),
  }),
  read: z.boolean(),
  created_at: z.number(),
});
export type Message = z.infer<typeof messageSchema>;

export const noteSchema = z.object({
  id: z.string(),
  agent_id: z.string(),
  /** Where its agent is, or was last seen. */
  selector: z.string(),
  text: z.string(),
  author: z.string(),
  updated_at: z.number(),
  /** Its agent's code has changed since it was written or last edited. */
  stale: z.boolean().default(false),
  /** It is a file under `.remora/notes/`, for git to carry. */
  shared: z.boolean().default(false),
  /** A shared note's path. */
  file: z.string().optional(),
});
export type Note = z.infer<typeof noteSchema>;

/** A connection to another agent. For a caller or a test, `line` is that of the use; otherwise of the name. */
export const linkSchema = z.object({
  id: z.string(),
  name: z.string(),
  relation: z.enum(["parent", "caller", "test", "callee", "learned"]),
  certain: z.boolean(),
  file_path: z.string(),
  line: z.number(),
});
export type Link = z.infer<typeof linkSchema>;

/** A method that this one overrides or implements (`declaration`), or one that does so for it (`implementation`). */
const contractLinkSchema = linkSchema.extend({ relation: z.enum(["declaration", "implementation"]) });

export const uncheckedSchema = z.object({ path: z.string(), reason: z.string() });

export const agentDetailSchema = agentSchema.extend({
  signature: z.string(),
  last_activated: z.number().nullable(),
  inbox: z.array(messageSchema),
  connections: z.record(z.string(), z.string()),
  /** The connections in full, at most 50 of each relation. */
  links: z.array(linkSchema),
  /** At most 50 of each relation. */
  contracts: z.array(contractLinkSchema).optional(),
  /** Why `links` can hold no caller, where references are not read. */
  unchecked: z.array(uncheckedSchema).optional(),
  notes: z.array(noteSchema),
  chat_history: z.array(chatMessageSchema),
  /** What a WAITING agent asked. */
  question: z.string().nullable(),
});
export type AgentDetail = z.infer<typeof agentDetailSchema>;

export const diagnosticSchema = z.object({
  line: z.int().positive(),
  severity: z.enum(["error", "warning", "info", "hint"]).default("error"),
  message: z.string(),
});
export type Diagnostic = z.infer<typeof diagnosticSchema>;

/** Digests of what a note has been, oldest first. */
const noteVersions = z.array(z.string()).min(1);

/** One line of `state.jsonl`. */
export const agentStateSchema = z.object({
  format: z.literal(1),
  selector: z.string(),
  notes: z.array(
    noteSchema.pick({ text: true, author: true, updated_at: true }).extend({ versions: noteVersions.optional() }),
  ),
  deleted_notes: z.array(z.object({ versions: noteVersions })).optional(),
  chat_history: z.array(chatMessageSchema.extend({ created_at: z.number() })),
  inbox: z.array(messageSchema.omit({ id: true })),
  /** Selectors of the agents that it has exchanged messages with. */
  connections: z.array(z.string()),
});
export type AgentState = z.infer<typeof agentStateSchema>;
