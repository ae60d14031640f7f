export { withAgentVersions } from "./agent-versions.ts";
export { applyChange, describeChange } from "./change.ts";
export { type Check, diagnose } from "./doctor.ts";
export { chooseTargets, type Plan, planSetup } from "./plan.ts";
export type { Finding, Machine, Target } from "./target.ts";
