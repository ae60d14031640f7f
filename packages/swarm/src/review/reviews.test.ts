import { chmodSync, existsSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { calls, rewrite, rig } from "../../test/rig.ts";
import { Staging } from "../proposals/staging.ts";
import { SessionRecords } from "../store/sessions.ts";

const def = (name, result = `"${name}"`) => `def ${name}():\n    return ${result}\n`;
const defs = (...parts) => parts.map((part) => (part.includes("\n") ? part : def(part))).join("\n\n");
const PARSE = "def parse(text):\n    words = text.split()\n    return [word.lower() for word in words if word]\n";
const method = (source) => source.replace(/^(?=.)/gm, "    ");

/** A project with `before` committed and `after` on disk, where null is no file. */
async function changed(before, after, { bySession = false } = {}) {
  const it = await rig(before);
  const path = (name) => join(it.project.root, name);
  const put = (files) => {
    for (const [name, text] of Object.entries(files))
      text === null ? rmSync(path(name)) : it.project.write({ [name]: text });
  };
  put(after);
  const source = bySession ? { session_id: "claude:1", scope: "turn" } : {};
  /** Records a turn of the session, from one set of texts to another. */
  function recordTurn(from, to) {
    const records = new SessionRecords(join(dirname(it.storage.indexPath), "sessions/own.db"));
    records.update("claude:1", "claude", Date.now(), (session) => {
      session.turns++;
      session.changes.turn = Object.entries(to).map(([name, text]) => {
        return { path: name, before: records.keep(from[name] ?? null), after: records.keep(text) };
      });
      session.changes.session.push(...session.changes.turn);
    });
    records.close();
  }
  if (bySession) recordTurn(before, after);
  const list = () => it.call("changes.list", { source });
  const label = ({ change, name }) => `${change} ${name}`;
  const labels = async () => (await list()).changes.map(label);
  const ids = async (...wanted) =>
    (await list()).changes.filter((each) => wanted.includes(label(each))).map(({ id }) => id);
  const revert = async (wanted, client = it) => client.call("changes.revert", { source, ids: await ids(wanted) });
  const read = (name) => (existsSync(path(name)) ? it.project.read(name) : null);
  const files = () => Object.fromEntries(Object.keys({ ...before, ...after }).map((name) => [name, read(name)]));
  return Object.assign(it, { source, recordTurn, path, put, list, labels, ids, revert, read, files });
}

describe.each([
  {
    what: "a changed, an added and a removed function",
    before: { "a.py": defs(PARSE, "one", "two") },
    after: { "a.py": defs(def("one", 1), "two", "three") },
    alone: {
      "removed parse": { "a.py": defs(PARSE, def("one", 1), "two", "three") },
      "modified one": { "a.py": defs("one", "two", "three") },
      "added three": { "a.py": defs(def("one", 1), "two") },
    },
  },
  {
    what: "a function in another's place",
    before: { "a.py": defs("one", PARSE, "two") },
    after: { "a.py": defs("one", "three", "two") },
    alone: {
      "removed parse": { "a.py": defs("one", PARSE, "three", "two") },
      "added three": { "a.py": defs("one", "two") },
    },
  },
  {
    what: "a rename, and a comment and a constant at the top",
    before: { "a.py": `A = 1\n\n\n${defs(PARSE, "one")}` },
    after: { "a.py": `A = 2\n\n\n${defs(PARSE.replace("parse", "read"), `# Why.\n${def("one")}`)}` },
    alone: {
      "modified a.py": { "a.py": `A = 1\n\n\n${defs(PARSE.replace("parse", "read"), `# Why.\n${def("one")}`)}` },
      "renamed read": { "a.py": `A = 2\n\n\n${defs(PARSE, `# Why.\n${def("one")}`)}` },
      "modified one": { "a.py": `A = 2\n\n\n${defs(PARSE.replace("parse", "read"), "one")}` },
    },
  },
  {
    what: "a class and one of its methods",
    before: { "a.py": `class A:\n    size = 1\n\n${method(def("one"))}` },
    after: { "a.py": `class A:\n    size = 2\n\n${method(def("one", 1))}` },
    alone: {
      "modified A": { "a.py": `class A:\n    size = 1\n\n${method(def("one", 1))}` },
      "modified A.one": { "a.py": `class A:\n    size = 2\n\n${method(def("one"))}` },
    },
  },
  {
    what: "a class's first method",
    before: { "a.py": "class A:\n    pass\n" },
    after: { "a.py": `class A:\n${method(def("one"))}` },
    alone: { "added A.one": { "a.py": "class A:\n    pass\n" } },
  },
  {
    what: "a move to another file",
    before: { "a.py": defs("one", PARSE), "b.py": defs("two") },
    after: { "a.py": defs("one"), "b.py": defs(def("two", 2), PARSE) },
    alone: {
      "modified two": { "b.py": defs("two", PARSE) },
      "moved parse": { "a.py": defs("one", PARSE), "b.py": def("two", 2) },
    },
  },
  {
    what: "a renamed file",
    before: { "a.py": defs(PARSE, "one", "two") },
    after: { "a.py": null, "lib/b.py": defs(PARSE, "one", "two") },
    alone: { "moved lib/b.py": { "a.py": defs(PARSE, "one", "two"), "lib/b.py": null } },
  },
  {
    what: "whole files, with and without constructs",
    before: { "README.md": "# Old\n", "docs/gone.txt": "bye\n", "gone.py": PARSE },
    after: {
      "README.md": "# New\n",
      "docs/gone.txt": null,
      "empty.toml": "",
      "gone.py": null,
      "new.ts": "function f() {}\n",
    },
    alone: {
      "modified README.md": { "README.md": "# Old\n" },
      "removed docs/gone.txt": { "docs/gone.txt": "bye\n" },
      "added empty.toml": { "empty.toml": null },
      "removed gone.py": { "gone.py": PARSE },
      "added new.ts": { "new.ts": null },
    },
  },
])("$what", ({ before, after, alone }) => {
  it.each([false, true])(
    "can be reverted alone, undone, and reverted in turn (by a session: %s)",
    async (bySession) => {
      const { labels, revert, files, call } = await changed(before, after, { bySession });
      expect(await labels()).toEqual(Object.keys(alone));
      for (const [label, result] of Object.entries(alone)) {
        await revert(label);
        expect(files()).toEqual({ ...after, ...result });
        expect(await labels()).toEqual(Object.keys(alone).filter((other) => other !== label));
        await call("proposal.undo");
        expect(files()).toEqual(after);
      }
      for (const label of Object.keys(alone)) await revert(label);
      expect(Object.entries(files()).filter(([, text]) => text !== null)).toEqual(Object.entries(before));
    },
  );
});

it("tells what each change breaks and what notes it has, and names a binary file", async () => {
  const caller = 'from a import parse\n\n\ndef run():\n    return parse("x")\n';
  const after = { "a.py": PARSE.replace("(text)", "(text, strict)"), "logo.png": "\0\0" };
  const { call, list, revert } = await changed({ "a.py": PARSE, "b.py": caller }, after);
  await call("note.add", { agent_id: "a.py::parse", text: "Never raises" });
  expect(await list()).toMatchObject({
    changes: [
      { name: "parse", breaks: 1, notes: ["Never raises"], without: [{ start_line: 1, lines: ["def parse(text):"] }] },
      { name: "logo.png", remark: "it is binary" },
    ],
    broken: [{ path: "b.py", line: 5, certain: true }],
  });
  await expect(revert("added logo.png")).rejects.toThrow("logo.png cannot be reverted here: it is binary");
});

it("brings a file back with its line ends and mode, whether git or an undo had it", async () => {
  const it = await changed({ "run.sh": "a\r\nb\r\n" }, { "new.sh": "\ufeffc\r\nd" });
  for (const name of ["run.sh", "new.sh"]) chmodSync(it.path(name), 0o755);
  it.project.git("commit", "-qm", "Make it a program", "run.sh");
  it.put({ "run.sh": null });
  await it.revert("removed run.sh");
  await it.revert("added new.sh");
  await it.call("proposal.undo");
  const state = (name) => [readFileSync(it.path(name), "utf8"), statSync(it.path(name)).mode & 0o100];
  expect(["run.sh", "new.sh"].map(state)).toEqual([
    ["a\r\nb\r\n", 0o100],
    ["\ufeffc\r\nd", 0o100],
  ]);
});

it("finishes the revert of a file's rename at the next start, if a crash cut it short", async () => {
  const it = await changed({ "a.py": defs(PARSE, "one") }, { "a.py": null, "b.py": defs(PARSE, "one") });
  const crash = () => {
    throw new Error("crash");
  };
  const spies = ["place", "discard"].map((name) => vi.spyOn(Staging.prototype, name).mockImplementation(crash));
  await it.revert("moved b.py").catch(() => {});
  for (const spy of spies) spy.mockRestore();
  expect(it.files()).toEqual({ "a.py": null, "b.py": defs(PARSE, "one") });
  await it.open();
  expect(it.files()).toEqual({ "a.py": defs(PARSE, "one"), "b.py": null });
});

it("keeps later and unsaved work, or refuses and leaves no proposal", async () => {
  const after = { "a.py": defs(def("one", 1), def("two", 2), "three"), "new.md": "new\n", "open.md": "new\n" };
  const it = await changed({ "a.py": defs("one", "two", "three") }, after, { bySession: true });
  it.put({ "a.py": defs(def("one", 1), def("two", 22), "three"), "new.md": "new\nmine\n" });
  const vim = it.editor();
  await vim.type("a.py", defs(def("one", 1), def("two", 22), def("three", 33)));
  await vim.open("open.md");
  vim.typeSilently("open.md", "unsaved\n");

  expect(await it.revert("modified one", vim)).toMatchObject({ files: [{ path: "a.py", saved: false }] });
  expect(vim.text("a.py")).toBe(defs("one", def("two", 22), def("three", 33)));
  await expect(it.revert("modified two", vim)).rejects.toThrow("conflict");
  await expect(it.revert("added new.md", vim)).rejects.toThrow("new.md cannot be removed: it has changed since");
  await expect(it.revert("added open.md", vim)).rejects.toThrow("it has unsaved changes");
  expect([it.read("new.md"), it.read("open.md")]).toEqual(["new\nmine\n", "new\n"]);
  expect((await it.call("proposal.list", { all: true })).proposals).toMatchObject([{ summary: "Revert one" }]);
});

it("refuses a change that is no longer as it was listed, and one that the syntax needs", async () => {
  const object = (...members) => `export const tools = {\n${members.join(",\n")}\n};\n`;
  const it = await changed({ "a.ts": object("  size: 1") }, { "a.ts": object("  size: 1", "  run() {}") });
  await expect(it.revert("modified a.ts")).rejects.toThrow("would not parse");
  const ids = await it.ids("added tools.run");
  it.put({ "a.ts": object("  size: 1", "  run(fast) {}") });
  await expect(it.call("changes.revert", { source: it.source, ids })).rejects.toMatchObject({ code: "outdated" });
});

it("starts the next round from what was seen, and still lists what is broken", async () => {
  const caller = 'from a import parse\n\n\ndef run():\n    return parse("x")\n';
  const strict = PARSE.replace("(text)", "(text, strict)");
  const before = { "a.py": defs(PARSE, "one"), "b.py": caller };
  const it = await changed(before, { "a.py": defs(strict, def("one", 1)), "new.md": "a\n" });
  await it.call("changes.see", { source: it.source, ids: await it.ids("modified parse", "added new.md") });
  expect(await it.list()).toMatchObject({ changes: [{ name: "one" }], broken: [{ path: "b.py" }], hides_seen: true });

  it.put({ "a.py": defs(strict.replace("lower", "upper"), def("one", 1)), "new.md": "a\nb\n" });
  expect(await it.labels()).toEqual(["modified parse", "modified one", "modified new.md"]);
  await it.revert("modified parse");
  expect(it.read("a.py")).toBe(defs(strict, def("one", 1)));
  await it.call("changes.forget", { source: it.source });
  expect(await it.labels()).toEqual(["modified parse", "modified one", "added new.md"]);
});

it("lists with the last turn what an earlier one left broken, until someone mends it", async () => {
  const caller = 'from a import parse\n\n\ndef run():\n    return parse("x")\n';
  const after = { "a.py": PARSE.replace("(text)", "(text, strict)") };
  const it = await changed({ "a.py": PARSE, "b.py": caller }, after, { bySession: true });
  it.put({ "new.md": "new\n" });
  it.recordTurn({}, { "new.md": "new\n" });
  expect(await it.list()).toMatchObject({ changes: [{ name: "new.md" }], broken: [{ path: "b.py" }] });
  it.put({ "a.py": PARSE.replace("(text)", "(text, strict=False)") });
  expect((await it.list()).broken).toEqual([]);
});

it("drops and edits parts of a pending proposal, and puts them back", async () => {
  const source = defs("one", "two");
  const { model, chat, call, project, accept } = await rig({ "a.py": source, "b.py": source });
  const send = calls("send_message", { to: "b.py::one", message: "you too" });
  model.play([rewrite(defs(def("one", 1), def("two", 2))), send, {}, rewrite(def("one", 1))]);
  const { proposal_id } = await chat("a.py");
  const list = () => call("changes.list", { source: { proposal_id } });
  const drop = async (at) => call("proposal.drop", { proposal_id, ids: [(await list()).changes[at].id] });
  const revise = (files) => call("proposal.revise", { proposal_id, files });

  const { replaced } = await drop(2);
  expect((await call("proposal.get", { proposal_id })).paths).toEqual(["a.py"]);
  await drop(0);
  await expect(drop(0)).rejects.toThrow("Reject it instead");
  await revise(replaced);
  expect((await call("proposal.get", { proposal_id })).changes[1].agents).toHaveLength(1);
  await revise([{ path: "b.py", base: source, content: defs(def("one", 11), "two") }]);
  await expect(revise([{ path: "c.py", base: "", content: "x" }])).rejects.toThrow("not part of this proposal");
  expect(project.read("a.py")).toBe(source);

  await accept({ proposal_id });
  expect([project.read("a.py"), project.read("b.py")]).toEqual([
    defs("one", def("two", 2)),
    defs(def("one", 11), "two"),
  ]);
  await expect(revise(replaced)).rejects.toThrow("is accepted, so it cannot be changed");
});

it("names the files that differ in no text, and not one that was only touched", async () => {
  const before = { "crlf.py": def("a"), "run.py": def("b"), "same.py": def("c"), "text.py": def("d") };
  const it = await changed(before, { ...before, "crlf.py": def("a").replaceAll("\n", "\r\n"), "text.py": def("d", 1) });
  chmodSync(it.path("run.py"), 0o755);
  symlinkSync("nowhere", it.path("link"));
  expect(await it.labels()).toEqual(["modified d"]);
  expect((await it.list()).warnings).toEqual([expect.stringMatching(/: crlf.py, run.py, link$/)]);
});
