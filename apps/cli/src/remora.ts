import { Command } from "commander";
import { addMcpCommand } from "./commands/mcp.ts";
import { addSetupCommands } from "./commands/setup.ts";
import { addSwarmCommands } from "./commands/swarm.ts";
import { addTaskCommands } from "./commands/tasks.ts";
import { runProgram } from "./run-program.ts";

const program = new Command("remora")
  .description("A workbench for coding agents in Neovim and tmux")
  .version(REMORA_VERSION);

await runProgram(program, () => {
  addSwarmCommands(program);
  program.commandsGroup("Task agents:");
  addTaskCommands(program);
  program.commandsGroup("Set-up:");
  addMcpCommand(program);
  addSetupCommands(program);
});
