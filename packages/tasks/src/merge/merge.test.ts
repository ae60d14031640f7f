import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { write } from "@remora/test-kit/anthropic";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { repositoryWithTasks } from "../fixtures/repository.ts";

const RELEASED = JSON.parse(readFileSync(new URL("../fixtures/task-format-1.json", import.meta.url), "utf8"));

async function setUp(files = {}) {
  const context = await repositoryWithTasks(sandbox(), files);
  const { project, tasks, folder, at } = context;
  /** A done task with a commit for each set of files, stored as release 0.1.0 did. No agent is needed for that. */
  const done = async (commits: object[], checks: string[] = [], { isVerified = false } = {}) => {
    const made = await tasks.create({ description: "Do it", root: project.root });
    const { id, root, repository, base_commit, base_branch, branch, worktree } = made;
    project.git("worktree", "add", "-q", worktree, branch);
    for (const files of commits) {
      at(worktree).write(files);
      at(worktree).commit("feat: work");
    }
    const own = { id, root, repository, base_commit, base_branch, branch, worktree, checks };
    const proof = isVerified ? { verified_tree: project.git("rev-parse", `${branch}^{tree}`) } : {};
    const record = { ...RELEASED, ...own, ...proof, status: "done", verified: true, reason: null };
    writeFileSync(join(folder, "tasks", id, "task.json"), JSON.stringify(record));
    return made;
  };
  const commit = (files: object) => {
    project.write(files);
    project.commit("feat: meanwhile");
    return project.git("rev-parse", "HEAD");
  };
  const merge = (id: string, verify = {}) => tasks.merge(id, { verify });
  return { ...context, done, commit, merge, head: () => project.git("rev-parse", "HEAD") };
}

it("changes nothing when the checks fail on the result, which an unverified merge takes", async () => {
  const { project, tasks, done, commit, merge, head } = await setUp();
  const task = await done([{ "b.txt": "b" }], ["! test -f c.txt"], { isVerified: true });
  const before = commit({ "c.txt": "c" });
  await expect(merge(task.id)).rejects.toMatchObject({ code: "checks_failed" });
  expect([head(), project.git("status", "--porcelain"), tasks.get(task.id).status]).toEqual([before, "", "done"]);
  expect(project.git("worktree", "list").split("\n")).toHaveLength(2);
  expect(await tasks.merge(task.id)).toBe("main");
});

it("runs no check on the very tree that was verified, and does on a record that names none", async () => {
  const { project, done, merge, head } = await setUp();
  const task = await done([{ "b.txt": "b" }], ["false"], { isVerified: true });
  await merge(task.id);
  expect(head()).toBe(project.git("rev-parse", task.branch));
  await expect(merge((await done([{ "c.txt": "c" }], ["false"])).id)).rejects.toThrow("it fails `false`");
});

it("keeps a task's unchecked commits off the branch's own line, with the user's hooks and setup", async () => {
  const { project, done, merge, hook, head } = await setUp();
  const task = await done([{ "b.txt": "bad" }, { "b.txt": "good" }], ["grep good b.gen"]);
  hook(".git/hooks/commit-msg", 'test -f b.gen && head -1 "$1" | grep ^feat:');
  const before = head();
  await merge(task.id, { config: { setup: ["cp b.txt b.gen"] } });
  expect(project.git("log", "--first-parent", "--format=%s", `${before}..`)).toBe("feat: work");
  expect(project.git("rev-parse", "HEAD^")).toBe(before);
});

it("never harms uncommitted work: staged, changed, untracked or ignored", async () => {
  const { project, done, commit, merge, head, at } = await setUp({ "staged.txt": "", "edited.txt": "" });
  const task = await done([{ "a.txt": "task", "new.txt": "task", "x.gen": "task" }]);
  at(task.worktree).git("add", "--force", "x.gen");
  at(task.worktree).commit("More");
  const before = commit({ "c.txt": "c" });
  project.git("config", "merge.autoStash", "true");
  project.write({ "staged.txt": "mine", "edited.txt": "mine" });
  project.git("add", "staged.txt");
  for (const path of ["new.txt", "x.gen", "a.txt"]) {
    project.write({ [path]: "mine" });
    await expect(merge(task.id)).rejects.toThrow(path);
    expect([head(), project.read(path)]).toEqual([before, "mine"]);
    rmSync(project.path(path));
  }
  project.git("restore", "a.txt");
  const status = project.git("status", "--porcelain");
  await merge(task.id);
  expect([project.git("status", "--porcelain"), project.read("a.txt")]).toEqual([status, "task"]);
});

it("starts over when the branch moves during the checks, also backwards", async () => {
  const { project, done, commit, merge } = await setUp();
  const task = await done([{ "b.txt": "b" }], ['! test -f oops || git -C "$REMORA_ROOT" reset -q --hard HEAD^']);
  commit({ oops: "" });
  await merge(task.id);
  expect([existsSync(project.path("oops")), project.read("b.txt")]).toEqual([false, "b"]);
});

it("lets in only one of two tasks that pass alone and fail together, when both are merged at once", async () => {
  const { done, merge } = await setUp();
  const checks = ["! test -f b.txt || ! test -f c.txt"];
  const both = [await done([{ "b.txt": "" }], checks), await done([{ "c.txt": "" }], checks)];
  const results = await Promise.allSettled(both.map(({ id }) => merge(id)));
  expect(results.map(({ reason }) => reason?.code ?? "merged").sort()).toEqual(["checks_failed", "merged"]);
});

it("starts no agent that has reached a cap", async () => {
  const { tasks, server, done, commit } = await setUp();
  const task = await done([{ "a.txt": "task" }]);
  commit({ "a.txt": "mine" });
  const options = { verify: {}, fix: true, settings: { maxIterations: RELEASED.iterations } };
  await expect(tasks.merge(task.id, options)).rejects.toThrow(/conflicts with main in a.txt.*reached a cap/s);
  expect([tasks.get(task.id).status, server.requests]).toEqual(["done", []]);
});

it("keeps the branch of a task whose agent gives a fix up, and shows only its own work", async () => {
  const { project, tasks, server, done, commit, head } = await setUp();
  const task = await done([{ "a.txt": "task" }]);
  const before = [commit({ "a.txt": "mine", "c.txt": "c" }), project.git("rev-parse", task.branch)];
  server.play([{ text: "<axiom>BLOCKED:too hard</axiom>" }]);
  await expect(tasks.merge(task.id, { verify: {}, fix: true })).rejects.toThrow(
    /is now blocked. too hard\nIts fix is unfinished .*tasks resume/,
  );
  // Applying its diff would put conflict markers in the checkout.
  await expect(tasks.merge(task.id, { verify: {} })).rejects.toThrow(/not done. Its fix is unfinished .*again.$/);
  expect([head(), project.git("rev-parse", task.branch)]).toEqual(before);
  expect(String(await tasks.diff(task.id)).match(/^\+\+\+ .*/gm)).toEqual(["+++ b/a.txt"]);
});

it("runs setup on what a fix resolved, and keeps a submodule where the branch has moved it", async () => {
  const { project, tasks, server, run, commit, addSubmodules, at } = await setUp();
  addSubmodules();
  const config = { setup: ["! grep '<<<' a.txt && cp a.txt a.gen"] };
  const task = await run("echo task > a.txt; cp a.txt a.gen", { checks: ["cmp a.txt a.gen"] }, { config });
  const lib = at(project.path("lib"));
  lib.write({ "lib.txt": "newer" });
  lib.commit("Newer");
  commit({ "a.txt": "mine" });
  server.play([write("a.txt", "both"), { text: "<axiom>RESOLVED</axiom>" }]);
  await tasks.merge(task.id, { verify: { config }, fix: true });
  expect([project.read("a.txt"), project.git("rev-parse", "HEAD:lib")]).toEqual(["both", lib.git("rev-parse", "HEAD")]);
  expect(tasks.get(task.id)).toMatchObject({ iterations: 2, verified: true });
});

it("starts a dependent from the work of all its parents, also of one that was merged and removed", async () => {
  const { project, tasks, done, merge, resume, server } = await setUp();
  const [first, second] = [await done([{ "b.txt": "b" }]), await done([{ "c.txt": "c" }])];
  const request = { description: "Both", root: project.root, checks: ["cat b.txt c.txt"] };
  const { id } = await tasks.create({ ...request, after: [first.id, second.id] });
  await merge(first.id);
  await tasks.clean(first.id);
  server.play([{ text: "<axiom>COMPLETE</axiom>" }]);
  expect([(await resume(id)).verified, String(await tasks.diff(id))]).toEqual([true, ""]);
  await expect(merge(id)).rejects.toMatchObject({ code: "parent_not_merged" });
});

it("spends nothing on a dependent whose parents conflict, and keeps a parent that is awaited", async () => {
  const { project, tasks, done, resume, server } = await setUp();
  const create = (after: string[]) => tasks.create({ description: "Next", root: project.root, after });
  const { id } = await create([(await done([{ "a.txt": "1" }])).id, (await done([{ "a.txt": "2" }])).id]);
  expect(await resume(id)).toMatchObject({ status: "failed", reason: expect.stringMatching(/conflicts .* a.txt/) });
  const last = await create([id]);
  expect(await resume(last.id)).toMatchObject({ status: "queued", reason: expect.stringContaining("has failed") });
  await expect(tasks.clean(id)).rejects.toMatchObject({ code: "has_dependents" });
  expect(server.requests).toEqual([]);
});
