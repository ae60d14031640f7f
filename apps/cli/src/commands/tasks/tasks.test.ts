import { cpSync, existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { bash, claudeEnv, startAnthropicServer, write } from "@remora/test-kit/anthropic";
import { REMORA, remora } from "@remora/test-kit/commands";
import { isRunning, pidsIn } from "@remora/test-kit/processes";
import { writeFiles } from "@remora/test-kit/sandbox";
import { TestTmux } from "@remora/test-kit/tmux";
import { until } from "@remora/test-kit/until";
import { sandbox } from "@remora/test-kit/vitest";
import { execa } from "execa";
import { describe, expect, it } from "vitest";

const DONE = { text: "Finished. <axiom>COMPLETE</axiom>" };

async function setUp(script, files = {}) {
  const box = sandbox();
  const project = box.project({ "a.txt": "a\n", ...files });
  const server = await startAnthropicServer(box, script);
  const env = claudeEnv(box, server);
  const cli = (args: string[], options = {}) => remora(box, args, { cwd: project.root, env, ...options });
  const json = async (args: string[], options = {}) => {
    const { stdout, stderr, exitCode } = await cli([...args, "--json"], options);
    expect(stdout, stderr).not.toBe("");
    return { ...JSON.parse(stdout), exitCode, stderr };
  };
  const start = (args: string[]) => {
    const child = execa(process.execPath, [REMORA, ...args], {
      cwd: project.root,
      env,
      extendEnv: false,
      reject: false,
    });
    box.defer(() => child.kill("SIGKILL"));
    return child;
  };
  return { box, project, server, env, cli, json, start };
}

describe("remora run", () => {
  it("takes a claim of COMPLETE too early, has it mended, and ends as a commit beside an untouched checkout", async () => {
    const test = 'const sum = require("./sum.js")(2, 3);\nif (sum !== 5) throw new Error("expected 5, got " + sum);';
    const wrong = write("sum.js", "module.exports = (a, b) => a - b;\n");
    const right = write("sum.js", "module.exports = (a, b) => a + b;\n");
    const { box, project, server, cli, json } = await setUp([wrong, DONE, right, DONE], { "test.js": test });
    project.write({ "a.txt": "typing" });
    const before = [project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")];

    const task = await json(["run", "Write sum", "--check", "node test.js"]);
    expect(task).toMatchObject({
      exitCode: 0,
      status: "done",
      iterations: 2,
      verified: true,
      branch: `remora/${task.id}`,
    });
    expect(task.cost_usd).toBeGreaterThan(0);
    expect(task.worktree).toBe(join(box.home, ".local/share/remora/worktrees/project", task.id));
    expect(task.stderr).toMatch(/uncommitted.*Iteration 1.*Write sum.js.*got -1.*Iteration 2.*passed/s);
    expect(server.requests[2].prompt).toContain("expected 5, got -1");
    expect(project.git("log", "--format=%s", `main..${task.branch}`)).toBe("Write sum");
    expect(project.git("show", `${task.branch}:sum.js`)).toContain("a + b");
    expect([project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")]).toEqual(before);

    const short = task.id.slice(-4);
    expect((await cli(["tasks"])).stdout).toMatch(new RegExp(`${task.id} +done +2/10 .* Write sum`));
    expect((await cli(["tasks", "log", short])).stdout).toMatch(/got -1.*Ended as done/s);
    expect((await cli(["tasks", "diff", short])).stdout).toContain("+module.exports = (a, b) => a + b;");
    expect((await cli(["tasks", "clean"])).stdout).toContain("1 unmerged commit");
    expect(await json(["tasks", "merge", short])).toMatchObject({ into: "main", removed: true });
    expect(project.read("sum.js")).toContain("a + b");
    expect((await json(["tasks"])).tasks).toEqual([]);
  });

  it("says that a task with no checks is unverified, and keeps the agent's escapes off the terminal", async () => {
    const { cli } = await setUp([{ text: `\x1b]0;title\x07 ${DONE.text}` }]);
    const { stdout, exitCode } = await cli(["run", "-"], { input: "From a file" });
    expect([exitCode, stdout.includes("\x1b")]).toEqual([0, false]);
    expect(stdout).toMatch(/from-a-file.*unverified/s);
  });

  it("refuses wrong usage and broken settings before it makes or spends anything", async () => {
    const { box, project, server, cli } = await setUp([]);
    for (const args of [
      [],
      [" "],
      ["x", "--timeout", "30"],
      ["x", "--budget-usd", "free"],
      ["x", "--max-iterations", "1.5"],
    ]) {
      expect((await cli(["run", ...args])).exitCode).toBe(2);
    }
    expect((await cli(["run", "x", "--persona", "poet"])).stderr).toContain("There are: implementer");
    expect((await cli(["tasks", "--json", "show", "x"])).stderr).toContain("options go after 'show'");
    box.configure({ tasks: { budget_usd: "five" } });
    expect(await cli(["run", "x"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("tasks.budget_usd") });
    expect([server.requests, project.git("branch")]).toEqual([[], "* main"]);
  });

  it("says what to install when the SDK is missing, and its other commands work", async () => {
    const { box, project, env } = await setUp([]);
    for (const name of ["bin", "dist", "package.json"])
      cpSync(join(REMORA, "../..", name), join(box.dir, "cli", name), { recursive: true });
    const copy = (...args: string[]) =>
      execa(process.execPath, [join(box.dir, "cli/bin/remora.js"), ...args], {
        cwd: project.root,
        env,
        extendEnv: false,
        reject: false,
      });
    expect((await copy("run", "x")).stdout).toContain("The Claude Agent SDK is not installed");
    expect((await copy("tasks")).stdout).toContain("failed");
  });

  it("uses the project's settings and personas only once they are trusted", async () => {
    const files = {
      "remora.yaml": "tasks:\n  setup: touch ready\n  checks: [test -f ready]\n",
      ".remora/personas/poet.md": "PROJECT-POET",
    };
    const { box, project, server, cli, json } = await setUp(() => DONE, files);
    writeFiles(box.home, { ".config/remora/personas/poet.md": "---\nmodel: claude-haiku-4-5\n---\nUSER-POET" });
    const untrusted = await json(["run", "x", "--persona", "poet"]);
    expect([untrusted.verified, existsSync(join(untrusted.worktree, "ready"))]).toEqual([false, false]);
    expect(untrusted.stderr).toContain("remora trust");
    expect(server.requests[0]).toMatchObject({
      prompt: expect.stringContaining("USER-POET"),
      body: { model: "claude-haiku-4-5" },
    });
    await cli(["trust"]);
    expect(await json(["run", "x", "--persona", "poet"])).toMatchObject({ status: "done", verified: true });
    expect(server.requests[1].prompt).toContain("PROJECT-POET");

    project.write({ ".claude/settings.local.json": "{}" });
    for (const args of [
      ["run", "x"],
      ["tasks", "resume", untrusted.id, "More"],
    ])
      expect(await cli(args)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("since you trusted them") });
    expect(server.requests).toHaveLength(2);
  });

  it("leaves no process when it is killed, and resumes from any folder with its cost", async () => {
    const spend = { usage: { input_tokens: 0, output_tokens: 200_000 } };
    const { box, server, json, start } = await setUp([{ ...bash("sh work.sh"), ...spend }], {
      "work.sh": 'trap "" TERM\necho "$CLAUDE_PID $$" > "$HOME/pids"; exec sleep 600',
    });
    const run = start(["run", "FIRST-WORDS", "--allow", "Bash(sh work.sh)", "--model", "claude-haiku-4-5"]);
    const pids = await pidsIn(join(box.home, "pids"));
    expect(pids.filter(isRunning)).toHaveLength(2);
    run.kill("SIGKILL");
    await until(() => !pids.some(isRunning));
    const [task] = (await json(["tasks"], { cwd: box.dir })).tasks;
    expect(task.status).toBe("interrupted");
    server.play([DONE]);
    const resumed = await json(["tasks", "resume", task.id], { cwd: "/" });
    expect(resumed).toMatchObject({ status: "done", iterations: 2 });
    expect(resumed.cost_usd).toBeGreaterThan(1);
    expect(server.requests.at(-1).prompt).toContain("FIRST-WORDS");
  });

  it("ends as cancelled at Ctrl-C, during a check too", async () => {
    const { box, start } = await setUp([]);
    const run = start(["run", "x", "--json", "--check", 'echo $$ > "$HOME/pids"; exec sleep 600']);
    const pids = await pidsIn(join(box.home, "pids"));
    run.kill("SIGINT");
    const { stdout, exitCode } = await run;
    expect([JSON.parse(stdout).status, exitCode, pids.filter(isRunning)]).toEqual(["cancelled", 1, []]);
  });

  it("detaches, and is followed, answered and cancelled from outside", async () => {
    const { server, cli, json } = await setUp([
      { text: "<axiom>PENDING:Tabs or spaces?</axiom>" },
      { text: [new Promise(() => {})] },
    ]);
    const { id, exitCode } = await json(["run", "x", "--detach"]);
    expect(exitCode).toBe(0);
    expect((await cli(["tasks", "log", id, "--follow"])).stdout).toContain("Ended as pending: Tabs or spaces?");
    expect((await cli(["tasks", "resume", id])).stderr).toContain(`remora tasks answer ${id}`);
    expect(await json(["tasks", "answer", id, "TABS", "--detach"])).toMatchObject({ status: "running" });
    await until(() => server.requests[1]?.prompt.includes("TABS"));
    expect((await cli(["tasks", "answer", id, "again"])).stderr).toContain("no question");
    expect(await json(["tasks", "cancel", id])).toMatchObject({ status: "cancelled" });
    expect(await json(["tasks", "clean"])).toMatchObject({ removed: [id] });
  });

  it("follows a project to its new folder", async () => {
    const { box, project, json } = await setUp([write("b.txt", "b"), { text: "<axiom>BLOCKED:later</axiom>" }, DONE]);
    const { id } = await json(["run", "x"]);
    const cwd = join(box.dir, "moved");
    renameSync(project.root, cwd);
    expect(await json(["tasks", "resume", id], { cwd })).toMatchObject({ status: "done", root: cwd });
  });
});

describe("in tmux", () => {
  it("asks for permission and for answers at the terminal, and shows each state in the bar", async () => {
    let release = () => {};
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    const script = [
      { ...bash("sh go.sh"), text: [held, "Trying."] },
      bash("sh go.sh"),
      bash("sh no.sh"),
      { text: "<axiom>PENDING:Which name?</axiom>" },
      DONE,
    ];
    const { box, project, server, env, cli } = await setUp(script, { "go.sh": "echo x >> went", "no.sh": "touch no" });
    const tmux = new TestTmux(box, { cwd: project.root, env });
    const status = (...args: string[]) =>
      execa(process.execPath, [join(REMORA, "../agent-status.js"), ...args], { env, extendEnv: false, reject: false });
    const states = async () =>
      JSON.parse((await status("list", "--json")).stdout).sessions.flatMap(({ agents }) =>
        agents.map(({ state, reason }) => reason ?? state),
      );
    const sees = (text: string) => until(() => tmux.capture().includes(text));

    tmux.enter("%0", `node ${REMORA} run "Name it"`);
    await until(() => tmux.option("@agent_status_plain") === "dev ●");
    release();
    await sees("Allow Bash: sh go.sh");
    await expect.poll(states).toEqual(["permission"]);
    expect(tmux.option("@agent_status_plain")).toBe("dev ◉");
    tmux.keys("%0", "Down", "Down", "Enter");
    await sees("Allow Bash: sh no.sh");
    tmux.keys("%0", "Enter");
    await sees("Your answer");
    await expect.poll(states).toEqual(["question"]);
    const queued = await cli(["run", "Later", "--after", "name-it", "--detach"]);
    expect(queued.stdout).toContain("is queued");
    await expect.poll(states).toEqual(expect.arrayContaining(["question", "idle"]));
    await cli(["tasks", "cancel", "later"]);
    tmux.enter("%0", "Quince");
    await sees("remora tasks merge");
    await expect.poll(states).toEqual(["done"]);
    expect(server.requests.at(-1).prompt).toContain("Quince");

    await cli(["tasks", "merge", "name-it"]);
    expect([readFileSync(project.path("went"), "utf8"), existsSync(project.path("no"))]).toEqual(["x\nx\n", false]);
    await expect.poll(states).toEqual([]);
  });

  it("asks before it spends when the trusted settings have changed, and takes Enter for no", async () => {
    const { box, project, server, env, cli } = await setUp([DONE], { "remora.yaml": 'tasks: { checks: ["true"] }' });
    await cli(["trust"]);
    project.write({ ".claude/settings.local.json": "{}" });
    const tmux = new TestTmux(box, { cwd: project.root, env });
    const answer = async (key: string, round: string) => {
      tmux.enter("%0", `clear; node ${REMORA} run "Name it"; echo "${round} $?"`);
      await until(() => /Yes \/ ● No/.test(tmux.capture()));
      tmux.keys("%0", key);
      await until(() => new RegExp(`${round} \\d`).test(tmux.capture()));
    };
    await answer("Enter", "first");
    expect(tmux.capture()).toContain("first 1");
    expect(server.requests).toEqual([]);
    await answer("y", "second");
    expect(tmux.capture()).toContain("1 check passed");
  });

  it("stops asking, without a crash, when the task is removed from another terminal", async () => {
    const { box, project, env, cli } = await setUp([{ text: "<axiom>PENDING:Which name?</axiom>" }]);
    const tmux = new TestTmux(box, { cwd: project.root, env });
    tmux.enter("%0", `node ${REMORA} run "Name it"; echo "status $?"`);
    await until(() => tmux.capture().includes("Your answer"));
    await cli(["tasks", "clean", "name-it"]);
    await until(() => tmux.capture().includes("status 1"));
    expect(tmux.capture()).toMatch(/remora: There is no task "name-it-\w+".*\nstatus 1/);
    await expect.poll(() => tmux.option("@agent_status_plain")).toBe("");
  });
});
