import * as z from "zod";
import { A_DURATION, DURATION_PATTERN, millisecondsIn } from "./duration.ts";

const line = z.string().regex(/\S/, "must not be empty");
/** A list, or one item by itself. */
const list = z.union([z.array(line), line.transform((item) => [item])], "expected text or a list of text").default([]);
const duration = z
  .string(`expected ${A_DURATION}`)
  .regex(DURATION_PATTERN, { error: `expected ${A_DURATION}`, abort: true })
  .refine((text) => millisecondsIn(text) !== undefined, `expected ${A_DURATION}`);

/** A shell command, or a program and its arguments. */
const command = z.union([line, z.array(line).min(1)]);
const acpAgent = z.union([command, z.strictObject({ command, settings: z.array(line).default([]) })]);

export const tasksConfigSchema = z.object({
  copy: list.describe("Files, folders or globs that git lacks, such as `.env`, to copy into a new worktree"),
  setup: list.describe("Commands that make a new worktree usable, such as `npm ci`"),
  checks: list.describe("Commands that must pass before a task is done"),
  allow: list.describe("Claude Code permission rules for what a task may do unasked, such as `Bash(npm run *)`"),
  max_iterations: z.int().positive().default(10).describe("The most iterations of a task"),
  max_idle_iterations: z.int().positive().default(3).describe("Stop after this many in a row that change no file"),
  max_running: z.int().positive().nullable().default(null).describe("The most tasks that run at once in a repository"),
  budget_usd: z.number().positive().nullable().default(null).describe("The most that a task may cost"),
  timeout: duration.nullable().default(null).describe("The longest that a task may run, such as `30m`"),
  command_timeout: duration.default("15m").describe("The longest that one check or setup command may run"),
  model: line.nullable().default(null).describe("The model of Claude's tasks; else Claude Code's own choice"),
  executable: line.nullable().default(null).describe("A Claude Code to run instead of the one that the SDK brings"),
  agents: z
    .record(z.string(), acpAgent)
    .refine((agents) => !("claude" in agents), "claude does not run over ACP, so give this agent another name")
    .default({})
    .describe("The commands of more ACP agents, by the name that `remora run --with` takes"),
});
export type TasksConfig = z.infer<typeof tasksConfigSchema>;
