import { existsSync, symlinkSync } from "node:fs";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { calls, rewrite, rig } from "../../test/rig.ts";
import { ProposalTable } from "../store/proposal-table.ts";
import { Staging } from "./staging.ts";

const source = "def one():\n    return 1\n";
const edited = "from lib.maths.two import two\n\n\ndef one():\n    return two() - 1\n";
const made = { "lib/__init__.py": "", "lib/maths/two.py": "def two():\n    return 2\n", "lib/read me.md": "Thé\n" };
const creates = (files) => ({
  calls: Object.entries(files).map(([path, content]) => ({ name: "create_file", input: { path, content } })),
});

async function proposed() {
  const swarm = await rig({ "a.py": source });
  swarm.model.play([creates(made), rewrite(edited)]);
  const proposal = await swarm.chat("a.py::one");
  const { project } = swarm;
  const onDisk = () =>
    Object.fromEntries(
      Object.keys(made).flatMap((path) => (existsSync(project.path(path)) ? [[path, project.read(path)]] : [])),
    );
  return Object.assign(swarm, { proposal, proposal_id: proposal.proposal_id, onDisk });
}

describe("a new file", () => {
  it("is judged, accepted and undone with the rest, and its folders too", async () => {
    const swarm = await proposed();
    const { project, call, accept, proposal, proposal_id, onDisk } = swarm;
    expect([proposal.broken, existsSync(project.path("lib"))]).toEqual([[], false]);
    await swarm.open();
    expect(await call("proposal.get", { proposal_id })).toMatchObject({ broken: [], unchecked: [] });
    await accept(proposal);
    expect([project.read("a.py"), onDisk()]).toEqual([edited, made]);
    expect((await call("agent.callers", { agent_id: "lib/maths/two.py::two" })).total).toBe(1);
    await call("proposal.undo");
    expect([project.read("a.py"), existsSync(project.path("lib"))]).toEqual([source, false]);
  });

  it("can be dropped in a review, and put back", async () => {
    const { call, accept, proposal, proposal_id, onDisk } = await proposed();
    const drop = async (path) => {
      const { changes } = await call("changes.list", { source: { proposal_id } });
      const ids = changes.flatMap((change) => (change.path === path ? change.id : []));
      return call("proposal.drop", { proposal_id, ids });
    };
    await drop("lib/read me.md");
    await call("proposal.revise", { proposal_id, files: (await drop("lib/__init__.py")).replaced });
    await accept(proposal);
    expect(Object.keys(onDisk())).toEqual(["lib/__init__.py", "lib/maths/two.py"]);
  });

  it.each([
    ["another file of its name", ({ project }) => project.write({ "lib/read me.md": "mine\n" })],
    ["a file in its folder's place", ({ project }) => project.write({ lib: "mine\n" })],
    ["a link in its folder's place", ({ project, box }) => symlinkSync(box.home, project.path("lib"))],
  ])("stops the whole accept when there is now %s", async (_, interfere) => {
    const swarm = await proposed();
    interfere(swarm);
    await expect(swarm.accept(swarm.proposal)).rejects.toMatchObject({ code: "file_conflict" });
    expect([swarm.project.read("a.py"), swarm.onDisk()["lib/__init__.py"]]).toEqual([source, undefined]);
  });

  it("is not removed by an undo once the user has changed it", async () => {
    const { project, call, accept, proposal } = await proposed();
    await accept(proposal);
    project.write({ "lib/read me.md": "mine\n" });
    await expect(call("proposal.undo")).rejects.toThrow("lib/read me.md cannot be removed: it has changed since");
    expect(project.read("a.py")).toBe(edited);
  });

  it.each([
    ["before", "commit", {}, "pending"],
    ["after", "place", made, "accepted"],
  ])("is all there or not at all after a crash %s the decision is stored", async (_, step, files, status) => {
    const swarm = await proposed();
    onTestFinished(() => vi.restoreAllMocks());
    vi.spyOn(Staging.prototype, step).mockImplementation(() => {
      // Nothing runs after a crash: no retraction, and no cleaning up.
      vi.spyOn(ProposalTable.prototype, "decide").mockReturnValue();
      vi.spyOn(Staging.prototype, "discard").mockReturnValue();
      throw new Error("crash");
    });
    await expect(swarm.accept(swarm.proposal)).rejects.toThrow("crash");
    expect([existsSync(swarm.project.path("lib/maths")), swarm.onDisk()]).toEqual([true, {}]);
    vi.restoreAllMocks();
    await swarm.open();
    expect([swarm.onDisk(), existsSync(swarm.project.path("lib"))]).toEqual([files, status === "accepted"]);
    expect((await swarm.call("proposal.get", { proposal_id: swarm.proposal_id })).status).toBe(status);
  });

  it("is left out when the turn that made it fails", async () => {
    const { chat, model } = await rig({ "a.py": source, "b.py": source });
    model.play([
      calls("send_message", { to: "b.py::one", message: "test it" }),
      creates({ "kept.txt": "first" }),
      { text: "Asked." },
      creates({ "kept.txt": "second", "lost.py": "x = 1" }),
      { respond: (response) => response.writeHead(400).end() },
    ]);
    expect((await chat("a.py::one")).changes).toEqual([
      { path: "kept.txt", content: "first\n", agents: [], created: true },
    ]);
  });

  it("does not replace a file, and waits for review if it may not parse", async () => {
    const { chat, model } = await rig({ "a.py": source });
    model.play([creates({ "a.py": "", "b.py": "def (:\n", "b.py/c.py": "", "B.py": "", "d/": "" })]);
    const { changes, needs_review } = await chat("a.py::one");
    expect([changes.map(({ path }) => path), needs_review]).toEqual([
      ["b.py"],
      expect.stringContaining("syntax error"),
    ]);
  });
});

describe("a buffer that has never been saved", () => {
  it("takes a chat when it is no code", async () => {
    const { editor, model } = await rig({ "a.py": source });
    const nvim = editor();
    await nvim.type("TODO.md", "\n", false);
    model.play([creates({ "TODO.md": "- test it\n" })]);
    const { changes } = await nvim.call("agent.chat", { agent_id: "TODO.md", message: "write it" });
    expect(changes).toMatchObject([{ path: "TODO.md", content: "- test it\n" }]);
  });

  it.each([
    ["empty", "\n", false, calls("add_code", { source })],
    ["empty, for a model that creates it", "\n", false, creates({ "new/b.py": source })],
    ["typed in", "def one():\n    pass\n", true, calls("edit_self", { old_text: "pass", new_text: "return 1" })],
  ])("takes a chat when it is %s", async (_, text, modified, reply) => {
    const { editor, model, project } = await rig({ "a.py": source });
    const nvim = editor();
    await nvim.type("new/b.py", text, modified);
    model.play([reply]);
    const { proposal_id } = await nvim.call("agent.chat", { agent_id: "new/b.py", message: "write it" });
    await nvim.call("proposal.accept", { proposal_id });
    expect([nvim.text("new/b.py"), existsSync(project.path("new"))]).toEqual([source, false]);
    await nvim.call("proposal.undo");
    expect(nvim.text("new/b.py")).toBe(text);
  });
});
