import { execFileSync } from "node:child_process";
import { cpSync, renameSync, writeFileSync } from "node:fs";
import { REMORA, remora } from "@remora/test-kit/commands";
import { startModelServer } from "@remora/test-kit/model-server";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

const files = {
  "src/lib.py": "def price(item):\n    return item.cost\n",
  "src/shop.py": "from lib import price\n\n\ndef checkout(item):\n    return price(item)\n",
};
const rewrite = (source) => ({ calls: [{ name: "rewrite_self", input: { source } }] });

async function shell() {
  const box = sandbox();
  const project = box.project(files, { name: "my prøject" });
  const model = await startModelServer(box);
  box.configure({ model: { base_url: `${model.url}/v1` } });
  const at = (cwd) => {
    const run = (...args) => remora(box, args, { cwd });
    const json = async (...args) => {
      const { stdout, stderr, exitCode } = await run(...args, "--json");
      if (exitCode !== 0) throw new Error(stderr);
      return JSON.parse(stdout);
    };
    return { run, json };
  };
  return { box, project, model, at, ...at(project.root) };
}

it("lists chats, prints one whole, and clears it with its question, but not during a turn", async () => {
  const { run, json, model } = await shell();
  let refusal = {};
  model.play([{ text: "A cost." }, { calls: [{ name: "ask_user", input: { question: "Which currency?" } }] }]);
  await json("chat", "src/shop.py::checkout", "what do you give?");
  await json("chat", "src/lib.py::price", "convert it");
  expect((await run("chats")).stdout).toMatch(/^src\/lib.py::price +2 messages +convert it\nsrc\/shop.py::checkout /);
  expect(await json("chats", "src/lib.py::price", "--clear")).toEqual({ cleared: 2 });
  expect(await json("chats", "src/lib.py::price")).toMatchObject({ messages: [], agent: { status: "DORMANT" } });
  model.play(async () => {
    refusal = await run("chats", "src/shop.py::checkout", "--clear");
    return { text: "Yes." };
  });
  await json("chat", "src/shop.py::checkout", "sure?");
  expect(refusal).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("is taking a turn") });
  expect((await run("chats", "src/shop.py::checkout")).stdout).toMatch(/^## you\n\nwhat do.*A cost.*sure.*Yes.$/s);
});

it("indexes, chats, shows a diff, accepts, and remembers through a restart", async () => {
  const { run, json, model, project, at } = await shell();
  expect((await run("index")).stdout).toMatch(/^5 agents in 2 files/);
  expect((await at(project.path("src")).run("agents", "lib.py")).stdout).toMatch(/function +1-2 +src\/lib.py::price$/);
  model.play([rewrite("def price(item):\n    return item.cost * 2"), { text: "Doubled." }]);
  const { stdout } = await run("chat", "src/lib.py::price", "double", "it");
  expect(stdout).toMatch(/^Doubled\.\n[\s\S]*\n\+ {4}return item.cost \* 2\nApply it with: remora accept p\w+$/);
  expect(project.read("src/lib.py")).toBe(files["src/lib.py"]);
  expect(await json("stop")).toMatchObject({ stopped: true });
  await json("accept");
  expect(project.read("src/lib.py")).toContain("* 2");
  expect((await run("show", "src/lib.py:2")).stdout).toMatch(
    /caller +checkout +src\/shop.py:5[\s\S]*you: double it\n {2}price: Doubled\./,
  );
  await json("undo");
  expect(project.git("status", "--short")).toBe("");
});

it("ripples a change that was made while no host ran", async () => {
  const { run, json, model, project } = await shell();
  await json("index");
  await json("stop");
  project.write({ "src/lib.py": "def price(item, rate):\n    return item.cost * rate\n" });
  expect((await run("inbox")).stdout).toContain("* price: def price(item) is now def price(item, rate)");
  expect((await run("ripple", "--dry-run")).stdout).toMatch(/^src\/shop.py:5: checkout: .*\nThis takes 1 turn/);
  model.play([rewrite("def checkout(item):\n    return price(item, 1)")]);
  expect((await json("ripple", "--accept")).applied.files).toMatchObject([{ path: "src/shop.py", saved: true }]);
  expect((await run("inbox")).stdout).toBe("No unread mail.");
});

it("keeps notes and chats when the folder is moved, and gives a copy an index of its own", async () => {
  const { json, project, at, box } = await shell();
  const { agent_id } = await json("note", "src/lib.py::price", "in cents");
  await json("chat", agent_id, "hello");
  await json("stop");
  renameSync(project.root, `${box.dir}/moved`);
  const remembered = { id: agent_id, notes: [{ text: "in cents" }], chat_history: [{ content: "hello" }, {}] };
  expect(await at(`${box.dir}/moved`).json("show", "src/lib.py::price")).toMatchObject(remembered);
  cpSync(`${box.dir}/moved`, `${box.dir}/copy`, { recursive: true });
  expect(await at(`${box.dir}/copy`).json("show", "src/lib.py::price")).toMatchObject(remembered);
});

it("starts a worktree with the same ids and mail only of its uncommitted changes, and shares notes both ways", async () => {
  const { json, project, at, box } = await shell();
  const { id } = await json("show", "src/lib.py::price");
  project.git("worktree", "add", `${box.dir}/tree`);
  const added = "\n\ndef tax(item):\n    return 0\n";
  writeFileSync(`${box.dir}/tree/src/lib.py`, `def price(item, rate):\n    return item.cost\n${added}`);
  const tree = at(`${box.dir}/tree`);
  expect([(await tree.json("index")).unread, (await tree.json("show", "src/lib.py::price")).id]).toEqual([1, id]);
  await json("note", id, "from main");
  await tree.json("note", "src/lib.py::tax", "from the worktree");
  project.write({ "src/lib.py": files["src/lib.py"] + added });
  expect((await tree.json("note", id)).notes).toMatchObject([{ text: "from main" }]);
  expect((await json("note", "src/lib.py::tax")).notes).toMatchObject([{ text: "from the worktree" }]);
});

it("edits, lists, attaches and deletes the note of an agent that is gone", async () => {
  const { json, project } = await shell();
  const { id } = await json("note", "src/lib.py::price", "in cents");
  await json("note", "--edit", id, "in", "whole cents");
  project.write({ "src/lib.py": "" });
  await json("index");
  expect((await json("note", "--orphaned")).notes).toMatchObject([
    { id, text: "in whole cents", selector: "src/lib.py::price" },
  ]);
  await json("note", "src/shop.py::checkout", "--attach", id);
  expect([(await json("note", "--orphaned")).notes.length, (await json("show", "src/shop.py:4")).notes.length]).toEqual(
    [0, 1],
  );
  await json("note", "--delete", id);
  expect((await json("note")).notes).toEqual([]);
});

it("carries state to another clone, once, and names a bad line", async () => {
  const { json, project, at, box } = await shell();
  await json("note", "src/lib.py::price", "in cents");
  await json("chat", "src/lib.py::price", "hello");
  await json("send", "src/lib.py::price", "be quick", "--from", "src/shop.py::checkout");
  await json("export");
  project.git("clone", ".", `${box.dir}/clone`);
  const clone = at(`${box.dir}/clone`);
  await clone.json("import", project.path("state.jsonl"));
  project.write({
    "windows.jsonl": `\ufeff${project.read("state.jsonl").replaceAll("\n", "\r\n")}`,
    "bad.jsonl": `${project.read("state.jsonl")}{\n`,
  });
  expect(await clone.json("import", project.path("windows.jsonl"))).toEqual({ imported: 2, unmatched: [] });
  expect(await clone.json("show", "src/lib.py::price")).toMatchObject({
    notes: [{ text: "in cents" }],
    chat_history: [{ content: "hello" }, { content: "Done." }],
    inbox: [{ read: false, from_name: "src/shop.py::checkout" }],
  });
  await expect(clone.json("import", project.path("bad.jsonl"))).rejects.toThrow(/bad.jsonl:3: /);
});

it("leaves no copy of the notes behind when an export fails", async () => {
  const { run, project } = await shell();
  expect(await run("export", "src")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("Cannot write src"),
  });
  expect(project.git("status", "--short")).toBe("");
});

it("says how to answer the agent that asks, in a command that a shell can run", async () => {
  const { run, model } = await shell();
  const ask = (question) => ({ calls: [{ name: "ask_user", input: { question } }] });
  model.play([ask("Which name?")]);
  expect((await run("chat", "src/shop.py:1", "rename it")).stdout).toContain("remora chat 'src/shop.py::import lib' ");
  const message = { name: "send_message", input: { to: "price", message: "add tax" } };
  model.play([{ calls: [message] }, { text: "Asked." }, ask("Which rate?")]);
  const { stdout, stderr } = await run("chat", "src/shop.py::checkout", "add tax");
  expect(stdout).toMatch(/It asks: Which rate\?$/);
  expect(stderr).toContain("src/lib.py::price waits for your answer.");
});

it("prints escape sequences in names and replies as text", async () => {
  const { run, model, project } = await shell();
  project.write({ "src/\x1b[2J.py": "x = 1\n" });
  model.play([{ text: "\x1b]0;title\x07 \x9b31m" }]);
  const output =
    (await run("agents")).stdout +
    (await run("chat", "src/lib.py::price", "hi")).stdout +
    (await run("show", "src/lib.py::price")).stdout;
  expect(output).toContain("\\x1b]0;title\\x07 \\x9b31m");
  expect(output).toContain("src/\\x1b[2J.py");
  expect(output).not.toMatch(/[^\P{Cc}\n]/u);
});

it.each([
  [["show", "src/lib.py::prise"], 1, 'no agent "src/lib.py::prise". Did you mean src/lib.py::price?'],
  [["export", "nowhere/state.jsonl"], 1, "Cannot write nowhere/state.jsonl (ENOENT: no such file or directory)."],
  [["note", "--edit", "n0"], 2, "--edit needs the note's new text"],
  [["accept", "p0"], 1, "There is no proposal p0"],
  [["import", "nothing.jsonl"], 1, "There is no file nothing.jsonl"],
  [["index", "--root", "nowhere"], 1, "nowhere is not a folder"],
  [["chat", "src/lib.py"], 2, "missing required argument"],
  [["chat", "src/lib.py", " "], 2, "must not be empty"],
  [["indx"], 2, "Did you mean index?"],
])("answers %j with status %i and no stack trace", async (args, exitCode, message) => {
  const outcome = await (await shell()).run(...args);
  expect(outcome).toMatchObject({ exitCode, stdout: "", stderr: expect.stringContaining(message) });
  expect(outcome.stderr).not.toMatch(/\n\s+at /);
});

it("is quiet on a closed pipe", async () => {
  const { box, project } = await shell();
  project.write({ "many.py": Array.from({ length: 3000 }, (_, n) => `def f${n}(): pass\n`).join("") });
  const script = '{ "$0" "$1" agents | head -n 1; } 2>&1';
  const output = execFileSync("sh", ["-c", script, process.execPath, REMORA], {
    cwd: project.root,
    env: box.env,
    encoding: "utf8",
  });
  expect(output).toMatch(/^a\w+ +file +1-3000 +many.py\n$/);
});
