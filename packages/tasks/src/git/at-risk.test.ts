import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "@remora/test-kit/vitest";
import { describe, expect, it } from "vitest";
import { DONE, repositoryWithTasks } from "../fixtures/repository.ts";

const COMMIT = "git add -A && git commit -qm Mine";
const IN_LIB = "git -c protocol.file.allow=always submodule -q update --init --recursive && cd lib";

describe("a merged task stays when its agent left", () => {
  it.each([
    ["an ignored file", "mkdir ignored; echo mine > ignored/x", "ignored/x"],
    ["a file in a submodule", `${IN_LIB}; echo mine > x`, "lib/x"],
    ["an edit in a nested submodule", `${IN_LIB}; echo mine >> deep/deep.txt`, "lib/deep/deep.txt"],
    ["a stash in a submodule", `${IN_LIB}; echo mine >> lib.txt; git stash`, "lib holds the commit"],
    ["a branch in a submodule", `${IN_LIB}; git switch -c x; touch x; ${COMMIT}; git checkout -`, "holds the commit"],
    [
      "a commit in a submodule that it then removed",
      `(${IN_LIB}; touch x; ${COMMIT}); git submodule deinit -f lib`,
      "modules/lib holds the commit",
    ],
    ["a nested repository", `git init -q inner; cd inner; echo mine > x; ${COMMIT}; git rm -q x`, "inner/.git"],
    ["an edit under assume-unchanged", "git update-index --assume-unchanged a.txt; echo mine > a.txt", "a.txt"],
    ["an edit under skip-worktree", "git update-index --skip-worktree a.txt; echo mine > a.txt", "a.txt"],
    ["a commit on a detached HEAD", `git switch --detach; touch x; ${COMMIT}; git switch -`, "no branch holds"],
  ])("%s", async (_, script, named) => {
    const { tasks, run, addSubmodules } = await repositoryWithTasks(sandbox());
    if (script.includes("submodule")) addSubmodules();
    const task = await run(script);
    await tasks.merge(task.id);
    await expect(tasks.clean(task.id)).rejects.toThrow(named);
    await tasks.clean(task.id, { force: true });
    expect(existsSync(task.worktree)).toBe(false);
  });

  it("a file in the folder of a submodule that is not checked out", async () => {
    const { project, tasks, run, addSubmodules } = await repositoryWithTasks(sandbox());
    addSubmodules();
    project.git("submodule", "deinit", "--force", "lib");
    await expect(tasks.clean((await run("echo mine > lib/x")).id)).rejects.toThrow("lib/x");
  });
});

it("what setup, a copy or a check made goes, but not a copy that the agent changed", async () => {
  const { project, tasks, run, addSubmodules } = await repositoryWithTasks(sandbox());
  addSubmodules();
  project.write({ ".env": "KEY=1\n" });
  const setup = ["mkdir ignored; echo x > ignored/dep; git init -q ignored/cloned; echo x > lib/built"];
  const start = (script: string) =>
    run(script, { checks: ["echo $$ > log.gen; echo $$ > report"] }, { config: { setup, copy: [".env"] } });
  const plain = await start("true");
  await tasks.clean(plain.id);
  expect(existsSync(plain.worktree)).toBe(false);
  await expect(tasks.clean((await start("echo MORE=2 >> .env")).id)).rejects.toThrow("does not commit: .env.");
});

describe("commits in submodules", () => {
  it("are in the user's submodules after a merge, at any depth", async () => {
    const { project, tasks, run, addSubmodules, at } = await repositoryWithTasks(sandbox());
    addSubmodules();
    const task = await run(`${IN_LIB}/deep; echo mine > x; ${COMMIT}; cd ..; ${COMMIT}`);
    await tasks.merge(task.id);
    await tasks.clean(task.id);
    for (const path of ["lib", "lib/deep"]) at(project.path(path)).git("gc", "--quiet", "--prune=now");
    project.git("submodule", "update", "--no-fetch", "--recursive");
    expect(project.read("lib/deep/x")).toBe("mine\n");
  });

  it("stop a merge when they have no place to go", async () => {
    const { project, tasks, run } = await repositoryWithTasks(sandbox());
    const task = await run(`git init -q inner; (cd inner; touch x; ${COMMIT}); git add inner`);
    await expect(tasks.merge(task.id)).rejects.toThrow("a commit of inner");
    expect(project.git("rev-parse", "main")).toBe(task.base_commit);
  });
});

it("a task stays although another was started from it, and so does that one once it is the last holder", async () => {
  const { tasks, run } = await repositoryWithTasks(sandbox());
  const first = await run("echo mine > b.txt");
  const [second, third] = [await run("true", { base: first.branch }), await run("true", { base: first.branch })];
  await expect(tasks.clean(first.id)).rejects.toThrow("1 unmerged commit");
  await tasks.clean(second.id);
  await tasks.clean(first.id, { force: true });
  await expect(tasks.clean(third.id)).rejects.toThrow("1 unmerged commit");
});

it("a deleted base branch is named, and its commits stay", async () => {
  const { project, tasks, run } = await repositoryWithTasks(sandbox());
  project.git("switch", "-c", "feature");
  project.write({ "b.txt": "b" });
  project.commit("Feature");
  const task = await run("true");
  project.git("switch", "main");
  project.git("branch", "-D", "feature");
  await expect(tasks.merge(task.id)).rejects.toThrow("there is no branch feature");
  await expect(tasks.clean(task.id)).rejects.toThrow("1 unmerged commit");
});

it("a deleted worktree's detached commit survives a clean and a resume", async () => {
  const { tasks, run, resume } = await repositoryWithTasks(sandbox());
  const task = await run(`git switch --detach; touch x; ${COMMIT}`);
  rmSync(task.worktree, { recursive: true });
  await expect(tasks.clean(task.id)).rejects.toThrow("no branch holds");
  expect((await resume(task.id)).reason).toContain("no branch holds");
});

it("a moved worktree is neither removed nor checked out twice", async () => {
  const { box, project, tasks, run, resume } = await repositoryWithTasks(sandbox());
  const task = await run("true");
  project.git("worktree", "move", task.worktree, join(box.dir, "moved"));
  await expect(tasks.clean(task.id)).rejects.toThrow("checked out in");
  await tasks.revise(task.id, { message: "More" });
  expect((await resume(task.id)).reason).toContain("checked out in");
});

it("a record of release 0.1.0 resumes and merges, and what it lists is neither committed nor deleted", async () => {
  const { project, server, folder, tasks, run, resume } = await repositoryWithTasks(sandbox());
  const { id, root, branch, worktree, base_commit } = await run("true");
  const released = JSON.parse(readFileSync(new URL("../fixtures/task-format-1.json", import.meta.url), "utf8"));
  const places = { id, root, branch, worktree, base_commit, by_products: ["lock", "f0"], claimed: ["f0"] };
  writeFileSync(join(folder, "tasks", id, "task.json"), JSON.stringify({ ...released, ...places }));
  rmSync(join(folder, "tasks", id, "by-products.json"), { force: true });
  for (const name of ["lock", "f0"]) writeFileSync(join(worktree, name), "by whom?");
  server.play([DONE]);
  await tasks.revise(id, { message: "Postgres" });
  expect(await resume(id)).toMatchObject({ status: "done", verified: true });
  await tasks.merge(id);
  expect(project.git("diff", "--name-only", base_commit, "main")).toBe("f0");
  await expect(tasks.clean(id)).rejects.toThrow("does not commit: lock.");
});
