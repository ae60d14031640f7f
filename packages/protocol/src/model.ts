import * as z from "zod";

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
  tool_calls: z
    .enum(["native", "text"])
    .default("native")
    .describe("`text` describes the tools in the prompt, for a server or a model that does not take them"),
  extra_body: z
    .record(z.string(), z.unknown())
    .default({})
    .describe("More fields for each request of `openai` and `local`, such as `temperature` or `max_tokens`"),
  local_model: z
    .string()
    .min(1)
    .default("unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M")
    .describe("The `local` backend's model: a .gguf file's full path, or `owner/repository:quant` on Hugging Face"),
  local_command: z
    .union([z.string().min(1), z.array(z.string()).min(1)])
    .default("llama-server")
    .describe("llama.cpp's server, or a list of it and more arguments"),
  local_context_tokens: z.int().min(2048).default(16_384).describe("The size of that server's context"),
  local_idle_seconds: z.number().positive().default(300).describe("How long that server outlives its last turn"),
});
export type ModelConfig = z.infer<typeof modelConfigSchema>;
