import * as z from "zod";
import { feedbackConfigSchema } from "./feedback.ts";
import { modelConfigSchema } from "./model.ts";
import { statusConfigSchema } from "./status.ts";
import { tasksConfigSchema } from "./tasks.ts";

const daemonConfigSchema = z.object({
  socket: z
    .string()
    .min(1)
    .nullable()
    .default(null)
    .describe("A socket for the host to listen on, besides its private one"),
  log_level: z.enum(["debug", "info", "warn", "error"]).default("info").describe("How much the project host logs"),
  idle_seconds: z.number().positive().default(600).describe("How long a host started on demand outlives its clients"),
});

const ownLanguageSchema = z.object({
  extensions: z.array(z.string().regex(/^(\*?\.)?[^./]+$/, "expected an extension such as ex")).min(1),
  grammar: z.string().min(1).describe("A tree-sitter grammar's .wasm file"),
  query: z.string().min(1).describe("A file with its tags query"),
});

const swarmConfigSchema = z.object({
  workspace_path: z
    .string()
    .min(1)
    .nullable()
    .default(null)
    .describe("Where indexes, chats and notes are stored; else `$XDG_DATA_HOME/remora/swarm`"),
  auto_reconcile: z.boolean().default(true).describe("At start, catch up with changes made while the host was down"),
  check_after_accept: z.boolean().default(false).describe("Run `tasks.checks` once an accepted edit is saved"),
  languages: z
    .record(z.string(), ownLanguageSchema)
    .default({})
    .describe("More languages to outline, by name. Only the user's own file may set this"),
  poll: z.boolean().default(false).describe("Run agents with unread mail in the background"),
  poll_turns_per_hour: z.int().positive().default(20).describe("The cap on those background turns"),
  parallel_turns: z.int().positive().default(4).describe("How many turns run at once"),
  turn_seconds: z.number().positive().default(300).describe("How long one turn may take"),
  max_depth: z.int().min(0).default(3).describe("How many messages deep one request may travel"),
  max_turns: z.int().positive().default(8).describe("The most turns that one request may cause"),
  max_tokens: z.int().positive().default(200_000).describe("The most tokens that one request may use"),
});

const jujutsuConfigSchema = z.object({
  enabled: z.boolean().default(false).describe("Use Jujutsu"),
  auto_commit: z.boolean().default(false).describe("Make each accepted proposal a described change of its own"),
});

/** `remora.yaml`. Every key is optional. */
export const configSchema = z.object({
  daemon: daemonConfigSchema.prefault({}),
  model: modelConfigSchema.prefault({}),
  swarm: swarmConfigSchema.prefault({}),
  jujutsu: jujutsuConfigSchema.prefault({}),
  feedback: feedbackConfigSchema.prefault({}),
  tasks: tasksConfigSchema.prefault({}),
  status: statusConfigSchema.prefault({}),
});
export type Config = z.infer<typeof configSchema>;

/** The same as JSON Schema, for editors. It marks unknown keys, which the loader only warns of. */
export function configJsonSchema(): object {
  return z.toJSONSchema(configSchema, {
    io: "input",
    target: "draft-7",
    override: ({ jsonSchema }) => {
      if (jsonSchema.properties) jsonSchema.additionalProperties = false;
    },
  });
}
