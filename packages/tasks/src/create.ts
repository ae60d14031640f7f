import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { loadPersona, type Persona } from "@remora/claude";
import { RemoraError, tasksConfigSchema } from "@remora/protocol";
import { DEFAULT_DRIVER } from "./drivers/index.ts";
import { Git } from "./git/git.ts";
import { applySettings, checkedText, type TaskSettings } from "./settings.ts";
import type { TaskStore } from "./store/store.ts";
import type { TaskRecord } from "./task.ts";

const MAX_SLUG_LENGTH = 28;

export interface NewTask extends TaskSettings {
  description: string;
  /** A folder of the checkout to start from. */
  root: string;
  /** A branch or a commit. By default HEAD, or that of the first task in `after`. */
  base?: string;
  /** Its run is queued until these tasks are done, and starts from their work. */
  after?: string[];
  persona?: Pick<Persona, "name" | "prompt">;
  /** `claude` (the default), `codex`, `gemini`, `opencode`, or a name from the run's `config.agents`. */
  driver?: string;
  /** More for the first prompt. */
  context?: string;
  /** @internal The code agent that the task reports to. */
  agentId?: string;
  /** @internal Tasks with the same one share their discoveries. By default the repository's place. */
  repository?: string;
}

/** Makes the record and the branch. The worktree comes with the first run. */
export async function createTask(store: TaskStore, env: NodeJS.ProcessEnv, request: NewTask): Promise<TaskRecord> {
  const description = checkedText("The task", request.description);
  const root = await topOf(resolve(request.root), env);
  const git = new Git(root, env);
  const repository = request.repository ?? resolve(root, await git.run(["rev-parse", "--git-common-dir"]));
  const parents = (request.after ?? []).map((id) => store.read(store.findId(id)));
  const stranger = parents.find((parent) => parent.repository !== repository);
  if (stranger) throw new RemoraError("wrong_repository", `${stranger.id} is not a task of ${root}.`);
  const after = [...new Set(parents.map(({ id }) => id))];
  const firstParent = request.base === undefined ? parents[0] : undefined;
  const base = await git.commitOf(request.base ?? firstParent?.base_commit ?? "HEAD");
  if (!base) {
    const problem = request.base ? `"${request.base}" is no branch or commit here` : "There is no commit yet";
    throw new RemoraError("no_such_base", `${problem}, and a task must start from one.`);
  }
  const baseRef = await git.ask([
    "rev-parse",
    "--verify",
    "--symbolic-full-name",
    "--end-of-options",
    request.base ?? "HEAD",
  ]);
  const id = newId(store, description);
  const { name, prompt } = request.persona ?? loadPersona("implementer");
  const now = Date.now() / 1000;
  const task: TaskRecord = {
    format: 1,
    id,
    description,
    context: request.context ?? null,
    agent_id: request.agentId ?? null,
    persona: { name, prompt },
    driver: request.driver ?? DEFAULT_DRIVER,
    model: null,
    checks: [],
    allow: [],
    preflight: true,
    root,
    repository,
    base_commit: base,
    base_branch: firstParent ? firstParent.base_branch : (baseRef?.match(/^refs\/heads\/(.+)/)?.[1] ?? null),
    branch: `remora/${id}`,
    worktree: join(store.folder, "worktrees", basename(root), id),
    after,
    awaits: after,
    detached: false,
    catch_up: null,
    told_broken: [],
    stage: "new",
    copied: [],
    by_products: [],
    claimed: [],
    verified_tree: null,
    awaits_commit: false,
    awaits_subject: false,
    subject: null,
    max_iterations: tasksConfigSchema.parse({}).max_iterations,
    budget_usd: null,
    timeout: null,
    iterations: 0,
    cost_usd: 0,
    elapsed_seconds: 0,
    status: "interrupted",
    reason: null,
    progress: null,
    summary: "",
    verified: false,
    session_id: null,
    feedback: [],
    follow_ups: [],
    created_at: now,
    updated_at: now,
  };
  applySettings(task, request);
  await git.run(["branch", "--no-track", task.branch, base]);
  store.write(task);
  return task;
}

async function topOf(folder: string, env: NodeJS.ProcessEnv): Promise<string> {
  const git = new Git(folder, { ...env, LC_ALL: "C" });
  const { exitCode, stdout, stderr } = await git.attempt(["rev-parse", "--show-toplevel"]);
  if (exitCode === 0 && stdout) return stdout;
  if (/not a git repository \(or any|must be run in a work tree|^$/.test(stderr))
    throw new RemoraError("not_a_repository", `A task needs a git repository, and ${folder} is in none.`);
  throw new RemoraError("git_failed", `Git refuses to work in ${folder}: ${stderr}`);
}

/** The description's first words and four hex digits, such as `add-rate-limiting-3f2a`. */
function newId(store: TaskStore, description: string): string {
  const plain = description.slice(0, 200).normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = (plain.match(/[a-z0-9]+/g) ?? ["task"]).join("-");
  const slug = words.length > MAX_SLUG_LENGTH ? words.slice(0, MAX_SLUG_LENGTH + 1).replace(/-[^-]*$/, "") : words;
  const id = `${slug}-${randomBytes(2).toString("hex")}`;
  return existsSync(store.path(id)) ? newId(store, description) : id;
}
