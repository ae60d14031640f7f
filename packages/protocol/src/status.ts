import { z } from "zod";

export const statusConfigSchema = z.object({
  counts: z.boolean().default(false).describe("Show how many agents are in each state"),
});
export type StatusConfig = z.infer<typeof statusConfigSchema>;
