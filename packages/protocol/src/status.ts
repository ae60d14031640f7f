import * as z from "zod";
import type { MethodTable } from "./methods.ts";

/** In the order in which the bar shows them. */
export const liveStateSchema = z.enum(["waiting", "working", "idle"]);
export type LiveState = z.infer<typeof liveStateSchema>;

/** Why it is the user's turn, the most urgent first. */
export const waitReasonSchema = z.enum(["permission", "question", "error", "done"]);
export type WaitReason = z.infer<typeof waitReasonSchema>;

export const liveAgentSchema = z.object({
  agent_id: z.string(),
  session: z.string(),
  pane: z.string().nullable(),
  agent: z.string(),
  state: liveStateSchema,
  reason: waitReasonSchema.nullable(),
  since: z.number(),
  /** Rises with each change of state, so it orders agents whose `since` is the same second. */
  sequence: z.number(),
  /** The socket of its tmux server. */
  server: z.string().nullable(),
  cwd: z.string().nullable(),
  /** How many places its session had certainly broken when it last stopped. Absent if it never broke any. */
  breaks: z.number().optional(),
  /** Whether feedback ran out of time or failed at its last stop, so that `breaks` says nothing. */
  unchecked: z.boolean().optional(),
});
export type LiveAgent = z.infer<typeof liveAgentSchema>;

export const liveStatusSchema = z.object({
  sessions: z.array(z.object({ name: z.string(), agents: z.array(liveAgentSchema) })),
});
export type LiveStatus = z.infer<typeof liveStatusSchema>;

/** What an agent asks now. `request_id` changes whenever that does. `text` is empty if the agent did not say. */
const openRequestSchema = z.object({ agent_id: z.string(), request_id: z.string(), text: z.string() });
export type OpenRequest = z.infer<typeof openRequestSchema>;

/** The keys that can be passed to an agent besides characters, by tmux's names. None of them ends or suspends it. */
const answerKeySchema = z.enum(["Enter", "Tab", "BTab", "BSpace", "DC", "Up", "Down", "Left", "Right", "Home", "End"]);

const none = z.object({});
const name = z.string().min(1).max(256);
const path = z.string().max(4096).nullish();
const pid = z.int().positive().nullish();
const identified = z.object({ agent_id: z.string() });
const place = { pane: z.string().max(256).nullish(), tmux: path };
/** `id` tells apart two requests with the same text. */
const request = z.object({ id: name.optional(), text: z.string() }).nullish();
const registration = z.object({
  session: name,
  agent: name,
  state: liveStateSchema.default("idle"),
  reason: waitReasonSchema.nullish(),
  cwd: path,
  ...place,
});

/** What the status daemon answers. */
export const statusMethods = {
  register: {
    summary:
      "Show an agent for as long as this connection lives. `tmux` is the value of `$TMUX`; " +
      "with that and `pane`, the pane's real session replaces `session`. " +
      "With `pid`, the picker can answer its `request`",
    params: registration.extend({ pid, request }),
    result: identified,
  },
  update: {
    summary: "Change the state of this connection's agent, or of `agent_id`",
    params: identified.partial().extend({ state: liveStateSchema, reason: waitReasonSchema.nullish(), request }),
    result: none,
  },
  unregister: { summary: "Remove this connection's agent, or `agent_id`", params: identified.partial(), result: none },
  upsert: {
    summary:
      "Make or change a lease, found by agent and `key`, else by agent, server and pane. " +
      "It ends with its pane or its process, unless it is `pinned`",
    params: registration.extend({
      state: liveStateSchema.optional(),
      key: name.nullish(),
      pid,
      pinned: z.boolean().default(false),
    }),
    result: identified,
  },
  hook: {
    summary: "Take one event of a terminal agent, as `agent-status-hook` would spool it. `pid` is the hook's parent",
    params: z.object({ bridge: name, payload: z.unknown(), pid, ...place }),
    result: none,
  },
  feedback: {
    summary:
      "What the feedback hook knows of the agent with that session `key` or that `pid`, and in return its place. " +
      "After `in_doubt`, its stop shows only once it is `let_go`",
    params: z.object({
      agent: name,
      key: name,
      pid,
      stop: z.enum(["in_doubt", "held", "let_go"]).optional(),
      breaks: z.int().min(0).optional(),
      unchecked: z.boolean().optional(),
    }),
    result: z.object({ pane: z.string().optional(), server: z.string().optional() }),
  },
  status: { summary: "Every agent, by session", params: none, result: liveStatusSchema },
  subscribe: {
    summary: "As `status`, and then `status.changed` notifications",
    params: none,
    result: liveStatusSchema,
  },
  requests: {
    summary: "What these agents ask, for those that have a dialog open. At most 100 at a time",
    params: z.object({ agent_ids: z.array(z.string()).max(100) }),
    result: z.object({ requests: z.array(openRequestSchema) }),
  },
  answer: {
    summary:
      "Pass one key to an agent's pane: a character, or one of " +
      `${answerKeySchema.options.join(", ")}. ` +
      "Fails with `moved_on` if that request has closed, and `pane_unavailable` if the key would not reach the agent alone",
    params: identified.extend({
      request_id: z.string(),
      key: z.union([answerKeySchema, z.string().regex(/^[^\p{Cc}\p{Cs}]$/u)]),
    }),
    result: none,
  },
  check_paste: {
    summary:
      "Fails as `answer` does if a paste into an agent's pane would reach a dialog or another program, and not its prompt",
    params: identified,
    result: none,
  },
  bar: {
    summary: "The bar, escaped for `#(agent-status)`. With `tmux`, without the agents of other servers",
    params: z.object({ tmux: path, plain: z.boolean().default(false) }),
    result: z.object({ text: z.string() }),
  },
  ping: { summary: "Check that the daemon answers", params: none, result: z.object({ pong: z.literal("ok") }) },
  "daemon.info": {
    summary: "Which daemon this is, and what is wrong with its settings",
    params: none,
    result: z.object({ version: z.string(), pid: z.number(), agents: z.number(), notices: z.array(z.string()) }),
  },
  "daemon.stop": {
    summary: "End the daemon. With `if_idle`, only when it holds no lease; connected agents register again",
    params: z.object({ if_idle: z.boolean().default(false) }),
    result: z.object({ stopping: z.boolean(), pid: z.number() }),
  },
} as const satisfies MethodTable;
export type StatusMethods = typeof statusMethods;

/** What the status daemon sends to a subscriber. */
export const statusNotifications = {
  "status.changed": { summary: "The whole status. A slow reader gets only the latest", params: liveStatusSchema },
} as const satisfies MethodTable;
export type StatusNotifications = typeof statusNotifications;

const glyph = z.string().max(16);
const colour = z.preprocess(
  (value) => (typeof value === "number" ? `colour${value}` : value),
  z.string().regex(/^(#[0-9a-f]{6}|[a-z]+\d{0,3})$/i, 'expected a colour such as red, 244 or "#ff8800"'),
);

export const statusConfigSchema = z.object({
  glyphs: z
    .strictObject({
      waiting: glyph.default("◉"),
      working: glyph.default("●"),
      idle: glyph.default("○"),
    })
    .prefault({})
    .describe("The bar's sign for `waiting`, `working` and `idle`; an empty one hides that state"),
  colours: z
    .strictObject({
      waiting: colour.default("yellow"),
      working: colour.default("green"),
      idle: colour.default("colour244"),
      text: colour.default("default"),
    })
    .prefault({})
    .describe("The tmux colour of `waiting`, `working` and `idle`, and of the `text` after them"),
  counts: z.boolean().default(false).describe("Show how many agents are in each state"),
  bell: z.boolean().default(false).describe("Ring the terminal's bell when an agent out of sight starts to wait"),
  message: z.boolean().default(false).describe("Show a tmux message when an agent out of sight starts to wait"),
  command: z
    .string()
    .min(1)
    .nullable()
    .default(null)
    .describe("A shell command to run then. It gets `AGENT_STATUS_AGENT`, `_SESSION`, `_PANE`, `_REASON` and `_CWD`"),
  alert_on: z
    .array(waitReasonSchema)
    .default(["permission", "question", "error", "done"])
    .describe("The reasons that set off the bell, the message and the command"),
});
export type StatusConfig = z.infer<typeof statusConfigSchema>;
