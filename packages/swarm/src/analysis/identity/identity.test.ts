import { renameSync, rmSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { rewrite, rig } from "../../../test/rig.ts";

const total = (name = "total") => `def ${name}(items, rate):
    net = sum(item.price * item.count for item in items)
    if net < 0:
        raise ValueError("negative total")
    return round(net * (1 + rate), 2)
`;
const greet = `def greet(person):
    title = person.title or "friend"
    print(f"Hello, {title}", end="!")
    return len(title)
`;

describe("an agent keeps its id", () => {
  it("through line shifts, body edits and a rename", async () => {
    const { id, save, select, call } = await rig({ "a.py": total() });
    const before = await id("a.py::total");
    await call("note.add", { agent_id: before, text: "rounds half to even" });
    await save({ "a.py": `${greet}\n\n${total().replace("2)", "3)")}` });
    expect(await id("a.py::total")).toBe(before);
    await save({ "a.py": `${greet}\n\n${total("gross").replace("net < 0", "net <= 0")}` });
    expect(await select("a.py::gross")).toMatchObject({ id: before, notes: [{ selector: "a.py::gross" }] });
  });

  it.each([
    ["the old file", ["a.py", "b.py"]],
    ["the new file", ["b.py", "a.py"]],
  ])("through a move when %s is saved first", async (_, order) => {
    const { id, save, select, call } = await rig({ "a.py": `${total()}\n\n${greet}`, "b.py": "X = 1\n" });
    const before = await id("a.py::total");
    await call("agent.send", { agent_id: before, message: "hello" });
    const texts = { "a.py": greet, "b.py": `X = 1\n\n\n${total()}` };
    for (const path of order) await save({ [path]: texts[path] });
    expect(await select("b.py::total")).toMatchObject({ id: before, status: "DORMANT", unread: 1 });
  });

  it("through a move to a file that once held a copy of it", async () => {
    const { id, save } = await rig({ "a.py": total(), "b.py": "" });
    const before = await id("a.py::total");
    await save({ "b.py": total() });
    await save({ "b.py": "", "a.py": "" });
    await save({ "b.py": total() });
    expect(await id("b.py::total")).toBe(before);
  });

  it("with all its members when its class is renamed", async () => {
    const source = (name) => `class ${name}:\n    def a(self):\n        pass\n\n    def b(self):\n        pass\n`;
    const { call, save } = await rig({ "a.py": source("Old") });
    const ids = async () => (await call("swarm.agents", { path: "a.py" })).agents.map((agent) => agent.id);
    const before = await ids();
    await save({ "a.py": source("New") });
    expect(await ids()).toEqual(before);
  });

  it.each([
    ["a.go", "package m\ntype T struct{ a int }\nfunc (t *T) Get() int { return t.a }\n"],
    ["b.go", "package m\nfunc (t *T) Get() int { return t.a }\nfunc (t *T) Set(a int) { t.a = a }\n"],
    ["a.lua", "local T = {}\nfunction T.get() return T.a end\nfunction T:set(a) self.a = a end\nreturn T\n"],
  ])("when the owner that it stands beside is renamed, in %s", async (path, source) => {
    const { call, save } = await rig({ [path]: source });
    const ids = async () => (await call("swarm.agents", { path })).agents.map((agent) => agent.id);
    const before = await ids();
    await save({ [path]: source.replaceAll("T", "Fresh") });
    expect(await ids()).toEqual(before);
  });

  it("when a method becomes a function of another file", async () => {
    const method = total()
      .replace("(items", "(self, items")
      .replace(/^(?=.)/gm, "    ");
    const { id, save } = await rig({ "a.py": `class A:\n    x = 1\n${method}` });
    const before = await id("a.py::A.total");
    await save({ "a.py": "class A:\n    x = 1\n", "b.py": total() });
    expect(await id("b.py::total")).toBe(before);
  });

  it("when the edit in which it renamed and rewrote itself is undone", async () => {
    const { id, chat, accept, call, model } = await rig({ "a.py": total() });
    const before = await id("a.py::total");
    model.play([rewrite("def zero():\n    return 0")]);
    await accept(await chat(before));
    await call("proposal.undo");
    expect(await id("a.py::total")).toBe(before);
  });

  it("when it renames itself and puts a new helper above", async () => {
    const { id, chat, accept, model } = await rig({ "a.py": total() });
    const before = await id("a.py::total");
    model.play([
      rewrite("def cost(item):\n    return item.price\n\n\ndef gross(items):\n    return sum(map(cost, items))"),
    ]);
    await accept(await chat(before));
    expect(await id("a.py::gross")).toBe(before);
  });

  it("and its whole chat, when a move ends during one turn and another is cancelled in the queue", async () => {
    const { save, chat, call, model, select } = await rig({ "a.py": total() });
    await save({ "b.py": total() });
    let release = () => {};
    model.play([{ text: [new Promise((resolve) => (release = resolve)), "answer"] }]);
    const running = chat("b.py::total", "first");
    await expect.poll(() => model.requests.length).toBe(1);
    const abort = new AbortController();
    const queued = call("agent.chat", { agent_id: "b.py::total", message: "second" }, abort.signal);
    await select("b.py::total");
    await select("b.py::total");
    abort.abort(new Error("Cancelled"));
    await expect(queued).rejects.toThrow("Cancelled");
    await save({ "a.py": "" });
    release();
    await running;
    const { chat_history } = await select("b.py::total");
    expect(chat_history.map(({ content }) => content)).toEqual(["first", "second", "answer"]);
  });

  it("when it chats before its first save, and the editor quits as it saves", async () => {
    const { editor, model, project, select } = await rig({ "a.py": total() });
    const vim = editor();
    await vim.type("a.py", total() + greet);
    model.play([{ text: "Hello." }]);
    await vim.call("agent.chat", { agent_id: "a.py::greet", message: "hi" });
    project.write({ "a.py": total() + greet });
    vim.session.close();
    expect((await select("a.py::greet")).chat_history).toHaveLength(2);
  });

  it("through a file rename with an edit, made while the swarm was closed", async () => {
    const it = await rig({ "a.py": `import os\n\n\n${total()}\n\n${greet}\n\ndef tiny():\n    pass\n` });
    const ids = async (path) => (await it.call("swarm.agents", { path })).agents.map((agent) => agent.id);
    const before = await ids("a.py");
    await it.swarm.close();
    it.project.write({ "pkg/b.py": it.project.read("a.py").replace("pass", "return 1") });
    rmSync(it.project.path("a.py"));
    await it.open();
    expect(await ids("pkg/b.py")).toEqual(before);
  });

  it("through a branch switch and back, as an orphan in between", async () => {
    const { project, id, call, select } = await rig({ "a.py": greet });
    project.git("switch", "-c", "feature");
    project.write({ "a.py": `${greet}\n\n${total()}` });
    project.commit("Add total");
    const before = await id("a.py::total");
    await call("note.add", { agent_id: before, text: "keep" });
    project.git("switch", "main");
    await call("swarm.index");
    expect((await select(before)).status).toBe("ORPHANED");
    expect((await call("note.list", { orphaned: true })).notes).toHaveLength(1);
    project.git("switch", "feature");
    expect(await select("a.py::total")).toMatchObject({ id: before, status: "DORMANT", notes: [{ text: "keep" }] });
  });

  it("while it is half typed", async () => {
    const { id, save } = await rig({ "a.py": `${total()}\n\n${greet}` });
    const before = [await id("a.py::total"), await id("a.py::greet")];
    await save({ "a.py": `def total(items, \n    net = sum(\n\n\n${greet}` });
    await save({ "a.py": `${total()}\n\n${greet}` });
    expect([await id("a.py::total"), await id("a.py::greet")]).toEqual(before);
  });

  it("when a namesake is put above it", async () => {
    const getter = "    @property\n    def size(self):\n        return self._size\n";
    const setter = "    @size.setter\n    def size(self, value):\n        self._size = value\n";
    const { id, save } = await rig({ "a.py": `class A:\n${setter}` });
    const before = await id("a.py::A.size");
    await save({ "a.py": `class A:\n${getter}\n${setter}` });
    expect(await id("a.py::A.size#2")).toBe(before);
    expect(await id("a.py::A.size")).not.toBe(before);
  });

  it("when a watcher sees its folder renamed", async () => {
    const { project, id, select } = await rig({ "pkg/a.py": total() }, { watch: true });
    const before = await id("pkg/a.py::total");
    renameSync(project.path("pkg"), project.path("lib"));
    await expect.poll(async () => (await select(before)).file_path).toBe("lib/a.py");
    project.write({ "lib/a.py": `\n\n${total()}` });
    await expect.poll(async () => (await select(before)).start_line).toBe(3);
  });
});

describe("a new agent is made", () => {
  it("for a different function in the same place", async () => {
    const { id, save, heard } = await rig({ "a.py": total(), "b.py": "def add(a, b):\n    return a + b\n" });
    const before = [await id("a.py::total"), await id("b.py::add")];
    await save({ "a.py": greet, "b.py": "def mul(a, b):\n    return a * b\n" });
    const after = [await id("a.py::greet"), await id("b.py::mul")];
    expect(new Set([...before, ...after]).size).toBe(4);
    expect(heard.filter(([method]) => method === "swarm.agent_spawned").map(([, { agent_id }]) => agent_id)).toEqual(
      after,
    );
  });

  it("for each of two copies that replace one function", async () => {
    const { id, save } = await rig({ "a.py": total() });
    const before = await id("a.py::total");
    await save({ "a.py": `${total("one")}\n\n${total("two")}` });
    expect([await id("a.py::one"), await id("a.py::two")]).not.toContain(before);
  });

  it("and a long-standing twin does not inherit from a deleted function", async () => {
    const { id, save } = await rig({ "x/utils.py": total(), "y/utils.py": total() });
    const twin = await id("y/utils.py::total");
    await save({ "x/utils.py": "" });
    expect(await id("y/utils.py::total")).toBe(twin);
  });
});

it("follows every function through any series of edits, and never swaps two", async () => {
  const body = (key: number, edits: number) =>
    `    a${key} = load_${key}(x, "key ${key}")\n    b${key} = a${key}.field_${key} + ${key}\n` +
    `    check_${key}(a${key}, b${key}, limit_${key})\n    return b${key} * ${edits}\n`;
  const step = fc.tuple(fc.constantFrom("edit", "rename", "move", "reorder", "toggle"), fc.nat(5), fc.boolean());
  const it = await rig({});
  let run = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 15 }), async (steps) => {
    const folder = `run${run++}`;
    const functions = [0, 1, 2, 3, 4, 5].map((n) => ({
      key: run * 10 + n,
      name: `f${n}`,
      file: n % 2,
      edits: 0,
      gone: false,
      rank: n,
    }));
    const text = (file) =>
      functions
        .filter((each) => each.file === file && !each.gone)
        .sort((a, b) => a.rank - b.rank)
        .map((each) => `def ${each.name}(x):\n${body(each.key, each.edits)}`)
        .join("\n\n");
    const saveAll = (order) => it.save(Object.fromEntries(order.map((file) => [`${folder}/m${file}.py`, text(file)])));
    const idOf = (each) => it.id(`${folder}/m${each.file}.py::${each.name}`);
    await saveAll([0, 1]);
    const ids = await Promise.all(functions.map(idOf));
    for (const [index, [action, which, flip]] of steps.entries()) {
      const chosen = functions[which];
      if (action === "toggle" || chosen.gone) chosen.gone = !chosen.gone;
      else if (action === "edit") chosen.edits++;
      else if (action === "rename") chosen.name = `g${index}`;
      else if (action === "move") chosen.file = 1 - chosen.file;
      else chosen.rank = flip ? -index : 10 + index;
      await saveAll(flip ? [0, 1] : [1, 0]);
      for (const [n, each] of functions.entries()) if (!each.gone) expect(await idOf(each)).toBe(ids[n]);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 40 });
});
