import { Command } from "commander";
import { addMcpCommand } from "./commands/mcp.ts";
import { addSetupCommands } from "./commands/setup.ts";
import { addTaskCommands } from "./commands/tasks.ts";
import { runProgram } from "./run-program.ts";

const program = new Command("remora")
  .description("A workbench for coding agents in Neovim and tmux")
  .version(REMORA_VERSION);

await runProgram(program, () => {
  addTaskCommands(program);
  addMcpCommand(program);
  addSetupCommands(program);
});
