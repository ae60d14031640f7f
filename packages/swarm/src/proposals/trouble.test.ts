// What the user, another program or a failing model does while an edit is on its way.
import { readdirSync, rmSync } from "node:fs";
import { until } from "@remora/test-kit/until";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { calls, rewrite, rig } from "../../test/rig.ts";
import { StagedTable } from "../store/staged-table.ts";

const source = "def one():\n    return 1\n\n\ndef two():\n    return 2\n";
const edited = source.replace("return 1", "return 100");
const edit = rewrite("def one():\n    return 100");

/** A pending proposal over a.py and b.py. */
async function overTwoFiles() {
  const it = await rig({ "a.py": source, "b.py": source });
  it.model.play([edit, calls("send_message", { to: "b.py::one", message: "you too" }), {}, edit]);
  const { proposal_id } = await it.chat("a.py::one");
  const status = async () => (await it.call("proposal.get", { proposal_id })).status;
  const files = () => readdirSync(it.project.root).flatMap((name) => (name === ".git" ? [] : it.project.read(name)));
  return Object.assign(it, { proposal_id, status, files });
}

it("an edit follows its function past a look-alike, in the preview, the accept and the undo", async () => {
  const define = (name, extra = "") =>
    `def ${name}(lock):\n    lock.check()\n${extra}    lock.wait()\n    return lock\n`;
  const [acquire, logged, release] = [define("acquire"), define("acquire", "    log()\n"), define("release")];
  const { model, chat, accept, project, call } = await rig({ "a.py": `${acquire}\n\n${release}` });
  model.play([rewrite(logged)]);
  const result = await chat("a.py::acquire");
  project.write({ "a.py": `${release}\n\n${acquire}` });
  const { changes } = await call("proposal.get", { proposal_id: result.proposal_id });
  await accept(result, { unseen: true });
  expect([changes[0].merged, project.read("a.py")]).toEqual(Array(2).fill(`${release}\n\n${logged}`));
  project.write({ "a.py": `${logged}\n\n${release}` });
  await call("proposal.undo");
  expect(project.read("a.py")).toBe(`${acquire}\n\n${release}`);
});

it("a chat in an empty file is applied, although the editor holds it as one empty line", async () => {
  const { model, editor } = await rig({ "a.py": "" });
  const vim = editor();
  await vim.type("a.py", "\n", false);
  model.play([rewrite("def one():\n    return 1")]);
  const { proposal_id } = await vim.call("agent.chat", { agent_id: "a.py", message: "write it" });
  await vim.call("proposal.accept", { proposal_id, unseen: true });
  expect(vim.text("a.py")).toBe("def one():\n    return 1\n");
});

describe.each(["while the editor applies", "while the decision is stored"])("another program, %s,", (moment) => {
  /** With a.py open in an editor, and `act` run once at that moment of the next decision. */
  async function disturbed() {
    const it = await overTwoFiles();
    const vim = it.editor();
    await vim.open("a.py");
    function during(method, act) {
      const once = vi.fn().mockImplementationOnce(act);
      if (moment === "while the editor applies") vim.beforeAnswer = once;
      else {
        const { commit } = StagedTable.prototype;
        const spy = vi.spyOn(StagedTable.prototype, "commit").mockImplementation(function (record) {
          commit.call(this, record);
          once();
        });
        onTestFinished(() => spy.mockRestore());
      }
      return vim.call(method, { proposal_id: it.proposal_id });
    }
    return Object.assign(it, { vim, during });
  }

  it("writes other lines: both changes are kept, and the undo takes back only its own", async () => {
    const { during, project, files, vim } = await disturbed();
    const applied = await during("proposal.accept", () => project.write({ "b.py": `${source}# new\n` }));
    expect(applied.files.map(({ saved }) => saved)).toEqual([true, true]);
    expect(files()).toEqual([edited, `${edited}# new\n`]);
    await vim.call("proposal.undo");
    expect(files()).toEqual([source, `${source}# new\n`]);
  });

  it("writes the same lines: nothing is applied, and it can be accepted later", async () => {
    const { during, project, files, status, vim, proposal_id } = await disturbed();
    const theirs = source.replace("return 1", "return 7");
    await expect(during("proposal.accept", () => project.write({ "b.py": theirs }))).rejects.toThrow(/conflict/);
    expect([await status(), vim.text("a.py"), ...files()]).toEqual(["pending", source, source, theirs]);
    project.write({ "b.py": source });
    await vim.call("proposal.accept", { proposal_id });
    expect(files()).toEqual([edited, edited]);
  });

  it("deletes the file during an undo: the proposal stays accepted", async () => {
    const { during, project, files, status, vim, proposal_id } = await disturbed();
    await vim.call("proposal.accept", { proposal_id });
    await expect(during("proposal.undo", () => rmSync(project.path("b.py")))).rejects.toThrow(/it is gone/);
    expect([await status(), ...files()]).toEqual(["accepted", edited]);
  });

  it("cleans the drafts away: they are written again", async () => {
    const { during, project, files } = await disturbed();
    await during("proposal.accept", () => project.git("clean", "-fdx"));
    expect(files()).toEqual([edited, edited]);
  });
});

describe("undo", () => {
  it("is refused on a branch that lacks the edit or a part of it, and works on the one that has it", async () => {
    const { accept, proposal_id, project, call, files } = await overTwoFiles();
    project.git("branch", "other");
    await accept({ proposal_id });
    project.git("commit", "-am", "edit");
    project.git("switch", "other");
    await expect(call("proposal.undo")).rejects.toMatchObject({ code: "nothing_to_undo" });
    project.write({ "a.py": edited });
    await expect(call("proposal.undo")).rejects.toThrow(/b\.py/);
    project.git("switch", "--force", "-");
    await call("proposal.undo");
    expect(files()).toEqual([source, source]);
  });

  it("takes back the rest where the user has taken back one file, and says so", async () => {
    const { accept, proposal_id, project, call, files } = await overTwoFiles();
    await accept({ proposal_id });
    project.write({ "a.py": source });
    expect(await call("proposal.undo")).toMatchObject({
      files: [{ path: "b.py" }],
      notices: ["a.py no longer had the edit."],
    });
    expect(files()).toEqual([source, source]);
  });

  it("has a clean buffer that is behind its file read again before it refuses", async () => {
    const { accept, proposal_id, editor, files } = await overTwoFiles();
    const vim = editor();
    for (const path of ["a.py", "b.py"]) await vim.open(path);
    await accept({ proposal_id });
    vim.beforeApply = vi.fn().mockImplementationOnce(() => {
      for (const path of ["a.py", "b.py"]) vim.typeSilently(path, edited, false);
    });
    await vim.call("proposal.undo");
    expect(files()).toEqual([source, source]);
  });

  it("reaches an earlier proposal once it has said that the last was taken back by hand, which stays undoable", async () => {
    const { model, chat, accept, call, project } = await rig({ "a.py": source });
    model.play([edit, {}, rewrite("def two():\n    return 200")]);
    await accept(await chat("a.py::one"));
    await accept(await chat("a.py::two"));
    project.write({ "a.py": edited });
    await expect(call("proposal.undo")).rejects.toThrow("Undo again");
    expect(project.read("a.py")).toBe(edited);
    await call("proposal.undo");
    expect(project.read("a.py")).toBe(source);
    await expect(call("proposal.undo")).rejects.toMatchObject({ code: "nothing_to_undo" });
    project.write({ "a.py": source.replace("return 2", "return 200") });
    await call("proposal.undo");
    expect(project.read("a.py")).toBe(source);
  });

  it.each([
    ["a.py", "def helper():\n    return 0", "helper()"],
    ["a.py::Box", "def helper(self):\n    return 0", "self.helper()"],
  ])("does not remove a helper in %s while later code uses it", async (agent, helper, use) => {
    const box = "class Box:\n    def size(self):\n        return 1\n\n    def name(self):\n        return 2\n";
    const { model, chat, accept, call, project } = await rig({ "a.py": box });
    model.play([calls("add_code", { source: helper })]);
    await accept(await chat(agent));
    const added = project.read("a.py");
    project.write({ "a.py": added.replace("return 1", `return ${use}`) });
    await expect(call("proposal.undo")).rejects.toThrow("later code uses `helper`");
    project.write({ "a.py": added.replace("return 1", "return other.helper()") });
    await call("proposal.undo");
    expect(project.read("a.py")).toBe(box.replace("return 1", "return other.helper()"));
  });

  it("keeps an import that a later edit needs, and says so", async () => {
    const { model, chat, accept, call, project } = await rig({ "a.py": source });
    model.play([
      rewrite("import math\n\ndef one():\n    return math.pi"),
      {},
      rewrite("def two():\n    return math.e"),
    ]);
    const { proposal_id } = await accept(await chat("a.py::one"));
    await accept(await chat("a.py::two"));
    const { notices } = await call("proposal.undo", { proposal_id });
    expect(notices).toEqual(["a.py keeps `import math`, since later code uses it."]);
    expect(project.read("a.py")).toBe(`import math\n\n\n${source.replace("return 2", "return math.e")}`);
  });
});

describe("a ripple", () => {
  const caller = (name) => `\n\ndef ${name}(item):\n    return price(item)\n`;
  const lib = "def price(item):\n    return 1\n";
  const mend = calls("edit_self", { old_text: "price(item)", new_text: "price(item, 1)" });
  const isAfterTool = ({ body }) => body.messages.at(-1).role === "tool";

  it.each(["saved at once", "saved later"])(
    "that is undone brings back every badge, with a caller %s",
    async (when) => {
      const files = { "lib.py": lib + caller("near"), "b.py": `from lib import price\n${caller("far")}` };
      const { save, model, badges, call, editor, project } = await rig(files);
      await save({ "lib.py": files["lib.py"].replace("(item)", "(item, rate)") });
      const broken = await badges();
      expect(Object.keys(broken)).toHaveLength(2);
      model.play((request) => (isAfterTool(request) ? { text: "Fixed." } : mend));
      const vim = editor();
      await vim.open("lib.py");
      await vim.call("proposal.accept", { proposal_id: (await vim.call("ripple.run")).proposal_id });
      expect(await badges()).toEqual({});
      if (when === "saved later") await vim.type("b.py", `${project.read("b.py")}# unsaved\n`);
      // As an editor does, it tells of its save without waiting for the index.
      vim.beforeAnswer = async () => void call("buffer.changed", { path: "lib.py" });
      await vim.call("proposal.undo");
      if (when === "saved later") await save({ "b.py": vim.text("b.py") });
      expect(await badges()).toEqual(broken);
    },
  );

  it("leaves out the edit of a turn that then fails, but not the import that another needs", async () => {
    const head = "from lib import price\n";
    const { save, model, call } = await rig({ "lib.py": lib, "b.py": head + caller("bad") + caller("good") });
    await save({ "lib.py": lib.replace("(item)", "(item, rate)") });
    const mended = (name) => caller(name).replace("price(item)", "price(item, math.pi)");
    const haveEdited = new Set();
    model.play(async (request) => {
      const isBad = request.prompt.includes("def bad(item):\n");
      if (!isAfterTool(request)) {
        if (!isBad) await until(() => haveEdited.has("bad"));
        return rewrite(`import math${mended(isBad ? "bad" : "good")}`);
      }
      haveEdited.add(isBad ? "bad" : "good");
      await until(() => haveEdited.has("good"));
      return isBad ? { respond: (response) => response.writeHead(400).end() } : { text: "Fixed." };
    });
    const { changes, needs_review } = await call("ripple.run");
    expect(changes).toMatchObject([{ content: expect.stringContaining(caller("bad") + mended("good")) }]);
    expect([changes[0].content.includes("import math\n"), changes[0].agents.length]).toEqual([true, 1]);
    expect(needs_review).toMatch(/not done/);
  });
});
