import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { RemoraError } from "@remora/protocol";
import { bash } from "@remora/test-kit/anthropic";
import { Sandbox } from "@remora/test-kit/sandbox";
import fc from "fast-check";
import { expect, it } from "vitest";
import { DONE, repositoryWithTasks } from "./fixtures/repository.ts";

// For a longer hunt: TASK_SEED=7 TASK_RUNS=100 npm test -- no-work-lost
const SEED = Number(process.env.TASK_SEED ?? 1);
const RUNS = Number(process.env.TASK_RUNS ?? 4);

/** Each writes the word in $W somewhere in a worktree. */
const SAVE = "git add $W && git commit -qm Mine";
const WRITES = {
  file: "echo $W > $W",
  commit: `echo $W > $W; ${SAVE}`,
  ignored: "echo $W > $W.gen",
  checksLock: "echo $W >> lock",
  checksFolder: "mkdir -p ignored; echo $W > ignored/$W",
  stash: "echo $W > $W; git add $W; git stash",
  hidden: "git update-index --skip-worktree a.txt; echo $W >> a.txt",
  detached: `git switch --detach; echo $W > $W; ${SAVE}`,
  detachedAndBack: `git switch --detach; echo $W > $W; ${SAVE}; git switch -`,
  otherBranch: `git switch -c $W; echo $W > $W; ${SAVE}`,
  nestedRepository: `git init -q $W; cd $W; echo $W > $W; ${SAVE}; rm $W`,
  submoduleFile: "echo $W > lib/$W",
  submoduleCommit: `cd lib; echo $W > $W; ${SAVE}`,
  deepCommit: `cd lib/deep; echo $W > $W; ${SAVE}`,
};
const CHECK = "test -f lock || echo made > lock; mkdir -p ignored; echo $$ > ignored/log";

// One awkward write keeps a task for good, so half are ordinary ones, which let it go.
const write = fc.oneof(
  fc.constantFrom("file", "commit", "checksLock", "submoduleCommit"),
  fc.constantFrom(...Object.keys(WRITES)),
);
const act = fc.constantFrom("merge", "clean", "cleanAll", "squash", "deleteFolder", "takeOver", "deleteBranches");
const round = fc.record({
  start: fc.constantFrom("new", "stacked", "resume"),
  writes: fc.array(write, { maxLength: 2 }),
  completes: fc.constantFrom(true, true, true, false),
  after: fc.array(fc.record({ act, task: fc.nat(3), write }), { minLength: 1, maxLength: 3 }),
});

const ORDINARY = [{ start: "new", writes: ["file"], completes: true, after: [] }];

/** Every word in a file under `folder`, or in a commit that a ref or a HEAD of a repository there reaches. */
function reachableWords(box: Sandbox, ...folders: string[]): Set<string> {
  const script = `
    grep -rhoI --exclude-dir=.git --exclude-dir=tasks 'word[0-9]*x' "$@"
    find "$@" -name HEAD -not -path '*/logs/*' -not -path '*/refs/*' | while read -r head; do
      export GIT_DIR="\${head%/HEAD}" GIT_WORK_TREE=/
      left=$(git log -g --format=%gs HEAD | sed -n 's/^checkout: moving from \\([0-9a-f]\\{40\\}\\) .*/\\1/p')
      git log -p -m --format= --single-worktree --all $left $(git log -g --format=%H refs/stash --) --
    done`;
  const { stdout } = spawnSync("sh", ["-c", script, "sh", ...folders], { env: box.env, encoding: "utf8" });
  return new Set(stdout.match(/(?<=^\+?)word\d+x$/gm));
}

async function play(box: Sandbox, rounds, counts): Promise<void> {
  const { project, server, folder, tasks, start, resume, addSubmodules } = await repositoryWithTasks(box);
  // Submodules make every step several times slower.
  const usesSubmodules = rounds
    .flatMap(({ writes, after }) => [
      ...writes,
      ...after.flatMap((step) => (step.act === "takeOver" ? step.write : [])),
    ])
    .some((name) => WRITES[name].includes("lib"));
  if (usesSubmodules) addSubmodules();
  let written = 0;
  const scriptOf = (name: string) => `(W=word${written++}x; ${WRITES[name]})`;
  const words = () => reachableWords(box, project.root, folder);
  /** Remora may refuse, but whatever could be reached before still can. */
  const keepsAll = async (work: () => Promise<unknown>) => {
    const before = words();
    await work().catch((error) => {
      if (!(error instanceof RemoraError)) throw error;
    });
    const after = words();
    expect([...before].filter((word) => !after.has(word))).toEqual([]);
    counts.words += before.size;
  };
  const clean = ({ id }) => keepsAll(() => tasks.clean(id).then(() => counts.removed++));
  const merge = async (task) => {
    await keepsAll(() => tasks.merge(task.id));
    await clean(task);
  };
  const shell = (script: string, cwd: string) => spawnSync("sh", ["-c", script], { cwd, env: box.env });
  const acts = {
    merge,
    clean,
    cleanAll: async () => {
      for (const task of tasks.list().tasks) await clean(task);
    },
    squash: ({ branch }) =>
      shell(`git merge --squash ${branch} && git commit -m Squash || git reset --hard`, project.root),
    deleteFolder: ({ worktree }) => rmSync(worktree, { recursive: true, force: true }),
    takeOver: ({ worktree }, name: string) => existsSync(worktree) && shell(scriptOf(name), worktree),
    deleteBranches: () => shell("git branch --list 'word*' | xargs git branch -D", project.root),
  };

  for (const { start: how, writes, completes, after } of rounds) {
    const last = tasks.list().tasks.at(-1);
    const first = written;
    const script = `${writes.map(scriptOf).join("\n")}\ntrue`;
    server.play([bash(script), completes ? DONE : { text: "<axiom>BLOCKED:no</axiom>" }]);
    let task = last;
    await keepsAll(async () => {
      if (last && how === "resume")
        task = await tasks.revise(last.id, { message: "More" }).then(({ id }) => resume(id));
      else task = await start({ checks: [CHECK], base: how === "stacked" ? last?.branch : undefined });
    });
    if (task.status === "done") {
      expect([...words()]).toEqual(expect.arrayContaining(writes.map((_, index) => `word${first + index}x`)));
    }
    for (const step of after) {
      const { tasks: all } = tasks.list();
      if (all.length > 0) await acts[step.act](all[step.task % all.length], step.write);
    }
  }
  for (const task of tasks.list().tasks.toReversed()) await merge(task);
  if (!usesSubmodules) return;
  // Whatever main points at in the submodule is in the user's own clone of it.
  const commit = project.git("rev-parse", "main:lib");
  execFileSync("git", ["cat-file", "-e", commit], { cwd: join(project.root, "lib"), env: box.env });
}

it("loses nothing that an agent wrote, in any order of tasks, git and clean-up", {
  timeout: RUNS * 120_000,
}, async () => {
  const counts = { words: 0, removed: 0 };
  const property = fc.asyncProperty(fc.array(round, { minLength: 2, maxLength: 3 }), async (rounds) => {
    const box = new Sandbox();
    await play(box, rounds, counts).finally(() => box.dispose());
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true, unbiased: true, examples: [[ORDINARY]] });
  // Neither writing nothing nor refusing everything would do.
  expect(Math.min(counts.words, counts.removed)).toBeGreaterThan(0);
});
