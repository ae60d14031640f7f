// The built hook, given what Claude Code would send it.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { hostSocketPath } from "@remora/config";
import { sessionsPath } from "@remora/config/internal";
import { remora } from "@remora/test-kit/commands";
import { CHECKOUT, TestProject } from "@remora/test-kit/sandbox";
import { until } from "@remora/test-kit/until";
import { sandbox } from "@remora/test-kit/vitest";
import { Wire } from "@remora/test-kit/wire";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { SessionRecords } from "../../../../packages/swarm/src/store/sessions.ts";

const HOOK = join(CHECKOUT, "apps/cli/bin/remora-feedback.js");
const lib = (price = "item", tax = "rate", body = "1") =>
  `def price(${price}):\n    return ${body}\n\n\ndef tax(${tax}):\n    return 2\n`;
const caller = (name, call) => `from lib import ${name}\n\n\ndef run():\n    return ${call}\n`;
const FILES = { "lib.py": lib(), "shop.py": caller("price", "price(1)"), "app/bill.py": caller("tax", "tax(1)") };

function sessionIn(box, project, session_id = "one", cwd = project.root) {
  let calls = 0;
  async function send(hook_event_name, fields = {}) {
    const input = JSON.stringify({ hook_event_name, session_id, cwd, ...fields });
    const env = { REMORA_FEEDBACK_MS: "9000", ...box.env, TMUX_PANE: "%7", TMUX: "/tmp/none/default,1,0" };
    const { stdout, stderr } = await execa(process.execPath, [HOOK, "claude"], { input, env, extendEnv: false });
    expect(stderr).toBe("");
    return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
  }
  /** Starts a call, and gives the function that ends it. */
  async function begin(tool_name, tool_input) {
    const call = { tool_name, tool_input, tool_use_id: `call${calls++}` };
    await send("PreToolUse", call);
    return async () => {
      await send("PostToolUse", call);
      return send("PostToolBatch", { tool_calls: [call] });
    };
  }
  async function use(tool, input, work) {
    const end = await begin(tool, input);
    await work();
    return end();
  }
  return {
    send,
    begin,
    use,
    read: (path) => send("PostToolBatch", { tool_calls: [{ tool_name: "Read", tool_input: { file_path: path } }] }),
    write: (path, text) => use("Write", { file_path: project.path(path) }, () => project.write({ [path]: text })),
    shell: (command) => use("Bash", { command }, () => execFileSync("sh", ["-c", command], { cwd, env: box.env })),
  };
}

function recordsOf(box, project) {
  const records = new SessionRecords(sessionsPath(box.env, project.root));
  box.defer(() => records.close());
  return records;
}

describe.each(["a host", "no host"])("with %s", (mode) => {
  it("tells notes once, breaks once, and holds a stop once", async () => {
    const box = sandbox();
    const project = box.project(FILES);
    const run = (...args) => remora(box, args, { cwd: project.root });
    await run("note", "lib.py::price", "In cents");
    await run("note", "lib.py::tax", "Rounded down");
    if (mode === "no host") await run("stop");
    project.write({ "lib.py": lib("item", "rate", "100") });
    const agent = sessionIn(box, project, "one", project.path("app"));

    expect(await agent.read("../lib.py")).toBe(
      [
        "Remora: notes that were left on this code.",
        '- lib.py::price (by user; stale: the code has changed since): "In cents"',
        '- lib.py::tax (by user): "Rounded down"',
      ].join("\n"),
    );
    expect(await agent.write("lib.py", lib("item", "rate", "200"))).toBe("");
    expect(await agent.shell("perl -pi -e 's/\\(item\\)/(item, unit)/' ../lib.py")).toBe(
      "Remora: your latest edits broke 1 place.\n- def price(item) is now def price(item, unit)\n  shop.py:5",
    );
    expect(await agent.write("lib.py", lib("item, unit", "rate", "300"))).toBe("");
    expect(await agent.send("Stop")).toContain("leave 1 place broken.\n- def price(item) is now");
    expect(await agent.send("Stop")).toBe("");
    expect(recordsOf(box, project).all()).toMatchObject([{ agent: "claude", pane: "%7", breaksLeft: 1, turns: 1 }]);
    await agent.send("UserPromptSubmit");
    expect(await agent.send("Stop")).toBe("");
    expect(existsSync(hostSocketPath(box.env, project.root))).toBe(mode === "a host");
    expect(readdirSync(dirname(sessionsPath(box.env, project.root))).join()).not.toContain("clashes");
  });

  it("tells both agents of a clash once, and no bystander, and holds no stop for it", async () => {
    const box = sandbox();
    const main = box.project(FILES);
    main.git("worktree", "add", "-q", "../side");
    const side = new TestProject(join(box.dir, "side"), box.env);
    const [first, second] = [sessionIn(box, side), sessionIn(box, main)];
    const bystander = sessionIn(box, main, "other");
    if (mode === "a host") await remora(box, ["index"], { cwd: main.root });
    const opening = "Remora: your edits would clash with another worktree's, once the two are merged.";
    const cause = "run: def price(item) is now def price(item, unit)";

    expect(await first.write("till.py", caller("price", "price(2)"))).toBe("");
    let told = await second.write("lib.py", lib("item, unit"));
    // A host answers before it searches.
    if (mode === "a host") told = await until(() => second.read("lib.py"));
    expect(told).toContain(`${opening}\n- till.py:5: this worktree breaks side: ${cause}`);
    expect(await first.read("till.py")).toBe(`${opening}\n- till.py:5: main breaks this worktree: ${cause}`);
    expect(await first.write("till.py", `\n${caller("price", "price(2)")}`)).toBe("");
    expect(await second.read("lib.py")).toBe("");
    expect(await bystander.write("README.md", "Prices\n")).toBe("");
    expect(await first.send("Stop")).toBe("");
  });
});

it("blames a session for nothing that was there before, or that the user or another agent did", async () => {
  const box = sandbox();
  const project = box.project({ ...FILES, "old.py": caller("price", "price()") });
  await remora(box, ["index"], { cwd: project.root });
  const [one, two] = [sessionIn(box, project, "one"), sessionIn(box, project, "two")];

  expect(await one.write("lib.py", lib("item", "rate", "7"))).toBe("");
  const user = () => project.write({ "lib.py": lib("item", "rate, year", "7") });
  expect(await one.use("Bash", { command: "npm test 2>&1 | tail" }, user)).toBe("");
  const other = async () => expect(await two.write("shop.py", caller("price", "price(1, 2)"))).toContain("shop.py:5");
  expect(await one.use("Bash", { command: "make" }, other)).toBe("");
  expect(await one.write("lib.py", lib("item", "rate, year", "8"))).toBe("");
  expect(await one.send("Stop")).toBe("");

  expect(recordsOf(box, project).changes("claude:one", "session")).toEqual([
    { path: "lib.py", before: lib("item", "rate, year"), after: lib("item", "rate, year", "8") },
  ]);
});

it("leaves to the user a file that their editor saves while a command runs, and tells the editor of a turn's end", async () => {
  const box = sandbox();
  const project = box.project(FILES);
  await remora(box, ["index"], { cwd: project.root });
  const editor = await Wire.open(hostSocketPath(box.env, project.root));
  const agent = sessionIn(box, project);
  const told = await agent.use("Bash", { command: "make" }, async () => {
    const text = lib("item, unit");
    await editor.call("buffer.update", { path: "lib.py", version: 1, text, modified: true });
    project.write({ "lib.py": text, "made.txt": "made\n" });
    await editor.call("buffer.changed", { path: "lib.py" });
  });
  expect([told, await agent.send("Stop")]).toEqual(["", ""]);
  await expect
    .poll(() => editor.received.find(({ method }) => method === "session.turn_ended")?.params)
    .toEqual({ session_id: "claude:one", agent: "claude", files: 1, breaks: 0 });
});

it("leaves to the user what they save in a file while an edit of it waits for permission", async () => {
  const box = sandbox();
  const project = box.project(FILES);
  await remora(box, ["index"], { cwd: project.root });
  const editor = await Wire.open(hostSocketPath(box.env, project.root));
  const [saved, edited] = [lib("item", "rate, year"), lib("item", "rate, year", "7")];
  const told = await sessionIn(box, project).use("Edit", { file_path: "lib.py" }, async () => {
    await editor.call("buffer.update", { path: "lib.py", version: 1, text: saved, modified: true });
    project.write({ "lib.py": saved });
    await editor.call("buffer.changed", { path: "lib.py" });
    project.write({ "lib.py": edited });
  });
  expect(told).toBe("");
  expect(recordsOf(box, project).changes("claude:one", "turn")).toEqual([
    { path: "lib.py", before: saved, after: edited },
  ]);
});

it("blames a session for nothing that a stash or a rebase brings, and for its edit of a file that another was refused", async () => {
  const box = sandbox();
  const project = box.project(FILES);
  project.git("switch", "-qc", "other");
  project.write({ "lib.py": lib("item", "rate, year") });
  project.commit("Another's work");
  project.git("switch", "-q", "main");
  project.write({ "lib.py": `# Mine\n${lib()}`, "shop.py": caller("price", "price()") });
  const agent = sessionIn(box, project);

  expect(await agent.shell("git stash -u")).toBe("");
  expect(await agent.shell("git stash pop")).toBe("");
  expect(await agent.shell("git commit -qam 'Mine' && git rebase other 2>&1 | tail -1")).toBe("");
  expect(project.read("lib.py")).toMatch(/Mine.*year/s);
  await sessionIn(box, project, "two").begin("Edit", { file_path: "lib.py" });
  expect(await agent.shell("git stash list && perl -pi -e 's/def price/def cost/' lib.py")).toContain("shop.py:1");
});

it("tells at the next hook what it found too late for the last, with no host", async () => {
  const box = sandbox();
  const project = box.project(FILES);
  const agent = sessionIn(box, project);
  const call = { tool_name: "Write", tool_input: { file_path: "lib.py" }, tool_use_id: "slow" };
  await agent.send("PreToolUse", call);
  project.write({ "lib.py": lib("item, unit") });
  await agent.send("PostToolUse", call);
  // Git holds the analysis up until the hook has given up.
  const [gate, PATH] = [join(box.dir, "gate"), box.env.PATH];
  const git = `#!/bin/sh\nuntil [ -e ${gate} ]; do sleep 0.1; done\nPATH=${PATH} exec git "$@"\n`;
  writeFileSync(join(box.home, "git"), git, { mode: 0o755 });
  Object.assign(box.env, { PATH: `${box.home}:${PATH}`, REMORA_FEEDBACK_MS: "2000" });
  expect(await agent.send("PostToolBatch", { tool_calls: [call] })).toBe("");
  writeFileSync(gate, "");
  const records = recordsOf(box, project);
  await expect.poll(() => records.get("claude:one").lateReport).toBeDefined();

  Object.assign(box.env, { PATH, REMORA_FEEDBACK_MS: "9000" });
  expect(await agent.read("shop.py")).toContain("shop.py:5");
  expect(await agent.read("shop.py")).toBe("");
});

it("counts an edit that the same command commits, and not what a switch of branches brings", async () => {
  const box = sandbox();
  const project = box.project(FILES);
  project.git("switch", "-qc", "other");
  project.write({ "lib.py": lib("item", "rate, year") });
  box.env.GIT_COMMITTER_DATE = "2020-01-01T00:00:00Z";
  project.commit("Another's work");
  delete box.env.GIT_COMMITTER_DATE;
  project.git("switch", "-q", "main");
  const agent = sessionIn(box, project);

  expect(await agent.shell("git switch -q other")).toBe("");
  expect(await agent.shell("git mv lib.py prices.py && git commit -qm Move")).toContain("shop.py:1");
});

it("works in a worktree, writes nothing into the repository, and lets a mended session stop", async () => {
  const box = sandbox();
  const main = box.project(FILES);
  main.git("worktree", "add", "-q", "../side");
  const side = new TestProject(join(box.dir, "side"), box.env);
  const listing = () =>
    readdirSync(main.root, { recursive: true }).map((path) => `${path} ${statSync(main.path(path)).mtimeMs}`);
  const before = listing();
  const agent = sessionIn(box, side);

  expect(await agent.shell("echo 'def tax(rate): pass' > lib.py")).toContain("price was removed from lib.py");
  expect(await agent.write("shop.py", "def run():\n    return 1\n")).toBe("");
  expect(await agent.send("Stop")).toBe("");
  expect(listing()).toEqual(before);
  expect(side.git("status", "--porcelain", "--ignored")).toBe("M lib.py\n M shop.py");
});

it("bounds its list, puts real callers before tests, and follows remora.yaml", async () => {
  const box = sandbox();
  const tests = Array.from({ length: 40 }, (_, at) => [`app/test_${at}.py`, caller("price", "price(1)")]);
  const project = box.project({ ...FILES, ...Object.fromEntries(tests), "remora.yaml": "feedback: {on_stop: false}" });
  await remora(box, ["note", "lib.py::tax", "Rounded down"], { cwd: project.root });
  const agent = sessionIn(box, project);
  box.configure({ feedback: { notes: false } });

  const text = await agent.write("lib.py", lib("item, unit"));
  expect(text).toMatch(/^Remora: your latest edits broke 41 places.\n.*\n {2}shop.py:5, .*\nLeft out: 29 more places/);
  expect(await agent.send("Stop")).toBe("");
  box.configure({ feedback: { notes: false, broken: false } });
  expect(await agent.write("lib.py", lib("item, unit", "rate, year"))).toBe("");
});

it("prints nothing and succeeds on bad input, a damaged record, and a host that never answers", async () => {
  const box = sandbox();
  const project = box.project(FILES);
  for (const input of ["", "{", "null", '{"hook_event_name":"Stop","session_id":"a","cwd":"/no/such/folder"}']) {
    const outcome = await execa(process.execPath, [HOOK, "claude"], { input, env: box.env, extendEnv: false });
    expect(outcome).toMatchObject({ exitCode: 0, stdout: "", stderr: "" });
  }
  const agent = sessionIn(box, project);
  await agent.begin("Write", { file_path: "lib.py" });
  writeFileSync(sessionsPath(box.env, project.root), "not a database".repeat(100));
  expect(await agent.write("lib.py", lib("item, unit"))).toContain("shop.py:5");

  const silent = createServer(() => {}).listen(hostSocketPath(box.env, project.root));
  box.defer(() => silent.close());
  box.env.REMORA_FEEDBACK_MS = "";
  expect(await agent.send("Stop")).toBe("");
});

it("forgets old sessions and their texts", () => {
  const box = sandbox();
  const records = recordsOf(box, box.project({}));
  const now = Date.now();
  const keep = (id, time) =>
    records.update(id, "claude", time, ({ changes }) => {
      changes.session = [{ path: "a.py", before: null, after: records.keep(id) }];
      return changes.session[0].after;
    });
  const [old, recent] = [keep("old", now - 15 * 86_400_000), keep("recent", now)];
  records.prune(now);
  expect(records.all().map(({ id }) => id)).toEqual(["recent"]);
  expect([records.text(old), records.text(recent)]).toEqual([null, "recent"]);
});
