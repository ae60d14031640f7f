export type { LocalOptions } from "./llama-server.ts";
export { createLocalBackend, loadLocalModel } from "./local.ts";
export { createOpenAiBackend } from "./openai.ts";
