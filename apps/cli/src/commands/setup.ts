import type { Command } from "commander";
import { addModelOptions } from "../setup-model/options.ts";

const EXAMPLES = `
Targets:
  tmux, claude, codex, pi, gemini, opencode, nvim   each one that is installed, if you name none
  feedback  notes and broken callers for those terminal agents; also offered if you name none
  mcp       \`remora mcp\` as a server for Claude Code and Codex; also offered if you name none
  service   a systemd user unit or a launchd agent for the status daemon

Examples:
  remora setup                   show each change, and ask
  remora setup codex --dry-run   only show what Codex needs
  remora setup --uninstall --yes`;

export function addSetupCommands(program: Command): void {
  const setup = program
    .command("setup")
    .description("Wire tmux, Neovim and your terminal agents, keeping your own settings")
    .argument("[targets...]")
    .option("-y, --yes", "make the changes without asking")
    .option("--dry-run", "show the changes and make none")
    .option("--uninstall", "take out what set-up added")
    .addHelpText("after", EXAMPLES)
    .action(async (targets, options) => (await import("./setup/run.ts")).runSetup(targets, options));
  addModelOptions(setup.command("model").description("Choose the model that code agents use, and try it")).action(
    async (_, command: Command) => {
      // Commander gives `setup` the flags that both have, wherever they stand.
      const { dryRun, uninstall, ...options } = command.optsWithGlobals();
      if (dryRun || uninstall) command.error("error: setup model takes neither --dry-run nor --uninstall");
      await (await import("../setup-model/index.ts")).setupModel(options);
    },
  );
  program
    .command("doctor")
    .description("Say what is wired, what is not, and how to mend it")
    .option("--json", "print the findings as JSON")
    .addHelpText(
      "after",
      "\nIt sends the chosen model one short request, and starts your Neovim with no screen.\nIt exits with 1 if it finds a problem.\n\nExample:\n  remora doctor",
    )
    .action(async (options) => (await import("./setup/doctor.ts")).runDoctor(options));
}
