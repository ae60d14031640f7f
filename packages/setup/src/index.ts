export { applyChange, describeChange } from "./change.ts";
export { diagnose } from "./doctor.ts";
export { chooseTargets, type Plan, planSetup } from "./plan.ts";
export type { Machine, Target } from "./target.ts";
