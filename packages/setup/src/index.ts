export { applyChange, type Change, describeChange } from "./change.ts";
export { diagnose } from "./doctor.ts";
export { chooseTargets, type Plan, planSetup } from "./plan.ts";
export type { Finding, Installation, Machine, Target } from "./target.ts";
export { TARGETS } from "./targets/index.ts";
