import * as z from "zod";
import { nodeTypeSchema, uncheckedSchema } from "./agent.ts";

/** The first and last line. */
const lines = z.tuple([z.number(), z.number()]);

const codeChangeSchema = z.object({
  /** Where it is now, or where it was if it was removed. */
  path: z.string(),
  /** Its qualified name. A file's is its path. */
  name: z.string(),
  node_type: nodeTypeSchema,
  change: z.enum(["added", "removed", "modified", "renamed", "moved"]),
  /** It was renamed or moved, and its code changed too. */
  edited: z.boolean().optional(),
  old_path: z.string().optional(),
  old_name: z.string().optional(),
  old_signature: z.string().optional(),
  new_signature: z.string().optional(),
  old_lines: lines.optional(),
  lines: lines.optional(),
});
export type CodeChange = z.infer<typeof codeChangeSchema>;

export const brokenUseSchema = z.object({
  path: z.string(),
  line: z.number(),
  /** Of the name, in UTF-8 bytes from 1. */
  column: z.number(),
  /** The selector of the construct at that line, and that of what it depends on. */
  agent: z.string(),
  target: z.string(),
  summary: z.string(),
  /** False for a guess, which gates nothing. */
  certain: z.boolean(),
});
export type BrokenUse = z.infer<typeof brokenUseSchema>;

/** What `remora diff` and `remora check` find. */
export const codeReportSchema = z.object({
  changes: z.array(codeChangeSchema),
  broken: z.array(brokenUseSchema),
  unchecked: z.array(uncheckedSchema),
});
export type CodeReport = z.infer<typeof codeReportSchema>;
