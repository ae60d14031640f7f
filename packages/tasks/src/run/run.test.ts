import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { apiError, bash, claudeEnv, skipClaudeDialogs, startAnthropicServer, write } from "@remora/test-kit/anthropic";
import { isRunning, pidsIn } from "@remora/test-kit/processes";
import { writeFiles } from "@remora/test-kit/sandbox";
import { until } from "@remora/test-kit/until";
import { sandbox } from "@remora/test-kit/vitest";
import { describe, expect, it } from "vitest";
import { type NewTask, type RunOptions, type TaskEvent, Tasks } from "../index.ts";

const DONE = { text: "All done. <axiom>COMPLETE</axiom>" };
const hang = { text: [new Promise(() => {})] };

const model = "claude-haiku-4-5";
const dollars = (usd: number) => ({ usage: { input_tokens: 0, output_tokens: usd * 200_000 } });

async function setUp(script, files = {}) {
  const box = sandbox();
  const project = box.project({ "a.txt": "a\n", ...files });
  const server = await startAnthropicServer(box, script);
  const tasks = new Tasks(join(box.dir, "data"), claudeEnv(box, server));
  const events: TaskEvent[] = [];
  const create = (request: Partial<NewTask> = {}) =>
    tasks.create({ description: "Do it", root: project.root, ...request });
  const resume = (id: string, options: RunOptions = {}) =>
    tasks.run(id, { ...options, onEvent: (event) => events.push(event) });
  const run = async (request?: Partial<NewTask>, options?: RunOptions) => resume((await create(request)).id, options);
  const committed = ({ branch }) => project.git("diff", "--name-only", "main", branch).split("\n");
  const of = (type: string) => events.filter((event) => event.type === type);
  return { box, project, server, tasks, create, run, resume, committed, of };
}

describe("signals", () => {
  it("stop a task as blocked, even beside COMPLETE, and keep the work", async () => {
    const { project, run } = await setUp([
      write("b.txt", "b"),
      { text: `<axiom>BLOCKED:needs node < 20: see CI</axiom>${DONE.text}` },
    ]);
    const task = await run({ checks: ["true"] });
    expect(task).toMatchObject({
      status: "blocked",
      reason: "needs node < 20: see CI",
      iterations: 1,
      verified: false,
    });
    expect(readFileSync(join(task.worktree, "b.txt"), "utf8")).toBe("b");
    expect(project.git("rev-parse", task.branch)).toBe(task.base_commit);
  });

  it("leave a task pending until it has an answer, which the same conversation hears", async () => {
    const { server, tasks, run, resume } = await setUp([
      { text: "EARLIER <axiom>PENDING:Which colour?</axiom>" },
      DONE,
    ]);
    const { id, status, reason } = await run();
    expect([status, reason]).toEqual(["pending", "Which colour?"]);
    await expect(resume(id)).rejects.toMatchObject({ code: "needs_answer" });
    await tasks.revise(id, { message: "Mauve" });
    expect(await resume(id)).toMatchObject({ status: "done", iterations: 2, verified: false });
    expect(server.requests[1].prompt).toMatch(/EARLIER.*Mauve/s);
  });

  it("that are wrong are explained to the agent", async () => {
    const { server, run } = await setUp([
      { text: "<axiom>COMPLET</axiom><axiom>PROGRESS:40</axiom><axiom>RESOLVED</axiom>" },
      DONE,
    ]);
    expect(await run()).toMatchObject({ status: "done", iterations: 2, progress: 40 });
    expect(server.requests[1].prompt).toContain("SIGNAL_UNKNOWN_TYPE");
  });

  it("carry discoveries to later tasks: local ones to that persona alone", async () => {
    const text = `<axiom>DISCOVERY_GLOBAL:USE-PNPM</axiom><axiom>DISCOVERY_LOCAL:MOCK-CLOCK</axiom>${DONE.text}`;
    const { server, tasks, run } = await setUp([{ text }, DONE, DONE, DONE, DONE]);
    const { repository } = await run();
    const heard = async (request?: Partial<NewTask>) =>
      (await run(request)) &&
      server.requests
        .at(-1)
        .prompt.match(/USE-PNPM|MOCK-CLOCK/g)
        ?.sort();
    expect(await heard()).toEqual(["MOCK-CLOCK", "USE-PNPM"]);
    expect(await heard({ persona: { name: "other", prompt: "Be other." } })).toEqual(["USE-PNPM"]);
    expect(await heard({ repository: "another" })).toBeUndefined();
    tasks.forgetDiscovery(repository, tasks.discoveries(repository).find(({ persona }) => !persona).id);
    expect(await heard()).toEqual(["MOCK-CLOCK"]);
  });
});

describe("caps", () => {
  it("stop an agent that never signals at the default, and hold across a resume", async () => {
    const { server, tasks, run, resume } = await setUp([]);
    server.play(() =>
      server.requests.length % 2 ? write(`f${server.requests.length}`, "x") : { text: "More to do." },
    );
    const { id, status, iterations } = await run();
    expect([status, iterations]).toEqual(["exhausted", 10]);
    expect((await resume(id)).reason).toContain("--max-iterations");
    await tasks.revise(id, { maxIterations: 11 });
    expect(await resume(id)).toMatchObject({ status: "exhausted", iterations: 11 });
    expect(server.requests).toHaveLength(22);
  });

  it("stop a task whose iterations change nothing, whatever its checks write", async () => {
    const { run } = await setUp(() => DONE);
    const task = await run({ checks: ["echo $$ >> log; mktemp out.XXXXXX; false"] });
    expect(task).toMatchObject({
      status: "exhausted",
      iterations: 3,
      reason: expect.stringContaining("No file changed"),
    });
  });

  it("on money hold across iterations, and stop one that is under way", async () => {
    const calls = { ...write("b", "b"), ...dollars(0.25) };
    const { server, run } = await setUp([{ text: "One.", ...dollars(0.5) }, ...Array(9).fill(calls)]);
    const task = await run({ model, budgetUsd: 0.9 });
    expect(task).toMatchObject({
      status: "exhausted",
      iterations: 2,
      cost_usd: 1,
      reason: expect.stringContaining("--budget-usd"),
    });
    expect(server.requests).toHaveLength(3);
  });

  it("on money do not throw away work that is complete", async () => {
    const { run } = await setUp([{ ...DONE, ...dollars(0.5) }]);
    expect(await run({ model, budgetUsd: 0.1, checks: ["true"] })).toMatchObject({ status: "done", cost_usd: 0.5 });
  });

  it("on time stop the agent, and hold across a resume", async () => {
    const { run, resume, of } = await setUp(() => hang);
    const task = await run({ timeout: "1s" });
    expect(task).toMatchObject({ status: "exhausted", reason: expect.stringContaining("--timeout") });
    const tried = of("iteration").length;
    expect((await resume(task.id)).status).toBe("exhausted");
    expect(of("iteration")).toHaveLength(tried);
  });
});

describe("a rate limit", () => {
  it("is waited out and costs no iteration, while a file that mentions one does nothing", async () => {
    const read = { calls: [{ name: "Read", input: { file_path: "limit.txt" } }] };
    const script = [apiError(429, "rate_limit_error", "slow"), read, { text: `429 rate limit reached. ${DONE.text}` }];
    const { server, run, of } = await setUp(script, {
      "limit.txt": "API Error: 429 rate_limit_error. You've hit your limit",
    });
    expect(await run({ description: "THE-TASK", maxIterations: 1 })).toMatchObject({ status: "done", iterations: 1 });
    expect(of("rate_limited")).toHaveLength(1);
    expect(server.requests[2].prompt).toMatch(/THE-TASK.*hit your limit/s);
  });
});

describe("a failure", () => {
  it("to log in, or to find Claude Code, ends the task at once and can be resumed", async () => {
    const { server, run, resume } = await setUp(() => apiError(401, "authentication_error", "no"));
    const task = await run({}, { config: { executable: "/no/claude" } });
    expect(task).toMatchObject({ status: "failed", iterations: 0, reason: expect.stringContaining("/no/claude") });
    expect(await resume(task.id)).toMatchObject({
      status: "failed",
      iterations: 0,
      reason: expect.stringContaining("log in"),
    });
    server.play([DONE]);
    expect(await resume(task.id)).toMatchObject({ status: "done", iterations: 1 });
  });
});

describe("a fresh worktree", () => {
  const files = { ".gitignore": "node_modules\n", "check.js": 'require("dep"); require("fs").readFileSync(".env");' };

  it("that lacks node_modules or .env costs nothing, and works once the settings supply them", async () => {
    const { project, server, run, resume, committed } = await setUp([write("b.txt", "b"), DONE], files);
    project.write({ "node_modules/dep/index.js": "", ".env": "KEY=secret\n", "conf/x.local": "x" });
    const task = await run({ checks: ["node check.js"] });
    expect(task).toMatchObject({ status: "failed", reason: expect.stringMatching(/lacks node_modules.*tasks\.setup/) });
    const setup = ['ln -sfn "$REMORA_ROOT/node_modules" node_modules', "touch installed"];
    expect((await resume(task.id, { config: { setup } })).reason).toMatch(/lacks \.env.*tasks\.copy/);
    expect(server.requests).toEqual([]);
    expect(await resume(task.id, { config: { setup, copy: [".env", "**/*.local"] } })).toMatchObject({
      status: "done",
      verified: true,
    });
    expect(existsSync(join(task.worktree, "conf/x.local"))).toBe(true);
    expect(committed(task)).toEqual(["b.txt"]);
  });

  it("may lack what the task is to write, even where a check or a copy has left files", async () => {
    const writes = ["new.js", "made", "out/mine", "conf/new", "conf/secret"].map((path) => write(path, "// mine"));
    const { project, run, committed } = await setUp([...writes, DONE], { "conf/shared": "" });
    project.write({ "conf/secret": "" });
    const task = await run(
      { checks: ["mkdir -p out; touch made out/log; node ./new.js"] },
      { config: { copy: ["conf"] } },
    );
    expect(task.status).toBe("done");
    expect(committed(task)).toEqual(["conf/new", "made", "new.js", "out/mine"]);
  });

  it("copies folders and links, and nothing from outside the project", async () => {
    const { project, box, run } = await setUp(() => DONE);
    project.write({ "deps/real": "x", "../shared.env": "S=1" });
    symlinkSync("real", project.path("deps/link"));
    symlinkSync("../shared.env", project.path(".env"));
    const checks = ['test "$(readlink deps/link)" = real', "grep S=1 .env"];
    expect((await run({ checks }, { config: { copy: ["deps/", ".env", "absent"] } })).status).toBe("done");
    for (const path of ["../shared.env", box.home, ".git"])
      expect((await run({}, { config: { copy: [path] } })).reason).toContain("inside the project");
  });

  it("whose setup fails costs nothing", async () => {
    const { server, run } = await setUp([]);
    expect((await run({}, { config: { setup: ["exit 3"] } })).reason).toContain("tasks.setup");
    expect(server.requests).toEqual([]);
  });

  it("is made again from the branch if it was deleted", async () => {
    const { tasks, run, resume } = await setUp([write("b.txt", "b"), DONE, DONE]);
    const task = await run({ checks: ["test -f b.txt"] });
    rmSync(task.worktree, { recursive: true });
    await tasks.revise(task.id, { message: "Again" });
    expect((await resume(task.id)).status).toBe("done");
  });
});

describe("a check", () => {
  it("gets the task's ids, and the agent hears the start and end of a long output", async () => {
    const { server, run } = await setUp([bash("sh ids.sh"), DONE], {
      "ids.sh": 'echo "ids: $AXIOM_TASK_ID $AXIOM_AGENT_ID"',
    });
    const long = "sh ids.sh; seq 1 500000; printf '\\033[31mEND%s\\033[0m' ING >&2; false";
    const { id } = await run({ checks: ["sh ids.sh", long], maxIterations: 2 });
    expect(server.requests[1].prompt).toContain(`ids: ${id} implementer`);
    const output = server.requests[2].prompt.match(/<output>(.*)<\/output>/s)[1];
    expect(output).toMatch(new RegExp(`^\nids: ${id} implementer\n1\n.*left out.*500000\nENDING\n$`, "s"));
    expect(output.length).toBeLessThan(13_000);
  });

  it("that hangs fails, and is ended with what it started", async () => {
    const { server, run } = await setUp(() => DONE);
    const request = {
      checks: ["test -f pids && exit; sleep 600 & echo $! $$ > pids; wait"],
      maxIterations: 2,
      preflight: false,
    };
    const task = await run(request, { config: { command_timeout: "2s" } });
    expect(server.requests[1].prompt).toContain("tasks.command_timeout");
    expect((await pidsIn(join(task.worktree, "pids"))).filter(isRunning)).toEqual([]);
  });
});

describe("permissions", () => {
  it("cover edits in the worktree, the checks and the rules, and nothing else", async () => {
    const check = "(touch checked, && echo $((1 + 1)))";
    const { box, project, server, run, of } = await setUp([], { "ok.sh": "touch allowed", "no.sh": "touch refused" });
    const outside = [
      write(project.path("a.txt"), "changed"),
      write(join(box.dir, "x"), "x"),
      bash(`touch ${box.dir}/y`),
    ];
    server.play([
      bash(check),
      bash("sh ok.sh"),
      bash("sh no.sh"),
      bash(`${check}; sh no.sh`),
      ...outside,
      { text: "<axiom>BLOCKED:no</axiom>" },
    ]);
    const { worktree } = await run({ checks: [check], preflight: false }, { config: { allow: ["Bash(sh ok.sh)"] } });
    expect(["checked,", "allowed", "refused"].map((name) => existsSync(join(worktree, name)))).toEqual([
      true,
      true,
      false,
    ]);
    expect([project.read("a.txt"), existsSync(join(box.dir, "x")), existsSync(join(box.dir, "y"))]).toEqual([
      "a\n",
      false,
      false,
    ]);
    expect(of("refused")[0]).toMatchObject({ rule: "Bash(sh no.sh)" });
  });

  it("and hooks come from the project's Claude settings only once it is trusted", async () => {
    const settings = {
      permissions: { allow: ["Bash(sh go.sh)"] },
      hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] },
    };
    const files = {
      ".claude/settings.json": JSON.stringify(settings),
      "go.sh": "touch went",
      "CLAUDE.md": "HOUSE-RULE",
    };
    const { box, project, server, run, committed } = await setUp([], files);
    skipClaudeDialogs(box, project.root);
    const made = async (options: RunOptions) => {
      server.play([bash("sh go.sh"), DONE]);
      return committed(await run({}, options));
    };
    expect(await made({})).toEqual([""]);
    expect(await made({ trusted: true })).toEqual(["hooked", "went"]);
    expect(server.requests[2].prompt).toContain("HOUSE-RULE");
    expect(project.git("status", "--porcelain")).toBe("");
    project.write({ ".claude/settings.json": "{}" });
    expect(await made({ trusted: true })).toEqual([""]);
  });
});

describe("the commit", () => {
  it("passes the repository's hooks, whose complaint the agent hears", async () => {
    const { project, server, run, committed } = await setUp([write("b.txt", "b"), DONE, write("ok", ""), DONE]);
    writeFiles(project.root, { ".git/hooks/pre-commit": "#!/bin/sh\ntest -f ok || { echo HOOK-SAYS-NO; exit 1; }" });
    chmodSync(project.path(".git/hooks/pre-commit"), 0o755);
    expect(committed(await run())).toEqual(["b.txt", "ok"]);
    expect(server.requests[2].prompt).toContain("HOOK-SAYS-NO");
    server.play([write("b.txt", "b"), DONE, DONE]);
    expect(await run()).toMatchObject({
      status: "failed",
      iterations: 2,
      reason: expect.stringContaining("HOOK-SAYS-NO"),
    });
  });

  it("is made for a user whose git has no name, with the task's words as they are", async () => {
    const { box, project, run } = await setUp([write("é b.txt", "b"), DONE]);
    writeFiles(box.home, { ".gitconfig": "[user]\nuseConfigOnly = true\n" });
    const task = await run({ description: "Mend `café` $(touch x) #1\n\nMore." });
    expect(task.id).toMatch(/^mend-cafe-touch-x-1-more-[0-9a-f]{4}$/);
    expect(project.git("log", "-1", "--format=%B", task.branch)).toBe(
      `Mend \`café\` $(touch x) #1\n\nAll done.\n\nRemora-Task: ${task.id}`,
    );
  });
});

describe("several tasks", () => {
  it("run side by side, each only once, and a cancel ends one alone", async () => {
    const { server, tasks, create, resume, committed } = await setUp([]);
    const bothStarted = until(() =>
      ["ONE", "TWO"].every((word) => server.requests.some(({ prompt }) => prompt.includes(word))),
    );
    const replies = {
      ONE: [write("one", ""), hang],
      TWO: [write("two", ""), { text: [bothStarted, DONE.text] }],
    };
    server.play(({ prompt }) => replies[prompt.includes("ONE") ? "ONE" : "TWO"].shift());
    const [one, two] = await Promise.all([create({ description: "ONE" }), create({ description: "TWO" })]);
    const runs = [resume(one.id), resume(two.id)];
    await until(() => replies.ONE.length === 0);
    await expect(resume(one.id)).rejects.toMatchObject({ code: "task_running" });
    await expect(tasks.clean(one.id, { force: true })).rejects.toMatchObject({ code: "task_running" });
    expect((await tasks.cancel(one.id)).status).toBe("cancelled");
    expect((await Promise.all(runs)).map(({ status }) => status)).toEqual(["cancelled", "done"]);
    expect(committed(two)).toEqual(["two"]);
    server.play([DONE]);
    expect(committed(await resume(one.id))).toEqual(["one"]);
  });
});
