// Mutates real projects, and compares what `remora check` says with what their compilers say. See docs/graph.md.
import { mkdtempSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { Sandbox, type TestProject } from "@remora/test-kit/sandbox";
import { check } from "./check.ts";
import { BREAKING, HARMLESS, type Language } from "./language.ts";
import { applyMutation, whileMutated } from "./oracle.ts";
import { replay } from "./replay.ts";
import { describeTrial, isFalseAlarm, isMiss, report, type Trial } from "./report.ts";
import { confirmed, openSubject, type Subject } from "./subject.ts";

const USAGE = `Usage: pnpm bench breaks [OPTIONS]
  --tuning         the projects to tune on, and not the held-out ones
  --language NAME  only this language; --project NAME and --kind NAME likewise. Each may be repeated
  --seed TEXT      another draw of mutations
  --harmless N     how many harmless changes of each kind a project gives (3)
  --misses         list the breaks that were not caught
  --false-alarms   list the harmless changes that were reported
  --mutation ID    with --project: leave that mutation in a new repository, and print its path
  --prepare        only fill the cache ($REMORA_BREAKS_CACHE) with downloads and verdicts
  --history REPO   instead of mutating, check each of its last --commits (100) against its first parent`;

const { values: options } = parseArgs({
  args: process.argv.slice(3),
  options: {
    tuning: { type: "boolean" },
    language: { type: "string", multiple: true },
    project: { type: "string", multiple: true },
    kind: { type: "string", multiple: true },
    seed: { type: "string", default: "1" },
    harmless: { type: "string", default: "3" },
    misses: { type: "boolean" },
    "false-alarms": { type: "boolean" },
    mutation: { type: "string" },
    prepare: { type: "boolean" },
    history: { type: "string" },
    commits: { type: "string", default: "100" },
    help: { type: "boolean" },
  },
});
if (options.help) {
  console.log(USAGE);
  process.exit(0);
}
for (const name of ["commits", "harmless"] as const) {
  if (!/^[1-9]\d*$/.test(options[name])) refuse(`--${name} takes a number above 0, not "${options[name]}".`);
}
if (options.history) {
  await replay(resolve(options.history), Number(options.commits));
  process.exit(0);
}
if (options.mutation && options.project?.length !== 1) refuse("--mutation needs one --project.");

const files = readdirSync(new URL("languages", import.meta.url)).map((file) => file.replace(/\.ts$/, ""));
const projects = [];
for (const name of choose("language", files)) {
  const language: Language = (await import(`./languages/${name}.ts`)).default;
  projects.push(...language.projects.map((project) => ({ project, language, languageName: name })));
}
const kinds = choose("kind", Object.keys({ ...BREAKING, ...HARMLESS }));
const names = choose(
  "project",
  projects.map(({ project }) => project.name),
);
const use = options.tuning ? "tuning" : "held out";
const chosen = projects.filter(({ project }) => (options.project ? names.includes(project.name) : project.use === use));

const trials: Trial[] = [];
for (const { project, language, languageName } of chosen) {
  const box = new Sandbox();
  try {
    const subject = await openSubject(language, project, options.seed, box);
    if (options.mutation) {
      await reproduce(subject, options.mutation);
      continue;
    }
    const repository = subject.checkOut(join(box.dir, "checked"));
    const count = { breaks: 0, harmless: 0 };
    for (const kind of kinds) {
      for await (const { mutation, errors } of confirmed(subject, kind, Number(options.harmless))) {
        count[errors.length > 0 ? "breaks" : "harmless"]++;
        if (options.prepare) continue;
        const seen = await whileMutated(repository.root, mutation, async () => ({
          answer: await check(repository.root, box.env).catch((cause) => {
            throw new Error(`No answer for --project ${project.name} --mutation ${mutation.id}`, { cause });
          }),
          diff: diffOf(repository),
        }));
        const trial = { id: mutation.id, language: languageName, project: project.name, kind, errors, ...seen };
        trials.push(trial);
        if ((options.misses && isMiss(trial)) || (options["false-alarms"] && isFalseAlarm(trial))) {
          console.log(describeTrial(trial));
        }
      }
    }
    console.log(
      `${project.name} ${project.version} (${project.use}): ${count.breaks} breaks, ${count.harmless} harmless`,
    );
  } finally {
    await box.dispose();
  }
}
if (trials.length > 0) console.log(report(trials));

async function reproduce(subject: Subject, id: string): Promise<void> {
  const mutation = [...subject.mutations.values()].flat().find((candidate) => candidate.id === id);
  if (!mutation) throw new Error(`The project has no mutation ${id}.`);
  const repository = subject.checkOut(mkdtempSync(join(tmpdir(), "remora-break-")));
  applyMutation(repository.root, mutation);
  console.log(diffOf(repository));
  for (const { path, line, message } of await subject.oracle.newErrors(mutation)) {
    console.log(`${path}:${line}: ${message}`);
  }
  console.log(`\nnode apps/cli/bin/remora.js check --root ${repository.root}`);
}

function diffOf(repository: TestProject): string {
  return repository.git("diff", "--unified=0").split("\n").slice(3).join("\n");
}

/** The values of an option, or all of them if it was not given. */
function choose(option: "language" | "project" | "kind", all: string[]): string[] {
  const unknown = options[option]?.find((name) => !all.includes(name));
  if (unknown) refuse(`There is no ${option} "${unknown}". There are: ${all.join(", ")}.`);
  return options[option] ?? all;
}

function refuse(reason: string): never {
  console.error(reason);
  process.exit(2);
}
