import * as z from "zod";
import { diagnosticSchema } from "./agent.ts";

/** One run of the project's `tasks.checks`. */
export const checkRunSchema = z.object({
  passed: z.boolean(),
  failed: z.array(
    z.object({
      command: z.string(),
      /** Its end, if it is long. */
      output: z.string(),
      /** The lines of the project that the output names. */
      places: z.array(diagnosticSchema.extend({ path: z.string() })),
    }),
  ),
});
export type CheckRun = z.infer<typeof checkRunSchema>;
