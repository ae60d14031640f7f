import { configJsonSchema } from "@remora/protocol/internal";
import { Command } from "commander";
import { addCheckCommands } from "./commands/check.ts";
import { addMcpCommand } from "./commands/mcp.ts";
import { addSetupCommands } from "./commands/setup.ts";
import { addSwarmCommands } from "./commands/swarm.ts";
import { addTaskCommands } from "./commands/tasks.ts";
import { addCompletionCommand } from "./completion.ts";
import { print } from "./output.ts";
import { runProgram } from "./run-program.ts";

const program = new Command("remora")
  .description("A workbench for coding agents in Neovim and tmux")
  .version(REMORA_VERSION);

await runProgram(program, () => {
  addCheckCommands(program);
  addSwarmCommands(program);
  program.commandsGroup("Task agents:");
  addTaskCommands(program);
  program.commandsGroup("Set-up:");
  program.helpCommand(true);
  addMcpCommand(program);
  addSetupCommands(program);
  addCompletionCommand(program);
  program
    .command("schema")
    .description("Print the JSON Schema of remora.yaml")
    .addHelpText("after", "\nExample:\n  remora schema > ~/.config/remora/remora.schema.json")
    .action(() => print(JSON.stringify(configJsonSchema(), null, 2)));
});
