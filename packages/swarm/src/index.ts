export { createOpenAiBackend } from "./backends/openai.ts";
export type { Client } from "./buffers/session.ts";
export { openSwarm, type Swarm, type SwarmOptions, type SwarmSession } from "./swarm.ts";
