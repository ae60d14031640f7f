export type { NewTask } from "./create.ts";
export type { MergeOptions } from "./merge/merge.ts";
export type { Revision } from "./revise.ts";
export type { RunOptions } from "./run/context.ts";
export type { TaskSettings } from "./settings.ts";
export type { Discovery } from "./store/discoveries.ts";
export type { LogEntry } from "./store/log.ts";
export type { Task, TaskEvent, TaskStatus } from "./task.ts";
export { Tasks } from "./tasks.ts";
