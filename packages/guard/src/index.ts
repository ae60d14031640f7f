export { runShell, type ShellOptions, type ShellResult } from "./shell.ts";
export { type GuardedProcess, spawnGuarded } from "./spawn.ts";
