import { z } from "zod";

export const tasksConfigSchema = z.object({
  checks: z.array(z.string()).default([]).describe("Commands that must pass before a task is done"),
});
export type TasksConfig = z.infer<typeof tasksConfigSchema>;
