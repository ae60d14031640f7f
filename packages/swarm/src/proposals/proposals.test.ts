import { execFileSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { calls, rewrite, rig } from "../../test/rig.ts";

const source = "def one():\n    return 1\n\n\ndef two():\n    return 2\n";
const edited = source.replace("return 1", "return 100");

async function proposed(files = { "a.py": source }, options = {}) {
  const it = await rig(files, options);
  const propose = (client = it) => {
    it.model.play([rewrite("def one():\n    return 100")]);
    return client.call("agent.chat", { agent_id: "a.py::one", message: "make it 100" });
  };
  return Object.assign(it, { propose });
}

describe("on disk", () => {
  it("a turn writes nothing, and two accepts make one change", async () => {
    const { propose, accept, project, editor } = await proposed();
    const result = await propose();
    expect(result).toMatchObject({ content_changed: true, changes: [{ path: "a.py", content: edited }] });
    expect(project.read("a.py")).toBe(source);
    const both = await Promise.all([
      accept(result),
      editor().call("proposal.accept", { proposal_id: result.proposal_id }),
    ]);
    expect(both.map(({ files }) => files.length)).toEqual([1, 0]);
    expect(project.read("a.py")).toBe(edited);
  });

  it.each([
    ["CRLF and a BOM", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`)],
    ["mixed line ends", (text) => Buffer.from(text.replace("two():\n", "two():\r\n"))],
    ["tabs and no final newline", (text) => Buffer.from(text.replaceAll("    ", "\t").trimEnd())],
    ["Latin-1", (text) => Buffer.from(`# caf\u00e9 \u00ff\n${text}`, "latin1")],
    ["UTF-16", (text) => Buffer.from(`\ufeff# é😀\n${text}`, "utf16le")],
    ["CR alone", (text) => Buffer.from(text.replaceAll("\n", "\r"))],
  ])("a file keeps %s", async (_, saved) => {
    const { propose, accept, project, call } = await proposed({ "a.py": saved(source) });
    await accept(await propose());
    expect(readFileSync(project.path("a.py"))).toEqual(saved(edited));
    await call("proposal.undo");
    expect(readFileSync(project.path("a.py"))).toEqual(saved(source));
  });

  it("a run bit and a symlink stay", async () => {
    const { project, model, chat, accept } = await proposed();
    chmodSync(project.path("a.py"), 0o755);
    symlinkSync("a.py", project.path("link.py"));
    model.play([rewrite("def one():\n    return 100")]);
    await accept(await chat("link.py::one"));
    expect(project.read("a.py")).toBe(edited);
    expect([lstatSync(project.path("link.py")).isSymbolicLink(), statSync(project.path("a.py")).mode & 0o777]).toEqual([
      true,
      0o755,
    ]);
  });

  it("text that Latin-1 cannot hold is refused with its line", async () => {
    const { model, chat, accept } = await proposed({ "a.py": Buffer.from(`# \u00e9\n${source}`, "latin1") });
    model.play([rewrite("def one():\n    return '→'")]);
    await expect(accept(await chat("a.py::one"))).rejects.toThrow(/a\.py:3: the file is not UTF-8/);
  });

  it("one read-only file stops an accept of several, and leaves nothing behind", async () => {
    const { project, model, chat, accept, call } = await proposed({ "a.py": source, "b.py": source });
    model.play([
      rewrite("def one():\n    return 100"),
      calls("send_message", { to: "b.py::one", message: "you too" }),
      {},
      rewrite("def one():\n    return 100"),
    ]);
    const result = await chat("a.py::one");
    chmodSync(project.path("b.py"), 0o444);
    await expect(accept(result)).rejects.toThrow(/b\.py or its folder is read-only/);
    expect([project.read("a.py"), readdirSync(project.root).sort()]).toEqual([source, [".git", "a.py", "b.py"]]);
    chmodSync(project.path("b.py"), 0o644);
    await accept(result);
    expect([project.read("a.py"), project.read("b.py")]).toEqual([edited, edited]);
    expect((await call("proposal.list")).proposals).toEqual([]);
  });

  it("undo keeps what was written since", async () => {
    const { propose, accept, project, call } = await proposed();
    await accept(await propose());
    project.write({ "a.py": edited.replace("return 2", "return 3") });
    await call("proposal.undo");
    expect(project.read("a.py")).toBe(source.replace("return 2", "return 3"));
    await expect(call("proposal.undo")).rejects.toThrow(/nothing to undo/);
  });

  it("a rejection's reason reaches the next prompt, and the proposal cannot be accepted", async () => {
    const { propose, call, accept, model } = await proposed();
    const result = await propose();
    await call("proposal.reject", { proposal_id: result.proposal_id, reason: "no magic numbers" });
    await expect(accept(result)).rejects.toThrow(/is rejected/);
    await propose();
    expect(model.requests.at(-1).prompt).toContain("no magic numbers");
  });

  it("an agent that renames and rewrites itself at once is still itself", async () => {
    const { model, chat, accept, id } = await proposed();
    const before = await id("a.py::one");
    model.play([rewrite("def first(items, default=None):\n    return next(iter(items), default)")]);
    await accept(await chat(before));
    expect(await id("a.py::first")).toBe(before);
  });
});

describe("in an editor", () => {
  it("the prompt holds the unsaved text, and quitting leaves no trace of it", async () => {
    const { editor, propose, model, call } = await proposed();
    const vim = editor();
    await vim.type("a.py", `${source.replace("return 1", "return 41")}\n\ndef draft():\n    pass\n`);
    await propose(vim);
    expect(model.requests[0].prompt).toContain("return 41");
    vim.session.close();
    const { agents } = await call("swarm.agents", { path: "a.py" });
    expect(agents.map(({ name, unread }) => [name, unread])).toEqual([
      ["a.py", 0],
      ["one", 0],
      ["two", 0],
    ]);
  });

  it("a function that was never saved can chat, and keeps its id at the save", async () => {
    const { editor, save, select } = await proposed();
    const vim = editor();
    const text = `${source}\n\ndef draft():\n    pass\n`;
    const { id } = (await vim.type("a.py", text)).agents.at(-1);
    await vim.call("agent.chat", { agent_id: id, message: "hello" });
    await save({ "a.py": text });
    expect(await select("a.py::draft")).toMatchObject({
      id,
      chat_history: [{ content: "hello" }, { content: "Done." }],
    });
  });

  it("typing elsewhere is kept, even while the edit is on its way", async () => {
    const { editor, propose, project } = await proposed();
    const vim = editor();
    await vim.open("a.py");
    const { proposal_id } = await propose(vim);
    await vim.type("a.py", `# typed\n${source}`);
    vim.beforeApply = () => {
      vim.typeSilently("a.py", `# typed\n${source}# and more\n`);
      vim.beforeApply = () => {};
    };
    expect((await vim.call("proposal.accept", { proposal_id })).files).toEqual([
      { path: "a.py", target: "buffer", saved: false },
    ]);
    expect([vim.text("a.py"), project.read("a.py")]).toEqual([`# typed\n${edited}# and more\n`, source]);
  });

  it("typing in the same lines is a conflict, with the typing kept", async () => {
    const { editor, propose } = await proposed();
    const vim = editor();
    await vim.open("a.py");
    const { proposal_id } = await propose(vim);
    await vim.type("a.py", source.replace("return 1", "return 7"));
    await expect(vim.call("proposal.accept", { proposal_id })).rejects.toMatchObject({ code: "conflict" });
    expect((await vim.call("proposal.get", { proposal_id })).changes[0].conflict).toBe(true);
    await vim.call("proposal.accept", { proposal_id, markers: true });
    expect(vim.text("a.py")).toContain("<<<<<<< yours\n    return 7\n=======\n    return 100\n>>>>>>> proposal\n");
  });

  it("the disk wins over a buffer that is not modified", async () => {
    const { editor, propose, project, model } = await proposed();
    const vim = editor();
    await vim.open("a.py");
    project.write({ "a.py": `# new\n${source.replace("return 1", "return 55")}` });
    await propose(vim);
    expect(model.requests[0].prompt).toContain("return 55");
    expect((await vim.call("agent.select", { agent_id: "a.py::one" })).start_line).toBe(2);
  });

  it("a file with unsaved changes is not written from elsewhere", async () => {
    const { editor, propose, accept, project } = await proposed();
    await editor().type("a.py", `${source}# unsaved\n`);
    await expect(accept(await propose())).rejects.toMatchObject({ code: "unsaved_elsewhere" });
    expect(project.read("a.py")).toBe(source);
  });

  it("an accept of several files saves the clean buffers only", async () => {
    const { editor, model, project } = await proposed({ "a.py": source, "b.py": source });
    const vim = editor();
    await vim.open("a.py");
    await vim.type("b.py", `${source}# unsaved\n`);
    const edit = rewrite("def one():\n    return 100");
    model.play([edit, calls("send_message", { to: "b.py::one", message: "you too" }), {}, edit]);
    const { proposal_id } = await vim.call("agent.chat", { agent_id: "a.py::one", message: "go" });
    expect((await vim.call("proposal.accept", { proposal_id })).files.map(({ saved }) => saved)).toEqual([true, false]);
    expect([project.read("a.py"), project.read("b.py"), vim.text("b.py")]).toEqual([
      edited,
      source,
      `${edited}# unsaved\n`,
    ]);
  });

  it("nothing is applied unseen after a branch switch, or beside conflict markers", async () => {
    const { model, chat, accept, project, propose } = await proposed();
    model.play(({ body }) => {
      if (body.messages.at(-1).role === "tool") return {};
      project.git("switch", "-c", "other");
      return rewrite("def one():\n    return 100");
    });
    const switched = await chat("a.py::one");
    expect(switched.needs_review).toMatch(/branch has changed/);
    await expect(accept(switched, { unseen: true })).rejects.toMatchObject({ code: "needs_review" });
    const marked = await propose();
    project.write({ "a.py": `${source}<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> other\n` });
    await expect(accept(marked, { unseen: true })).rejects.toThrow(/conflict markers/);
  });
});

describe("with Jujutsu", () => {
  async function inJujutsu() {
    const it = await proposed(
      { "a.py": source, "b.py": "x = 1\n" },
      { config: { jujutsu: { enabled: true, auto_commit: true } } },
    );
    Object.assign(it.box.env, { JJ_USER: "test", JJ_EMAIL: "test@example.invalid" });
    const jj = (...args) =>
      execFileSync("jj", args, { cwd: it.project.root, env: it.box.env, encoding: "utf8", stdio: "pipe" });
    jj("git", "init", "--colocate");
    return Object.assign(it, { jj });
  }

  it("an accepted proposal is one described change, without the user's other edits", async () => {
    const { project, propose, accept, jj, call } = await inJujutsu();
    const mine = (text) => text.replace("return 2", "return 'mine'");
    project.write({ "a.py": mine(source), "b.py": "x = 2\n" });
    expect((await accept(await propose())).notices).toEqual([]);
    expect([jj("file", "show", "-r", "@-", "a.py"), jj("diff", "-r", "@-", "--name-only")]).toEqual([edited, "a.py\n"]);
    expect([project.read("a.py"), jj("diff", "--name-only")]).toEqual([mine(edited), "a.py\nb.py\n"]);
    expect((await call("agent.log", { agent_id: "a.py::one" })).changes).toMatchObject([
      { description: "one: make it 100" },
    ]);
    expect((await call("agent.log", { agent_id: "a.py::two" })).changes).toEqual([]);
  });

  it("a new file is in that change too", async () => {
    const { chat, model, accept, jj } = await inJujutsu();
    model.play([{ calls: [{ name: "create_file", input: { path: "docs/new.md", content: "Hello\n" } }] }]);
    expect((await accept(await chat("a.py::one"))).notices).toEqual([]);
    expect(jj("file", "show", "-r", "@-", "docs/new.md")).toBe("Hello\n");
  });

  it("a proposal accepted into a buffer gets its change at the save", async () => {
    const { editor, propose, save, call } = await inJujutsu();
    const vim = editor();
    const log = async () => (await call("agent.log", { agent_id: "a.py::one" })).changes;
    await vim.open("a.py");
    await vim.call("proposal.accept", { proposal_id: (await propose(vim)).proposal_id });
    expect(await log()).toEqual([]);
    await save({ "a.py": vim.text("a.py") });
    await expect.poll(log).toHaveLength(1);
  });
});

it("undo gives callers their badges back, even if the index read the editor's saves before its answer", async () => {
  const caller = (name) => `from lib import price\n\n\ndef ${name}(item):\n    return price(item)\n`;
  const files = { "lib.py": "def price(item):\n    return 1\n", "a.py": caller("one"), "b.py": caller("two") };
  const { save, model, badges, call, editor } = await rig(files);
  await save({ "lib.py": "def price(item, rate):\n    return 1\n" });
  const broken = await badges();
  expect(Object.keys(broken)).toHaveLength(2);
  const client = editor();
  for (const path of ["a.py", "b.py"]) await client.open(path);
  client.beforeAnswer = () => call("swarm.index");
  model.play(({ body }) =>
    body.messages.at(-1).role === "tool"
      ? { text: "Fixed." }
      : calls("edit_self", { old_text: "price(item)", new_text: "price(item, 1)" }),
  );
  await client.call("proposal.accept", { proposal_id: (await client.call("ripple.run")).proposal_id });
  expect(await badges()).toEqual({});
  await client.call("proposal.undo");
  expect(await badges()).toEqual(broken);
});
