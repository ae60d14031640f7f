// Runs small editing tasks against the configured model, through Remora and with the whole file as the prompt.
import { appendFileSync, cpSync, existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { parseArgs } from "node:util";
import { loadConfig } from "@remora/config";
import { dataHome } from "@remora/config/internal";
import { createBackend, startLlamaServer } from "@remora/models";
import { Sandbox, type TestProject } from "@remora/test-kit/sandbox";
import { openParser } from "../../packages/swarm/src/files/open-parser.ts";
import { runBaseline } from "./baseline.ts";
import { applyTo, isDamaged, locate, passes } from "./judge.ts";
import { type Result, summarize } from "./report.ts";
import type { Suite, Task } from "./task.ts";
import { fresh } from "./tasks/fresh.ts";
import { go } from "./tasks/go.ts";
import { python } from "./tasks/python.ts";
import { rust } from "./tasks/rust.ts";
import { typescript } from "./tasks/typescript.ts";
import { runRemora } from "./through-remora.ts";

const USAGE = `pnpm eval [--only PATTERN] [--results FILE] [--check-tasks]

  --only PATTERN   only runs whose name, such as "remora held-out go edit IsFailure", matches
  --results FILE   append each result there as it comes, and skip the runs that it holds
  --check-tasks    ask no model: check that each test fails at first and passes with the task's own solution

The tests run code that the model wrote, with your rights.`;

const { values } = parseArgs({
  options: {
    only: { type: "string", default: "" },
    results: { type: "string" },
    "check-tasks": { type: "boolean" },
    help: { type: "boolean" },
  },
});
const runs = (["remora", "baseline"] as const)
  .flatMap((way) =>
    [python, typescript, go, rust, ...fresh].flatMap((suite) =>
      suite.tasks.map((task) => ({
        way,
        suite,
        task,
        name: `${way} ${task.half} ${suite.language} ${task.kind} ${task.agent}`,
      })),
    ),
  )
  .filter(({ name }) => new RegExp(values.only).test(name));

if (values.help) console.log(USAGE);
else await (values["check-tasks"] ? checkTasks() : evaluate());

async function evaluate(): Promise<void> {
  const { env } = process;
  const { config, errors } = loadConfig(env);
  if (errors.length > 0) throw new Error(errors.join("\n"));
  const saved = values.results && existsSync(values.results) ? readFileSync(values.results, "utf8") : "";
  const results: Result[] = saved.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  const left = runs.filter(({ name }) => !results.some((result) => result.name === name));
  // One server for all tasks, so that the model loads once.
  const server =
    config.model.backend === "local" && left.length > 0
      ? await startLlamaServer({ config: config.model, env, dataFolder: dataHome(env) }, { mayDownload: false })
      : undefined;
  const model = server ? { ...server.config, backend: "openai" as const } : config.model;
  const backend = await createBackend(model, { cwd: tmpdir(), env });
  const parser = await openParser();
  try {
    for (const { way, suite, task, name } of left) {
      const result = await inProject(suite, async (box, project): Promise<Result> => {
        const before = project.read(suite.file);
        const { construct } = await locate(parser, suite.file, before, task);
        const attempt = await (way === "remora"
          ? runRemora(box, model, project, suite, task)
          : runBaseline({ backend, parser }, project, suite, task));
        project.git("add", "--intent-to-add", ".");
        const diff = project.git("diff", "-U0", "--", ".", `:!${suite.library}`);
        const damaged = await isDamaged(project, suite, before, construct);
        return {
          name,
          way,
          half: task.half,
          kind: task.kind,
          passed: await passes(project, suite, task),
          damaged,
          ...attempt,
          diff,
        };
      });
      results.push(result);
      if (values.results) appendFileSync(values.results, `${JSON.stringify(result)}\n`);
      console.error(
        `${result.passed ? "pass" : "FAIL"}${result.damaged ? " DAMAGED" : ""}  ${name}  ${result.problem ?? ""}`,
      );
    }
  } finally {
    await server?.stop();
  }
  console.log(summarize(results.filter((result) => runs.some(({ name }) => name === result.name))));
}

async function checkTasks(): Promise<void> {
  for (const { suite, task, name } of runs.filter(({ way }) => way === "remora")) {
    const isSound = await inProject(suite, (_, project) => failsUntilSolved(project, suite, task));
    console.log(`${isSound ? "sound" : "UNSOUND"}  ${name}`);
    if (!isSound) process.exitCode = 1;
  }
}

async function failsUntilSolved(project: TestProject, suite: Suite, task: Task): Promise<boolean> {
  if (task.kind === "signature") applyTo(project, suite.library, task.change);
  if (await passes(project, suite, task)) return false;
  if (task.kind === "new-file") project.write({ [task.path]: task.solution });
  else applyTo(project, suite.file, task.solution);
  return passes(project, suite, task);
}

async function inProject<T>(suite: Suite, work: (box: Sandbox, project: TestProject) => Promise<T>): Promise<T> {
  const box = new Sandbox();
  try {
    const project = box.project({});
    cpSync(new URL(`fixtures/${suite.fixture}`, import.meta.url), project.root, { recursive: true });
    project.commit("Add the project");
    return await work(box, project);
  } finally {
    await box.dispose();
  }
}
