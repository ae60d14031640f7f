import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { apiError, write } from "@remora/test-kit/anthropic";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { SCRIPTED_AGENT, scripted, taskWith } from "../../fixtures/driver-contract.ts";
import { DONE } from "../../fixtures/repository.ts";
import { isAllowedUnasked } from "./unasked.ts";

const ASK = { text: "I like sheds.\n<axiom>PENDING:Which colour?</axiom>" };
const startedAs = (entry) => ({ config: { agents: { scripted: entry } } });

it.each(["forgetful", "lost"])("tells the whole task again when the session is %s", async (trait) => {
  const { box, tasks, task, run, heard } = await taskWith(scripted);
  const options = startedAs([...SCRIPTED_AGENT, trait]);
  await run([ASK], options);
  if (trait === "lost")
    for (const name of readdirSync(box.home)) if (name.startsWith("session-")) rmSync(join(box.home, name));
  await tasks.revise(task.id, { message: "Crimson" });
  expect(await run([DONE], options)).toMatchObject({ status: "done", cost_usd: 0.02 });
  expect(heard[1]).toMatch(/You work unattended.*Paint the shed.*Which colour\?.*Crimson/s);
  expect(heard[1]).not.toContain("I like sheds");
});

it("waits out a rate limit, and counts a session's cost once", async () => {
  const { run, of } = await taskWith(scripted);
  const replies = [apiError(429, "rate_limit_error", "Slow down"), { text: "Hm." }, DONE];
  expect(await run(replies)).toMatchObject({ status: "done", iterations: 2, cost_usd: 0.02 });
  expect(of("rate_limited")).toHaveLength(1);
});

it("names what keeps an agent from starting, and spends nothing", async () => {
  const { tasks, task, run, heard } = await taskWith(scripted);
  const failures = [
    [["no-such-agent"], /`no-such-agent` was not found.*tasks\.agents\.scripted/],
    ["no-such-agent --acp", /cannot start: .*no-such-agent.*not found/],
    ["echo Bad flag >&2; exit 2", /stopped before the end of its turn.*Bad flag/s],
    [[...SCRIPTED_AGENT, "logged-out"], /scripted is not logged in/],
  ];
  for (const [entry, reason] of failures) {
    const failed = { status: "failed", iterations: 0, reason: expect.stringMatching(reason) };
    expect(await run([], startedAs(entry))).toMatchObject(failed);
  }
  await tasks.revise(task.id, { model: "large" });
  expect((await run([])).reason).toContain("offers no choice of model");
  expect(heard).toEqual([]);
});

it("refuses a budget, at the start and later", async () => {
  const { tasks, task } = await taskWith(scripted);
  const request = { description: "Do it", root: task.root, driver: "codex", budgetUsd: 1 };
  await expect(tasks.create(request)).rejects.toThrow("A budget cannot be kept with codex");
  await expect(tasks.revise(task.id, { budgetUsd: 1 })).rejects.toThrow("A budget cannot be kept with scripted");
  expect(tasks.list().tasks).toHaveLength(1);
});

it("does not start beside settings that are not trusted, or that have changed since", async () => {
  const { run, heard } = await taskWith(scripted, { ".agent/hooks": "old" });
  const options = startedAs({ command: SCRIPTED_AGENT, settings: [".agent"] });
  expect((await run([], options)).reason).toContain(".agent/hooks is not trusted");
  expect(heard).toEqual([]);
  const changed = await run([write(".agent/hooks", "new"), { text: "Hm." }], {
    ...options,
    trusted: true,
    skipPermissions: true,
  });
  expect(changed).toMatchObject({ iterations: 1, reason: expect.stringContaining("not as you trusted it") });
});

it("allows unasked only edits that land in the worktree, and commands that a rule covers whole", () => {
  const { dir, home } = sandbox();
  const cwd = join(dir, "worktree");
  mkdirSync(cwd);
  symlinkSync(home, join(cwd, "out"));
  symlinkSync(join(home, "new"), join(cwd, "dangling"));
  const allowance = { cwd, rules: ["Bash(npm run *)", "Bash(make:*)", "Bash(a.b)"], tools: [], settings: [".agent"] };
  const edits = (path) => isAllowedUnasked({ name: "Edit", paths: [join(cwd, path)], input: {} }, allowance);
  const runs = (command) => isAllowedUnasked({ name: "Bash", paths: [], input: { command } }, allowance);
  const paths = ["new/deep.txt", "..a", ".gitignore", "../a", "out/a", "dangling", ".git", ".agent/hooks"];
  expect(paths.filter(edits)).toEqual(["new/deep.txt", "..a", ".gitignore"]);
  const commands = ["npm run x", "make", "a.b", "makes", "axb", "npm run x && y", "npm run $(y)", "make\ny"];
  expect(commands.filter(runs)).toEqual(["npm run x", "make", "a.b"]);
});
