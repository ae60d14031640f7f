import { type Command, InvalidArgumentError, Option } from "commander";

const ROOT = ["--root <dir>", "a folder of the project (default: the current one)"] as const;
const JSON_FLAG = ["--json", "print JSON"] as const;
const ID = ["<id>", "a task's id, or a unique start or end of it"] as const;

const RUN_EXAMPLES = `
Examples:
  remora run "Add rate limiting to the API" --check "npm test"
  remora run "Port utils to TypeScript" --check "npx tsc" --budget-usd 5 --timeout 30m --detach
  remora run "Review the last commit" --persona reviewer
  remora run "Fix the flaky test" --with codex --check "npm test"
  remora run "Handle time zones" --agent src/dates.py::format_date
  remora run "Document the limits" --after 3f2a --detach
  remora run - --check "make test" < plan.md

The task gets its own worktree and branch, and your checkout stays as it is. It is done when the
agent says so and every check passes. Defaults come from "tasks:" in remora.yaml.`;

const TASKS_EXAMPLES = `
Examples:
  remora tasks
  remora tasks log 3f2a --follow
  remora tasks answer 3f2a "Use Postgres"
  remora tasks resume 3f2a --max-iterations 20
  remora tasks diff 3f2a && remora tasks merge 3f2a
  remora tasks merge --fix 3f2a 91bc`;

export function addTaskCommands(program: Command): void {
  const start = (): Promise<typeof import("./tasks/start.ts")> => import("./tasks/start.ts");
  const manage = (): Promise<typeof import("./tasks/manage.ts")> => import("./tasks/manage.ts");

  withRunOptions(program.command("run"), "a command that must pass, beside tasks.checks")
    .description("Have a coding agent work on a task in its own worktree, until the checks pass")
    .argument("<task>", "what to do, or - to read it from standard input")
    .option("--persona <name>", "implementer, tester, reviewer or one of your own", "implementer")
    .option("--with <name>", "claude, codex, gemini, opencode or an agent from tasks.agents", "claude")
    .option("--no-budget", "lift tasks.budget_usd, which only claude can keep")
    .option("--base <ref>", "the branch or commit to start from (default: HEAD)")
    .option("--after <id>", "wait until this task is done, and start from its work (repeatable)", collect)
    .option("--agent <selector>", "start from this code agent's notes and mail, and report to its inbox")
    .addHelpText("after", RUN_EXAMPLES)
    .action(async (task, options) => (await start()).run(task, options));

  const tasks = program.command("tasks").description("List, inspect, resume, merge and clean up tasks");
  tasks.addHelpText("after", TASKS_EXAMPLES);
  const command = (name: string, description: string): Command =>
    tasks
      .command(name)
      .description(description)
      .option(...ROOT);

  tasks
    .command("list", { isDefault: true })
    .description("List this project's tasks (the default)")
    .option("-a, --all", "those of every project")
    .option("--no-clashes", "do not compare their worktrees")
    .option(...ROOT)
    .option(...JSON_FLAG)
    .allowExcessArguments()
    .action(async (options, { args: [word] }: Command) => {
      if (tasks.commands.some((known) => known.name() === word)) tasks.error(`error: options go after '${word}'`);
      if (word !== undefined) tasks.error(`error: unknown command '${word}'`);
      await (await import("./tasks/list.ts")).list(options);
    });
  tasks
    .command("watch", { hidden: true })
    .option(...ROOT)
    .action(async (options) => (await import("./tasks/list.ts")).watch(options));
  command("show", "Show how a task stands")
    .argument(...ID)
    .option(...JSON_FLAG)
    .action(async (id, options) => (await manage()).show(id, options));
  command("log", "Show what a task has done")
    .argument(...ID)
    .option("-f, --follow", "go on for as long as it runs")
    .option(...JSON_FLAG)
    .action(async (id, options) => (await manage()).log(id, options));
  command("diff", "Show a task's changes, committed or not")
    .argument(...ID)
    .option("--stat", "only which files changed")
    .option(...JSON_FLAG)
    .action(async (id, options) => (await manage()).diff(id, options));
  withRunOptions(tasks.command("answer"), "replace the task's checks")
    .description("Answer a pending task's question, and resume it")
    .argument(...ID)
    .argument("<answer>", "the answer, or - to read it from standard input")
    .action(async (id, answer, options) => (await start()).answer(id, answer, options));
  withRunOptions(tasks.command("resume"), "replace the task's checks")
    .description("Go on with a stopped task. Each cap is on the whole task")
    .argument(...ID)
    .argument("[message]", "a further instruction, or - to read it from standard input")
    .action(async (id, message, options) => (await start()).resume(id, message, options));
  command("cancel", "Stop a task, and keep its work")
    .argument(...ID)
    .option(...JSON_FLAG)
    .action(async (id, options) => (await manage()).cancel(id, options));
  withLimits(command("merge", "Merge done tasks in turn, each only if the checks pass on the result, and remove them"))
    .argument("<id...>", ID[1])
    .addOption(new Option("--fix", "hand a conflict or a failure back to the task's agent").conflicts("verify"))
    .option("--no-verify", "run no checks: merge if git finds no conflict")
    .option("--into <branch>", "a branch that is checked out (default: the one it started from)")
    .option("--keep", "keep the task, its worktree and its branch")
    .option(...JSON_FLAG)
    .action(async (ids, options) => (await import("./tasks/merge.ts")).merge(ids, options));
  command("clean", "Remove tasks whose removal loses no work")
    .argument("[id...]", "by default, each of this project's tasks that has ended")
    .option("--force", "throw away the work of the tasks named")
    .option(...JSON_FLAG)
    .action(async (ids, options) => (await manage()).clean(ids, options));
  command("discoveries", "List what tasks have found out, which later tasks are told")
    .option("--forget <id>", "remove one")
    .option(...JSON_FLAG)
    .action(async (options) => (await manage()).discoveries(options));
  command("personas", "List the personas")
    .option(...JSON_FLAG)
    .action(async (options) => (await manage()).personas(options));
  tasks
    .command("detached", { hidden: true })
    .argument("<id>")
    .option("--dangerously-skip-permissions")
    .action(async (id, options) => (await start()).detached(id, options));
}

function withRunOptions(command: Command, check: string): Command {
  return withLimits(command.option("--check <command>", `${check} (repeatable)`, collect))
    .option("--model <model>", "Claude's model, such as sonnet")
    .option("--dangerously-skip-permissions", "let it do anything, anywhere on this machine")
    .option("--no-preflight", "do not try the checks before the first iteration")
    .option("-d, --detach", "run in the background, also when it is resumed")
    .option("--no-detach", "run in this terminal")
    .option(...ROOT)
    .option("--json", "end with one line of JSON, and show progress on standard error");
}

function withLimits(command: Command): Command {
  return command
    .option("--max-iterations <n>", "stop after this many iterations", positiveNumber)
    .option("--budget-usd <dollars>", "stop once it has cost this much", positiveNumber)
    .option("--timeout <duration>", "stop once it has run this long, such as 30m")
    .option("--allow <rule>", 'let it do this unasked, such as "Bash(npm install *)" (repeatable)', collect);
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function positiveNumber(value: string): number {
  if (Number(value) > 0 && Number.isFinite(Number(value))) return Number(value);
  throw new InvalidArgumentError("Expected a number above 0.");
}
