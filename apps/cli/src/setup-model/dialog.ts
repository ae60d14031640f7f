import * as prompts from "@clack/prompts";
import { RemoraError } from "@remora/protocol";
import { printable } from "@remora/protocol/internal";
import { warn } from "../output.ts";

const INTERRUPTED = 130;

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

/** The user's answer. Without a terminal it fails, and `instead` says which flag gives the answer. */
export async function ask<T>(instead: string, question: () => Promise<T | symbol>): Promise<T> {
  if (!hasTerminal()) throw new RemoraError("usage", `There is no terminal to ask in. ${instead}`);
  const answer = await question();
  if (typeof answer === "symbol") throw cancelled();
  return answer;
}

export function cancelled(): RemoraError {
  return new RemoraError("cancelled", "Cancelled. Nothing was changed.");
}

/** Shows `title` while `work` runs, with whatever it reports. */
export async function showWhile<T>(title: string, work: (report: (detail: string) => void) => Promise<T>): Promise<T> {
  if (!hasTerminal()) {
    warn(`${title}…`);
    return work((detail) => warn(`  ${detail}`));
  }
  const spinner = prompts.spinner({ indicator: "timer", onCancel: () => process.exit(INTERRUPTED) });
  // On Ctrl-C the spinner itself exits, and with status 0.
  const markInterrupted = (): void => {
    process.exitCode = INTERRUPTED;
  };
  process.once("exit", markInterrupted);
  spinner.start(printable(title));
  try {
    const result = await work((detail) => spinner.message(printable(`${title}: ${detail}`)));
    spinner.stop(printable(title));
    return result;
  } catch (error) {
    spinner.error(printable(title));
    throw error;
  } finally {
    process.off("exit", markInterrupted);
  }
}
