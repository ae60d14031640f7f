import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findProject } from "@remora/config";
import { dataHome, projectIds } from "@remora/config/internal";
import { claudeEnv, startAnthropicServer, write } from "@remora/test-kit/anthropic";
import { remora } from "@remora/test-kit/commands";
import { PLUGIN } from "@remora/test-kit/neovim";
import { CHECKOUT, writeFiles } from "@remora/test-kit/sandbox";
import { hostSockets } from "@remora/test-kit/servers";
import { TestTmux } from "@remora/test-kit/tmux";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { AGENDA, DATES, onEachNeovim } from "./rig.ts";

const RECORD = JSON.parse(readFileSync(join(CHECKOUT, "packages/tasks/src/fixtures/task-format-1.json"), "utf8"));
const ZONED = DATES.replace("format_date(moment)", "format_date(moment, zone)");
const CALLER = "from dates import format_date\n\n\ndef stamp(day):\n    return format_date(day)\n";

/** Stores a done task with one commit, for which no agent is needed. */
function addTask(box, project, id, files, fields = {}) {
  const [worktree, branch] = [join(dataHome(box.env), "worktrees", id), `remora/${id}`];
  project.git("worktree", "add", "-qb", branch, worktree);
  writeFiles(worktree, files);
  const git = (...args) => project.git("-C", worktree, ...args);
  git("add", "-A");
  git("commit", "-qm", "Work", "--allow-empty");
  const { repository } = projectIds(findProject(project.root));
  const place = { id, root: project.root, repository, branch, worktree, base_branch: "main" };
  const state = { status: "done", verified: true, reason: null, checks: [], created_at: Date.now() / 1000 };
  const record = { ...RECORD, ...place, ...state, base_commit: project.git("rev-parse", "HEAD"), ...fields };
  writeFiles(dataHome(box.env), { [`tasks/${id}/task.json`]: JSON.stringify(record) });
  return git;
}

onEachNeovim(({ stage }) => {
  it("lists tasks live with their clashes, shows a log and merges, all with no host", async () => {
    const { box, project, launch } = await stage({ files: { "dates.py": DATES } });
    const nvim = await launch({ args: [], width: 120 });
    await nvim.keys(":RemoraTasks<CR>");
    await nvim.sees("There are no tasks.");
    await nvim.keys("?");
    await nvim.sees(/M +Merge it, and have its agent mend/);
    await nvim.keys("q");

    addTask(box, project, "zones", { "dates.py": ZONED }, { description: "Zones | %{1} \x1b[2J\nplease" });
    addTask(box, project, "stamp", { "stamp.py": CALLER });
    const entry = { at: 1, type: "text", text: "All <CR> done" };
    writeFiles(dataHome(box.env), { "tasks/zones/log.jsonl": `${JSON.stringify(entry)}\n` });
    await nvim.sees(/Zones \| %\{1\} \\x1b\[2J please\n +! stamp.py:5: remora\/zones breaks remora\/stamp/);
    await nvim.keys("gg<CR>");
    await nvim.sees(/Log of zones.*All <CR> done/s);

    await nvim.keys("qm");
    await nvim.sees("Merge zones into main?");
    await nvim.keys("1<CR>");
    await nvim.sees(/^stamp +done.*Merged zones into main\./ms);
    expect(project.read("dates.py")).toBe(ZONED);
    await nvim.keys("ggm");
    await nvim.sees("Merge stamp into main?");
    await nvim.keys("1<CR>");
    await nvim.sees(/→ Nothing was merged.*stamp.py:5:.*press M in :RemoraTasks/s);
    expect([existsSync(project.path("stamp.py")), hostSockets(box), await nvim.isBlocked()]).toEqual([
      false,
      [],
      false,
    ]);
  });

  it("reviews a task's commit alone, keeps comments that it cannot send, and finishes a merge without Neovim", async () => {
    const { box, project, launch } = await stage();
    const waits = 'touch "$HOME/checking"; until test -f "$HOME/go"; do sleep 0.1; done; echo passed';
    addTask(box, project, "zones", { "dates.py": DATES.replace("%H:%M", "%H.%M") }, { checks: [waits] });
    project.write({ "later.py": "x = 1\n" });
    project.commit("Later");
    const nvim = await launch({ args: [] });
    await nvim.keys(":RemoraTasks<CR>");
    await nvim.sees("zones");
    await nvim.keys("r");
    await nvim.sees(/zones \(done\) +1 change .*modified format_time/s);
    box.configure({ tasks: { max_iterations: "many" } });
    await nvim.keys("cKeep the colon<C-s>");
    await nvim.sees("Comments (1)");
    await nvim.keys("p");
    await nvim.sees("No task runs until");
    await nvim.sees("Comments (1)");

    box.configure({});
    await nvim.keys("m");
    await nvim.sees("Merge zones into main?");
    await nvim.keys("1<CR>");
    await nvim.sees("→ Merging…");
    await expect.poll(() => existsSync(join(box.home, "checking"))).toBe(true);
    expect(await nvim.messages()).not.toContain("host went away");
    await nvim.kill();
    writeFiles(box.home, { go: "" });
    await expect.poll(() => existsSync(join(dataHome(box.env), "tasks/zones"))).toBe(false);
    expect(project.read("dates.py")).toContain("%H.%M");
  });
});

it("has `remora tasks` show clashes, and a merge warn of a submodule that stays behind", async () => {
  const box = sandbox();
  const project = box.project({ "dates.py": DATES });
  const cli = (...args) => remora(box, ["tasks", ...args], { cwd: project.root });
  const lib = (...args) => project.git("-C", "lib", ...args);
  project.git("init", "-q", "lib");
  for (const subject of ["Old", "New"]) lib("commit", "-qm", subject, "--allow-empty");
  const newer = lib("rev-parse", "HEAD");
  lib("checkout", "-q", "HEAD~");
  project.commit("Add lib");
  const git = addTask(box, project, "zones", { "dates.py": ZONED });
  git("update-index", "--cacheinfo", `160000,${newer},lib`);
  git("commit", "-qm", "Move lib");
  project.write({ "stamp.py": CALLER });

  expect((await cli()).stderr).toContain("Clashes of zones:\n  stamp.py:5: remora/zones breaks main");
  expect(JSON.parse((await cli("--json")).stdout).tasks).toMatchObject([{ clashes: [{ kind: "breaks", b: "main" }] }]);
  expect((await cli("--json", "--no-clashes")).stdout).not.toContain("clashes");
  expect((await cli("merge", "zones")).stderr).toMatch(/moved the submodule lib.*git submodule update/);
});

it("starts, answers, reviews and mends a task of the real Claude Code in tmux", { timeout: 300_000 }, async () => {
  const box = sandbox();
  const project = box.project({ "dates.py": DATES, "agenda.py": AGENDA });
  const say = (signal) => ({ text: `<axiom>${signal}</axiom>` });
  const zoned = (rest) => write("dates.py", DATES.replace("format_date(moment)", `format_date(moment, ${rest})`));
  const replies = [
    zoned("zone=None"),
    say("PENDING:Which zone is the default? #[fg=red] %s"),
    say("PENDING:And in tests?"),
    say("COMPLETE"),
    zoned('zone="UTC"'),
    say("COMPLETE"),
    zoned('style, zone="UTC"'),
    say("RESOLVED"),
  ];
  const server = await startAnthropicServer(
    box,
    ({ body }) => (body.tools?.length && replies.shift()) || { text: "?" },
  );
  const heard = () => server.requests.map(({ prompt }) => prompt).join();
  await remora(box, ["setup", "--yes", "tmux"]);
  const tmux = new TestTmux(box, {
    config: null,
    cwd: project.root,
    env: claudeEnv(box, server),
    width: 100,
    height: 24,
  });
  const client = await tmux.attach();
  const sees = (text) => expect.poll(() => client.screen(), { timeout: 60_000 }).toMatch(text);
  const send = (message) => {
    tmux.type("%0", message);
    tmux.keys("%0", "Escape", "Enter");
  };
  const edit = () => tmux.enter("%0", `nvim -n -i NONE --cmd 'set rtp^=${PLUGIN}' +4 dates.py +RemoraTasks`);

  edit();
  await sees("There are no tasks.");
  tmux.type("%0", "n");
  await sees("New task on dates.py::format_date");
  send("Add zones $(id)");
  await sees(/add-zones\S+ is running/);
  tmux.enter("%0", ":qa");
  const styled = (text) => text.replace(/format_date\((\w+)\)/g, "format_date($1, 'short')");
  project.write({ "dates.py": DATES.replace("(moment)", "(moment, style)"), "agenda.py": styled(AGENDA) });
  project.commit("Add styles");

  client.keys("C-b", "A");
  await sees(/question, \d clash.*▌ Which zone is the default\? #\[fg=red\] %s.*! dates.py:4: .*a answer/s);
  expect(heard()).toMatch(/Add zones \$\(id\).*format_date/s);
  client.keys("a");
  await sees("Enter send");
  client.keys("q -x 'UTC' é", "Enter");
  await sees("The task goes on in the background");
  client.keys("Escape");
  await sees("q close");
  client.keys("q");

  edit();
  await sees(/pending.*\? And in tests\?.*! dates.py:4/s);
  expect(heard()).toContain("The user answers: q -x 'UTC' é");
  tmux.type("%0", "a");
  send("The same");
  await sees(/done, unverified/);
  tmux.type("%0", "r");
  await sees("• modified format_date");
  tmux.type("%0", "c");
  send("Say UTC");
  await sees("Comments (1)");
  tmux.type("%0", "p");
  await sees(/done, unverified +4\/10/);
  expect(heard()).toContain("1. dates.py:4-5 (format_date)\nSay UTC");

  tmux.type("%0", "M");
  await sees("Not now");
  tmux.enter("%0", "1");
  await sees(/def format_date\(moment, style, zone="UTC"\).*There are no tasks.*Merged add-zones\S+ into main/s);
});
