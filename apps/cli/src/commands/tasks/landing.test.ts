import { execFileSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { claudeEnv, startAnthropicServer, write } from "@remora/test-kit/anthropic";
import { REMORA, remora } from "@remora/test-kit/commands";
import { isRunning, pidsIn } from "@remora/test-kit/processes";
import { until } from "@remora/test-kit/until";
import { sandbox } from "@remora/test-kit/vitest";
import { execa } from "execa";
import { expect, it } from "vitest";

const DONE = { text: "<axiom>COMPLETE</axiom>" };
const RESOLVED = { text: "<axiom>RESOLVED</axiom>" };
const lib = (name: string) => `export function ${name}(n) {\n  return n * 2;\n}\n`;
const user = (name: string) =>
  `import { ${name} } from "./lib.mjs";\nexport function use() {\n  return ${name}(1);\n}\n`;

/** Each task plays the script that its description names. */
async function setUp(scripts: Record<string, object[]>) {
  const box = sandbox();
  const project = box.project({ "lib.mjs": lib("twice"), "main.mjs": user("twice"), "news.txt": "old\n" });
  const nameOf = ({ prompt }) => /Your task:\n(\w+)/.exec(prompt)?.[1];
  const server = await startAnthropicServer(box, (request) => scripts[nameOf(request)]?.shift() ?? { text: "?" });
  const env = claudeEnv(box, server);
  const cli = (...args: string[]) => remora(box, args, { cwd: project.root, env });
  const json = async (...args: string[]) => {
    const { stdout, stderr } = await cli(...args, "--json");
    expect(stdout, stderr).not.toBe("");
    return JSON.parse(stdout);
  };
  const start = (...args: string[]) => {
    const child = execa(process.execPath, [REMORA, ...args], {
      cwd: project.root,
      env,
      extendEnv: false,
      reject: false,
    });
    box.defer(() => child.kill("SIGKILL"));
    return child;
  };
  const heard = (name: string) => server.requests.findLast((request) => nameOf(request) === name).prompt;
  const ended = async (id: string) => {
    await cli("tasks", "log", id, "--follow");
    return json("tasks", "show", id);
  };
  return { box, project, server, cli, json, start, heard, ended };
}

it("lands a chain, a conflict and a break that git cannot see, and every commit of main passes", async () => {
  const check = 'for file in *.mjs; do node "$file" || exit; done';
  const { box, project, cli, json, start, heard } = await setUp({
    rename: [
      { calls: [write("lib.mjs", lib("double")), write("news.txt", "renamed\n")].flatMap(({ calls }) => calls) },
      { calls: [{ name: "mcp__remora__read_agent", input: { agent: "lib.mjs::double" } }] },
      DONE,
      write("main.mjs", user("double")),
      DONE,
    ],
    caller: [write("caller.mjs", user("twice")), DONE, RESOLVED, write("caller.mjs", user("double")), RESOLVED],
    news: [write("news.txt", "news\n"), DONE, RESOLVED, write("news.txt", "renamed\nnews\n"), RESOLVED, RESOLVED],
    sequel: [write("sequel.txt", "more\n"), DONE],
  });
  // With no checks, it is the analyser that holds it.
  expect(await json("run", "rename")).toMatchObject({ status: "done", iterations: 2, reason: null });
  expect(heard("rename")).toMatch(/function double.*no longer fit.*main.mjs:\d+:\d+/s);
  await json("run", "caller");
  const pause = 'test -f "$HOME/pause" || exit 0; echo $$ > "$HOME/pids"; exec sleep 600';
  await json("run", "news", "--check", check, "--check", pause);
  await json("run", "sequel", "--after", "news", "--check", "grep news news.txt");

  const first = await cli("tasks", "merge", "rename", "sequel", "caller", "news", "--json");
  expect(first.exitCode).toBe(1);
  expect(first.stdout.split("\n").map((line) => JSON.parse(line))).toMatchObject([
    { into: "main", removed: true },
    { reason: expect.stringContaining("conflicts with main in news.txt") },
    { reason: expect.stringMatching(/the work of news-\w+, which is not in main/) },
    { reason: expect.stringMatching(/broken:\ncaller.mjs:\d+:\d+: .*twice/) },
  ]);

  const before = project.git("rev-parse", "HEAD");
  project.write({ "main.mjs": "// typing" });
  writeFileSync(join(box.home, "pause"), "");
  const killed = start("tasks", "merge", "--fix", "news");
  const pids = await pidsIn(join(box.home, "pids"));
  killed.kill("SIGKILL");
  await until(() => !pids.some(isRunning));
  expect(project.git("rev-parse", "HEAD")).toBe(before);
  expect(heard("news")).toMatch(/UU news.txt.*markers are left at news.txt:1/s);
  rmSync(join(box.home, "pause"));

  const second = await cli("tasks", "merge", "--fix", "sequel", "caller", "news");
  expect(second.exitCode, second.stdout + second.stderr).toBe(0);
  expect(second.stdout).not.toContain("Refused");
  expect([project.read("news.txt"), project.read("main.mjs")]).toEqual(["renamed\nnews\n", "// typing"]);
  expect([existsSync(project.path("sequel.txt")), (await json("tasks")).tasks]).toEqual([true, []]);
  const commits = project.git("rev-list", "--first-parent", "HEAD").split("\n");
  expect(commits).toHaveLength(5);
  for (const commit of commits) {
    project.git("checkout", "--quiet", "--force", commit);
    execFileSync("sh", ["-c", check], { cwd: project.root });
  }
}, 240_000);

it("keeps a queue through a shutdown and a cancelled parent, and what was detached stays so", async () => {
  const { box, server, cli, json, start, ended } = await setUp({
    parent: [{ text: ["Thinking.", new Promise(() => {})] }, write("b.txt", "b"), DONE],
    child: [DONE],
  });
  box.configure({ tasks: { max_running: 1 } });
  const parent = await json("run", "parent", "--detach");
  const reasonOf = async (name: string) => (await json("tasks")).tasks.find(({ id }) => id.startsWith(name))?.reason;
  const other = await json("run", "other", "--detach");
  expect(other).toMatchObject({ status: "queued", reason: expect.stringContaining("max_running is 1") });
  expect(await json("tasks", "cancel", other.id)).toMatchObject({ status: "cancelled", iterations: 0 });

  const waiting = start("run", "child", "--after", parent.id, "--check", "cat b.txt");
  await new Promise((resolve) => waiting.stdout.once("data", resolve));
  waiting.kill("SIGTERM");
  await waiting;
  await until(() => server.requests.length > 0);
  await cli("tasks", "cancel", parent.id);
  expect(await reasonOf("child")).toContain(`${parent.id}, which is cancelled`);

  expect(await json("tasks", "resume", parent.id)).toMatchObject({ status: "running" });
  expect(await ended(parent.id)).toMatchObject({ status: "done" });
  await until(async () => (await json("tasks", "show", "child")).status !== "queued");
  expect(await ended("child")).toMatchObject({ status: "done", verified: true, after: [parent.id] });
}, 240_000);
