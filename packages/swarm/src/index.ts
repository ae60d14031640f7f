export { createOpenAiBackend } from "./backends/openai.ts";
export type { Client } from "./buffers/client.ts";
export { openSwarm, type Swarm, type SwarmOptions, type SwarmSession } from "./swarm.ts";
