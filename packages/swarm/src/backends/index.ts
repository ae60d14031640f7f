export type { LocalOptions } from "./llama-server.ts";
export { createLocalBackend, downloadLocalModel } from "./local.ts";
export { createOpenAiBackend } from "./openai.ts";
