import { z } from "zod";

export const modelConfigSchema = z.object({
  backend: z.enum(["openai", "claude", "local"]).default("openai").describe("What runs code agents' turns"),
  base_url: z
    .url({ protocol: /^https?$/ })
    .default("http://localhost:8000/v1")
    .describe("The address of an OpenAI-compatible server"),
  api_key: z.string().default("EMPTY").describe("That server's key"),
  default_model: z.string().min(1).default("Qwen/Qwen3-4B").describe("The model's name on that server"),
  claude_model: z.string().min(1).nullable().default(null).describe("The `claude` backend's model; else its default"),
  prompt_tokens: z.int().min(500).default(6000).describe("The budget of a turn's prompt"),
});
export type ModelConfig = z.infer<typeof modelConfigSchema>;
