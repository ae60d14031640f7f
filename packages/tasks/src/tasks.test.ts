import { appendFileSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { claudeEnv, startAnthropicServer, write } from "@remora/test-kit/anthropic";
import { TestProject, writeFiles } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { describe, expect, it } from "vitest";
import { type NewTask, Tasks } from "./index.ts";

async function setUp() {
  const box = sandbox();
  const project = box.project({ "a.txt": "a\n", ".gitignore": "*.log\n" }, { name: "my projéct" });
  const server = await startAnthropicServer(box);
  const folder = join(box.dir, "data");
  // As in a git hook.
  const tasks = new Tasks(folder, {
    ...claudeEnv(box, server),
    GIT_DIR: project.path(".git"),
    GIT_INDEX_FILE: project.path(".git/index"),
  });
  const create = (request: Partial<NewTask> = {}) =>
    tasks.create({ description: "Do it", root: project.root, ...request });
  const done = async (path = "b.txt", request: Partial<NewTask> = {}) => {
    server.play([write(path, "from the task\n"), { text: "<axiom>COMPLETE</axiom>" }]);
    const task = await tasks.run((await create(request)).id);
    return { ...task, tree: new TestProject(task.worktree, box.env) };
  };
  return { box, project, tasks, create, done, file: (id: string, name: string) => join(folder, "tasks", id, name) };
}

describe("making a task", () => {
  it("says what is wrong, and leaves nothing behind", async () => {
    const { box, project, tasks, create } = await setUp();
    const empty = box.project({}, { name: "empty", git: false });
    await expect(create({ root: empty.root })).rejects.toMatchObject({ code: "not_a_repository" });
    empty.git("init", "-q");
    await expect(create({ root: empty.root })).rejects.toThrow("no commit yet");
    await expect(create({ base: "--all" })).rejects.toMatchObject({ code: "no_such_base" });
    for (const bad of [
      { description: " " },
      { description: "x".repeat(200_001) },
      { maxIterations: 1.5 },
      { budgetUsd: 0 },
      { timeout: "5" },
      { checks: [""] },
    ]) {
      await expect(create(bad)).rejects.toMatchObject({ code: "invalid_params" });
    }
    expect([tasks.list().tasks, project.git("branch")]).toEqual([[], "* main"]);
  });
});

it("names the key of a run's config that is not valid", async () => {
  const { tasks, create } = await setUp();
  await expect(tasks.run((await create()).id, { config: { command_timeout: "15" } })).rejects.toMatchObject({
    code: "invalid_config",
    message: expect.stringContaining("command_timeout"),
  });
});

describe("merging", () => {
  it("goes into the base branch, beside the user's uncommitted work", async () => {
    const { project, tasks, done } = await setUp();
    project.git("branch", "release");
    project.write({ "later.txt": "" });
    project.commit("Later");
    const task = await done("b.txt", { base: "release" });
    expect(existsSync(task.tree.path("later.txt"))).toBe(false);
    await expect(tasks.merge(task.id)).rejects.toThrow("release is not checked out");
    project.write({ "a.txt": "typing" });
    expect(await tasks.merge(task.id, { into: "main" })).toBe("main");
    expect([project.read("a.txt"), project.read("b.txt")]).toEqual(["typing", "from the task\n"]);
    await tasks.clean(task.id);
    expect([existsSync(task.worktree), project.git("branch", "--list", "remora/*"), tasks.list().tasks]).toEqual([
      false,
      "",
      [],
    ]);
    expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  });

  it("changes nothing when it is not clean", async () => {
    const { project, tasks, create, done } = await setUp();
    const task = await done();
    project.write({ "b.txt": "mine\n" });
    await expect(tasks.merge(task.id)).rejects.toMatchObject({ code: "conflict" });
    project.commit("Mine");
    await expect(tasks.merge(task.id)).rejects.toThrow("conflicts with main in b.txt");
    expect([project.read("b.txt"), project.git("status", "--porcelain")]).toEqual(["mine\n", ""]);
    expect(project.git("show", `${task.branch}:b.txt`)).toBe("from the task");
    await expect(tasks.merge((await create()).id)).rejects.toMatchObject({ code: "task_not_done" });
  });
});

describe("cleaning up", () => {
  it("keeps unmerged commits and untracked files, and says so", async () => {
    const { project, tasks, done } = await setUp();
    const task = await done();
    task.tree.write({ "notes.txt": "mine", "x.log": "" });
    await expect(tasks.clean(task.id)).rejects.toThrow(/1 unmerged commit, and .* uncommitted work in notes.txt\. /);
    project.git("merge", "--squash", task.branch);
    project.commit("Squashed");
    await expect(tasks.clean(task.id)).rejects.toThrow(/stays, because \S.* has uncommitted work in notes.txt/);
    expect(task.tree.read("notes.txt")).toBe("mine");
    rmSync(task.tree.path("notes.txt"));
    await tasks.clean(task.id);
    expect(existsSync(task.worktree)).toBe(false);
  });

  it("throws work away when forced", async () => {
    const { project, tasks, done } = await setUp();
    const task = await done();
    await tasks.clean(task.id, { force: true });
    expect([existsSync(task.worktree), project.git("branch")]).toEqual([false, "* main"]);
  });
});

describe("the diff", () => {
  it("holds committed, changed and new files byte for byte, and none of the base's later work", async () => {
    const { project, tasks, done } = await setUp();
    const task = await done();
    project.write({ "later.txt": "x" });
    project.commit("Later");
    task.tree.git("merge", "--no-edit", "main");
    task.tree.write({ "a.txt": "b\n", "new.txt": Buffer.from("café\r\n", "latin1") });
    const before = task.tree.git("status", "--porcelain");
    const patch = (await tasks.diff(task.id)).toString("latin1");
    expect(patch.match(/^\+\+\+ .*/gm)).toEqual(["+++ b/a.txt", "+++ b/b.txt", "+++ b/new.txt"]);
    expect(patch).toContain("+café\r\n");
    expect(task.tree.git("status", "--porcelain")).toBe(before);
  });

  it("can be applied by git when the work holds a binary file", async () => {
    const { box, project, tasks, done } = await setUp();
    const task = await done();
    task.tree.write({ "logo.bin": "a\0b" });
    writeFiles(box.dir, { patch: await tasks.diff(task.id) });
    project.git("apply", join(box.dir, "patch"));
    expect(project.read("logo.bin")).toBe("a\0b");
  });
});

describe("the store", () => {
  it("finds a task by part of its id", async () => {
    const { tasks, create } = await setUp();
    const [first] = [await create(), await create()];
    expect(tasks.get(first.id.slice(-4)).id).toBe(first.id);
    expect(() => tasks.get("do-it")).toThrow("could mean");
    expect(() => tasks.get("../..")).toThrow("no task");
  });

  it("reads the first format for ever, and keeps fields that it does not know", async () => {
    const { box, tasks, file } = await setUp();
    const stored = JSON.parse(readFileSync(new URL("fixtures/task-format-1.json", import.meta.url), "utf8"));
    writeFiles(box.dir, { [`data/tasks/${stored.id}/task.json`]: JSON.stringify({ ...stored, later: 1 }) });
    expect(tasks.get(stored.id)).toMatchObject(stored);
    await tasks.revise(stored.id, { message: "Postgres" });
    expect(JSON.parse(readFileSync(file(stored.id, "task.json"), "utf8")).later).toBe(1);
  });

  it("lists the rest beside a damaged task and a newer one, which it leaves alone", async () => {
    const { tasks, create, file } = await setUp();
    const [good, damaged, newer] = [await create(), await create(), await create()];
    writeFileSync(file(damaged.id, "task.json"), "{");
    writeFileSync(file(newer.id, "task.json"), '{"format":2}');
    expect(tasks.list().tasks).toEqual([good]);
    expect(tasks.list().problems).toHaveLength(2);
    await expect(tasks.run(damaged.id)).rejects.toMatchObject({ code: "task_damaged" });
    await expect(tasks.clean(newer.id)).rejects.toMatchObject({ code: "task_too_new" });
    expect(readFileSync(file(newer.id, "task.json"), "utf8")).toBe('{"format":2}');
  });

  it("is not held by a dead run whose process id is in use again, nor by its half-written log", async () => {
    const { tasks, create, file } = await setUp();
    const task = await create();
    writeFileSync(file(task.id, "task.json"), JSON.stringify({ ...task, status: "running" }));
    writeFileSync(file(task.id, "lock.1"), `${process.pid}\nanother birth`);
    appendFileSync(file(task.id, "log.jsonl"), '{"at":1,"type":"te');
    expect(tasks.get(task.id).status).toBe("interrupted");
    await tasks.revise(task.id, { message: "Go on" });
    const entries = [];
    for await (const entry of tasks.log(task.id)) entries.push(entry);
    expect(entries).toMatchObject([{ type: "user", text: "Go on" }]);
  });

  it("follows a project that has moved", async () => {
    const { box, project, tasks, done } = await setUp();
    const task = await done();
    const moved = join(box.dir, "moved");
    renameSync(project.root, moved);
    await expect(tasks.clean(task.id)).rejects.toThrow("If the project has moved");
    await tasks.relocate(task.id, moved);
    await tasks.merge(task.id);
    expect(existsSync(join(moved, "b.txt"))).toBe(true);
  });
});
