export { type AgentChange, type NewAgent, Registry } from "./registry.ts";
export { byUrgency, groupBySession } from "./views.ts";
