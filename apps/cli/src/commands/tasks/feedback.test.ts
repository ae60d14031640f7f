import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { dataHome, sessionsPath } from "@remora/config/internal";
import { bash, claudeEnv, startAnthropicServer, write } from "@remora/test-kit/anthropic";
import { remora } from "@remora/test-kit/commands";
import { writeFiles } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

const DONE = { text: "<axiom>COMPLETE</axiom>" };
const lib = (parameters) => `def price(${parameters}):\n    return 1\n`;
const CALLER = "from lib import price\n\n\ndef pay():\n    return price(1)\n";
const LOOK_UP = { calls: [{ name: "mcp__remora__read_agent", input: { agent: "lib.py::price" } }] };

/** `told` has, for each request to the model, the feedback that is new in it. */
async function setUp(replies) {
  const box = sandbox();
  const project = box.project({ "lib.py": lib("item"), "shop.py": CALLER });
  const told = [];
  let known = 0;
  const server = await startAnthropicServer(box, ({ prompt }) => {
    const all = prompt.match(/Remora: .*(\n(- | {2}|Please).*)*/g) ?? [];
    told.push(all.slice(known).join("\n"));
    known = all.length;
    return replies.shift();
  });
  const env = { ...claudeEnv(box, server), REMORA_FEEDBACK_MS: "9000" };
  const cli = (args, cwd = project.root) => remora(box, args, { cwd, env });
  const run = async (...args) => JSON.parse((await cli(["run", "work", "--json", ...args])).stdout);
  const indexes = () =>
    readdirSync(join(dataHome(box.env), "swarm"), { recursive: true }).filter((path) => /index-/.test(path));
  await cli(["note", "lib.py::price", "In cents"]);
  await cli(["stop"]);
  return { box, project, told, cli, run, indexes };
}

it("tells a task each note, break and clash once beside the installed hook, and leaves only the notes behind", async () => {
  const { box, project, told, cli, run, indexes } = await setUp([
    bash("cat lib.py"),
    bash("perl -pi -e 's/item/item, unit/' lib.py"),
    LOOK_UP,
    DONE,
    DONE,
  ]);
  writeFiles(box.home, { ".claude/settings.json": "{}\n" });
  expect(await cli(["setup", "--yes", "claude", "feedback"])).toMatchObject({ exitCode: 0 });
  project.write({ "till.py": CALLER });
  const ownIndexes = indexes().filter((path) => path.endsWith(".db"));

  const task = await run("--allow", "Bash");
  // The second iteration is the task's own gate.
  expect(task).toMatchObject({ status: "done", iterations: 2 });
  expect(told).toEqual([
    "",
    'Remora: notes that were left on this code.\n- lib.py::price (by user): "In cents"',
    `Remora: your latest edits broke 1 place.
- def price(item) is now def price(item, unit)
  shop.py:5
Remora: your edits would clash with another worktree's, once the two are merged.
- till.py:5: this worktree breaks main: pay: def price(item) is now def price(item, unit)`,
    "",
    "",
  ]);

  const stored = () => [
    indexes().filter((path) => !path.startsWith(ownIndexes[0])).length > 0,
    existsSync(sessionsPath(box.env, task.worktree)),
  ];
  await cli(["tasks", "clean", task.id]);
  expect(stored()).toEqual([true, true]);
  expect(await cli(["tasks", "clean", "--force", task.id])).toMatchObject({ exitCode: 0, stderr: "" });
  expect(stored()).toEqual([false, false]);
  expect((await cli(["note", "lib.py::price"])).stdout).toContain("In cents");
});

it("follows the switches, and keeps a merged task's index if it holds a letter", async () => {
  const { box, project, told, cli, run, indexes } = await setUp([write("lib.py", lib("item, unit=1")), DONE]);
  box.configure({ feedback: { notes: false, clashes: false } });
  project.write({ "lib.py": lib("thing") });
  const task = await run();
  expect(told).toEqual(["", ""]);

  project.git("restore", "lib.py");
  expect(await cli(["send", "lib.py::price", "Why a unit?"], task.worktree)).toMatchObject({ exitCode: 0 });
  await cli(["stop"], task.worktree);
  expect(await cli(["tasks", "merge", task.id])).toMatchObject({ exitCode: 0 });
  expect([task.worktree, sessionsPath(box.env, task.worktree)].filter(existsSync)).toEqual([]);
  expect(indexes().filter((path) => path.endsWith(".db"))).toHaveLength(2);
});
