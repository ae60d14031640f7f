// Runs Claude Code in a worktree until a check passes. Usage: run-task PROJECT DATA_FOLDER TASK CHECK
import { Tasks } from "@remora/tasks";

const [root = ".", data = "remora-data", description = "", check = "true"] = process.argv.slice(2);
const tasks = new Tasks(data);
const { id } = await tasks.create({ root, description, checks: [check], budgetUsd: 1 });
const { status, branch } = await tasks.run(id);
console.log(`${status} on ${branch}`);
