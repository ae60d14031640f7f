export { backendKey, createBackend, describeModel } from "./backends.ts";
export { startLlamaServer } from "./llama-server.ts";
export { loadLocalModel } from "./local.ts";
