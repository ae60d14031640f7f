import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { apiError, bash } from "@remora/test-kit/anthropic";
import { writeFiles } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { describe, expect, it } from "vitest";
import { DONE, repositoryWithTasks } from "../fixtures/repository.ts";
import { Tasks } from "../index.ts";
import { stopSignals } from "./stop-signals.ts";

const setUp = (files = {}) => repositoryWithTasks(sandbox(), files);

describe("verified", () => {
  it("covers what a shell command wrote among a check's files", async () => {
    const { project, run } = await setUp();
    const checks = ["test -f lock || echo made > lock; mkdir -p out; echo $$ > out/log; grep mine lock out/new"];
    const task = await run("echo mine >> lock; echo mine > out/new", { checks });
    expect(task.verified).toBe(true);
    expect(project.git("diff", "--name-only", "main", task.branch)).toBe("lock\nout/new");
  });

  it.each([
    ["an ignored file", "echo mine > x.gen", "x.gen"],
    ["an edit to what setup made", "echo mine >> dep.gen", "dep.gen"],
    ["a hidden edit", "git update-index --assume-unchanged a.txt; echo mine > a.txt", "a.txt"],
  ])("is denied when the checks need %s, which is kept", async (_, script, path) => {
    const { tasks, run } = await setUp();
    const task = await run(script, { checks: [`grep mine ${path}`] }, { config: { setup: ["echo dep > dep.gen"] } });
    expect(task).toMatchObject({ status: "done", verified: false, reason: expect.stringContaining(path) });
    await expect(tasks.clean(task.id)).rejects.toThrow(path);
    expect(readdirSync(dirname(task.worktree))).toEqual([task.id]);
  });

  it.each([
    ["git mv a.txt b.txt", false],
    ["git rm -q spare.txt", true],
  ])("does not rest on the stale output of an earlier check, after `%s`", async (script, verified) => {
    const { run } = await setUp({ "spare.txt": "" });
    const task = await run(script, { checks: ["for f in *.txt; do cp $f $f.gen; done; cat a.txt.gen"] });
    expect(task).toMatchObject({
      status: "done",
      verified,
      reason: verified ? null : expect.stringContaining("a.txt"),
    });
  });

  it("holds when the agent ran the build itself, whose output goes with the task", async () => {
    const build = "test -f b.gen || cp b.txt b.gen; echo $$ > log.gen; mkdir -p __pycache__";
    const { project, tasks, run } = await setUp({ "build.sh": build, ".gitignore": "*.gen\n__pycache__" });
    const task = await run("echo b > b.txt; sh build.sh; echo x > __pycache__/b.pyc", { checks: ["sh build.sh"] });
    expect(task.verified).toBe(true);
    await tasks.merge(task.id);
    await tasks.clean(task.id);
    expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  });

  it("is denied when a later check breaks what an earlier one passed", async () => {
    const { run } = await setUp();
    const checks = ["grep good b.txt", "! test -f b.txt || echo bad > b.txt"];
    expect(await run("echo good > b.txt", { checks, maxIterations: 1 })).toMatchObject({ verified: false });
  });

  it("holds with a check that rewrites a tracked file every time", async () => {
    const { tasks, run } = await setUp();
    const task = await run("echo b > b.txt", { checks: ["echo $$ >> a.txt"] });
    expect(task.verified).toBe(true);
    expect(await tasks.merge(task.id)).toBe("main");
  });
});

describe("a pre-commit hook that reformats", () => {
  it.each([
    ["and stages", "echo tidy > b.txt; git add b.txt"],
    ["and does not stage", "echo tidy > b.txt"],
    ["and fails", "grep tidy b.txt || { echo tidy > b.txt; exit 1; }"],
  ])("%s costs no iteration, and its result is checked", async (_, script) => {
    const { box, project, run, hook } = await setUp();
    hook(".git/hooks/pre-commit", script);
    const task = await run("echo messy > b.txt", { checks: ['cp b.txt "$HOME/checked"'] });
    expect(task).toMatchObject({ verified: true, iterations: 1 });
    expect(project.git("show", `${task.branch}:b.txt`)).toBe("tidy");
    expect(project.git("hash-object", join(box.home, "checked"))).toBe(
      project.git("rev-parse", `${task.branch}:b.txt`),
    );
    expect(project.git("rev-list", "--count", `main..${task.branch}`)).toBe("1");
  });
});

describe("a repository", () => {
  it("whose commit-msg hook refuses gets the subject from the next reply, for the merge too", async () => {
    const { project, server, tasks, start, hook } = await setUp();
    hook(".git/hooks/commit-msg", 'head -1 "$1" | grep -q ^feat: || { echo WANTS-FEAT; exit 1; }');
    server.play([bash("touch b"), DONE, { text: "feat: add b\n\nThe body.\n<axiom>COMPLETE</axiom>" }]);
    const task = await start();
    expect(server.requests[2].prompt).toContain("WANTS-FEAT");
    expect(project.git("log", "-1", "--format=%B", task.branch)).toBe(
      `feat: add b\n\nThe body.\n\nRemora-Task: ${task.id}`,
    );
    project.commit("feat: meanwhile");
    await tasks.merge(task.id);
    expect([existsSync(project.path("b")), project.git("status", "--porcelain")]).toEqual([true, ""]);
  });

  it("whose post-checkout hook fails runs, with a notice", async () => {
    const { run, hook, notices } = await setUp();
    hook(".git/hooks/post-checkout", "echo NO-LFS; exit 2");
    expect((await run("touch b")).status).toBe("done");
    expect(notices.join()).toMatch(/post-checkout.*NO-LFS/);
  });

  it.each([".husky/_", ".git/mine"])("whose hooks are in the untracked %s has them run", async (folder) => {
    const { box, project, tasks, run, hook } = await setUp();
    hook(`${folder}/pre-commit`, 'touch "$HOME/hooked"');
    project.write({ [`${folder}/.gitignore`]: "*" });
    project.git("config", "core.hooksPath", folder);
    const task = await run("touch b");
    expect(existsSync(join(box.home, "hooked"))).toBe(true);
    await tasks.merge(task.id);
    await tasks.clean(task.id);
  });

  it("with submodules has them checked out, or names the empty one before spending", async () => {
    const { project, server, tasks, run, addSubmodules } = await setUp();
    addSubmodules();
    const request = { checks: ["cat lib/deep/deep.txt"], maxIterations: 1 };
    const task = await run("true", request);
    expect(task.verified).toBe(true);
    await tasks.clean(task.id);
    project.git("submodule", "deinit", "--force", "lib");
    expect((await run("true", request)).reason).toContain("the submodule lib is empty");
    expect(server.requests).toHaveLength(2);
  });

  it("whose signing key is locked names that, and commits at a resume with no further iteration", async () => {
    const { box, project, server, tasks, run, resume } = await setUp();
    const key = join(box.home, "key");
    const keygen = (...args: string[]) => execFileSync("ssh-keygen", ["-q", "-f", key, ...args], { env: box.env });
    const settings = { "gpg.format": "ssh", "user.signingKey": key, "commit.gpgSign": "true" };
    keygen("-t", "ed25519", "-N", "passphrase");
    for (const [name, value] of Object.entries(settings)) project.git("config", name, value);
    const task = await run("touch b", { maxIterations: 1 });
    expect(task).toMatchObject({ status: "failed", reason: expect.stringContaining("could not sign") });
    keygen("-p", "-P", "passphrase", "-N", "");
    expect((await resume(task.id)).status).toBe("done");
    expect(server.requests).toHaveLength(2);

    project.commit("Meanwhile");
    project.git("config", "user.signingKey", `${key}-missing`);
    await expect(tasks.merge(task.id)).rejects.toThrow("key-missing");
    expect(project.git("status", "--porcelain")).toBe("");
  });

  it("that safe.directory refuses is named so", async () => {
    const { box, project, folder } = await setUp();
    const tasks = new Tasks(folder, { ...box.env, GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" });
    await expect(tasks.create({ description: "x", root: project.root })).rejects.toThrow("safe.directory");
  });

  it.each(["--squash", "--no-commit --no-ff"])("whose mergeOptions has %s gets a real merge", async (options) => {
    const { project, tasks, run } = await setUp();
    project.git("config", "branch.main.mergeOptions", options);
    const task = await run("touch b");
    await tasks.merge(task.id);
    expect([project.git("rev-list", `main..${task.branch}`), project.git("status", "--porcelain")]).toEqual(["", ""]);
  });

  it("with looping links among its Claude settings runs", async () => {
    const { project, run } = await setUp({ ".claude/skills/x.md": "" });
    for (const name of ["a", "b"]) symlinkSync("..", project.path(`.claude/skills/${name}`));
    project.commit("Links");
    expect((await run("true", {}, { trusted: true })).status).toBe("done");
  });
});

describe("a stop", () => {
  it.each([
    ["I am not sending <axiom>COMPLETE</axiom> yet", []],
    ["Then I send <axiom>BLOCKED:why</axiom>.\n<axiom>COMPLETE</axiom>", ["COMPLETE"]],
    ["Done. <axiom>COMPLETE</axiom> <axiom>PROGRESS:100</axiom> \r\nBye", ["COMPLETE"]],
    ["So:\n  <axiom>PENDING:a\nor b?</axiom> Tell me.", ["PENDING"]],
    ["```\n<axiom>COMPLETE</axiom>\n```", []],
  ])("in %j is %j", (text, types) => {
    expect(stopSignals(text).map(({ type }) => type)).toEqual(types);
  });

  it("counts neither within a line nor before more tool calls", async () => {
    const { server, start } = await setUp();
    const plan = { ...bash("touch b"), text: "Plan: work, and then\n<axiom>COMPLETE</axiom>" };
    server.play([plan, { text: "I am not sending <axiom>COMPLETE</axiom> yet" }, DONE]);
    expect(await start()).toMatchObject({ status: "done", iterations: 2 });
  });

  it("stands when an error follows it", async () => {
    const { box, server, start } = await setUp();
    const hooks = { Stop: [{ hooks: [{ type: "command", command: "echo again >&2; exit 2" }] }] };
    writeFiles(box.home, { ".claude/settings.json": JSON.stringify({ hooks }) });
    server.play(() => (server.requests.length === 1 ? DONE : apiError(400, "invalid_request_error", "no")));
    expect(await start({ checks: ["true"] })).toMatchObject({ status: "done", verified: true, iterations: 1 });
    expect(server.requests.length).toBeGreaterThan(1);
  });
});
