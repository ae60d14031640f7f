import type { Command } from "commander";

const run = () => import("./check/run.ts");

/** The commands that compare two versions of the code. They need no host. */
export function addCheckCommands(program: Command): void {
  const add = (name: string, summary: string, examples: string[]): Command =>
    program
      .command(`${name} [base] [tip]`)
      .description(summary)
      .option("--staged", "compare with what is staged, not with the working tree")
      .option("--root <dir>", "any folder of the project (default: the current one)")
      .option("--json", "print JSON")
      .addHelpText(
        "after",
        "\nThe base is HEAD by default, and the tip is the working tree with its untracked files.\n" +
          `A...B starts from their merge base.\n\nExamples:\n${examples.map((each) => `  remora ${name}${each}`).join("\n")}`,
      );

  program.commandsGroup("Changes:");
  add("diff", "Show what changed, by function and class, and what that broke", [
    "",
    " main...HEAD",
    " v1.2 v1.3 --json",
  ]).action(async (base, tip, options) => (await run()).diff({ ...options, base, tip }));
  add("check", "List what a change broke, and exit with 1 if anything is certainly broken", [
    "",
    " --staged",
    " origin/main...HEAD",
  ]).action(async (base, tip, options) => (await run()).check({ ...options, base, tip }));
  program
    .command("clashes")
    .description("List what would go wrong if any two of the repository's worktrees were merged")
    .option("--root <dir>", "any folder of the project (default: the current one)")
    .option("--json", "print JSON")
    .addHelpText("after", "\nUncommitted work counts.\n\nExamples:\n  remora clashes\n  remora clashes --json")
    .action(async (options) => (await import("./check/clashes.ts")).clashes(options));
}
