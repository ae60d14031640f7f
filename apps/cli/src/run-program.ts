import { errorCode, errorMessage, RemoraError } from "@remora/protocol";
import { printable } from "@remora/protocol/internal";
import { type Command, CommanderError } from "commander";

const WRONG_USAGE = 2;

/** Adds the commands, runs the one asked for, and turns a failure into a message and an exit status. */
export async function runProgram(program: Command, addCommands: () => void): Promise<void> {
  process.stdout.on("error", (error) => {
    if (errorCode(error) === "EPIPE") process.exit(0);
    process.stderr.write(`${program.name()}: Cannot write the output (${errorMessage(error)}).\n`);
    process.exit(1);
  });
  // Subcommands inherit these when they are added.
  program.exitOverride().showHelpAfterError("Add --help for the options and examples.");
  addCommands();
  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
      return;
    }
    const isBug = error instanceof Error && !errorCode(error);
    process.stderr.write(`${program.name()}: ${printable((isBug && error.stack) || errorMessage(error))}\n`);
    const isUsage = error instanceof RemoraError && ["usage", "invalid_params", "bad_revision"].includes(error.code);
    process.exitCode = isUsage ? WRONG_USAGE : 1;
  }
}
