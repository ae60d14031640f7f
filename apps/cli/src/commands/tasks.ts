import type { Command } from "commander";

export function addTaskCommands(_program: Command): void {}
