export { type HookBridge, type Payload, payloadSchema } from "./bridge.ts";
export { HintWatch } from "./hint-watch.ts";
export { hookBridge } from "./hook-bridges.ts";
export { bridgeOpenCode } from "./opencode.ts";
export { bridgePi, type PiApi } from "./pi.ts";
export { agentCandidates, ancestry, foregroundOf } from "./process.ts";
export { Reaper } from "./reaper.ts";
export { type HookEvent, Spool } from "./spool.ts";
export { advance, type Hint, type Signal, statusOf, type Turn } from "./turn.ts";
