import { cpSync, renameSync, rmSync } from "node:fs";
import { remora } from "@remora/test-kit/commands";
import { startModelServer } from "@remora/test-kit/model-server";
import { serve } from "@remora/test-kit/serve";
import { until } from "@remora/test-kit/until";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

const F = "a.py::f";
const remove = (path) => rmSync(path, { recursive: true });

function setUp(options = {}) {
  const box = sandbox();
  const project = box.project({ "a.py": "def f():\n    return 1\n" }, options);
  const json = async (cwd, ...args) => {
    const { stdout, stderr, exitCode } = await remora(box, [...args, "--json"], { cwd });
    if (exitCode !== 0) throw new Error(stderr);
    return JSON.parse(stdout);
  };
  const notes = async (root) => (await json(root, "note", F)).notes.map(({ text }) => text);
  return { box, project, root: project.root, data: `${box.home}/.local/share/remora`, json, notes };
}

function replaceByCopy(path) {
  cpSync(path, `${path}.copy`, { recursive: true });
  remove(path);
  renameSync(`${path}.copy`, path);
}

it.each([
  [
    "a new clone in the same place",
    ({ project, root }) => {
      project.git("clone", ".", `${root}.new`);
      remove(root);
      renameSync(`${root}.new`, root);
    },
    ["after"],
  ],
  ["a deleted data folder", ({ data }) => remove(data), ["after"]],
  ["a data folder that is restored from a backup", ({ data }) => replaceByCopy(data), ["before", "after"]],
  ["a project that is replaced by its copy", ({ root }) => replaceByCopy(root), ["before", "after"]],
])("gives way to a new host after %s, which keeps the next note", async (_, happen, kept) => {
  const it = setUp();
  const { wire } = await serve(it.box, it.root);
  await wire.call("note.add", { agent_id: F, text: "before" });
  happen(it);
  await it.json(it.root, "note", F, "after");
  await it.json(it.root, "stop");
  expect(await it.notes(it.root)).toEqual(kept);
});

it("refuses a client that was connected already, also in a worktree that is removed and added again", async () => {
  const { box, project } = setUp();
  const tree = `${box.dir}/tree`;
  project.git("worktree", "add", "--detach", tree);
  const { wire } = await serve(box, tree);
  await wire.call("agent.send", { agent_id: F, message: "first" });
  project.git("worktree", "remove", tree);
  project.git("worktree", "add", "--detach", tree);
  await expect(wire.call("agent.send", { agent_id: F, message: "second" })).rejects.toThrow(/did not do this/);
});

it("reports no chat and no proposal for a turn during which the data was deleted", async () => {
  const { box, root, data } = setUp();
  let release = () => {};
  const held = new Promise((resolve) => (release = resolve));
  const calls = [{ name: "rewrite_self", input: { source: "def f():\n    return 2" } }];
  const model = await startModelServer(box, [{ text: ["Working", held], calls }]);
  box.configure({ model: { base_url: `${model.url}/v1` } });
  const { wire } = await serve(box, root);
  const turn = wire.call("agent.chat", [F, "return 2"]);
  await until(() => model.requests.length);
  remove(data);
  release();
  await expect(turn).rejects.toThrow(/was moved, deleted or replaced/);
  expect(wire.received.filter(({ params }) => params?.result?.proposal_id)).toEqual([]);
});

it("keeps notes and mail through git init, and notes from a while without the repository", async () => {
  const { project, root, json, notes } = setUp({ git: false });
  await json(root, "note", F, "before");
  await json(root, "send", F, "hello");
  project.git("init");
  await json(root, "note", F, "after");
  expect((await json(root, "inbox", F)).messages).toMatchObject([{ content: { message: "hello" } }]);
  renameSync(`${root}/.git`, `${root}.git`);
  await json(root, "note", F, "meanwhile");
  renameSync(`${root}.git`, `${root}/.git`);
  await json(root, "index");
  expect(await notes(root)).toEqual(["before", "after", "meanwhile"]);
});

it("goes on in a project that was moved, and stops there", async () => {
  const { root, json, notes } = setUp();
  await json(root, "note", F, "kept");
  renameSync(root, `${root}-moved`);
  expect(await notes(`${root}-moved`)).toEqual(["kept"]);
  renameSync(`${root}-moved`, `${root}-again`);
  expect(await json(`${root}-again`, "stop")).toMatchObject({ stopped: true });
});

it("is not disturbed by a first commit, or by the host of a copy", async () => {
  const { project, root, json } = setUp({ git: false });
  project.git("init");
  const { pid } = await json(root, "index");
  project.git("add", ".");
  project.git("commit", "-m", "First");
  cpSync(root, `${root}-copy`, { recursive: true });
  await json(`${root}-copy`, "note", F, "in the copy");
  await json(`${root}-copy`, "stop");
  expect(await json(root, "index")).toMatchObject({ pid });
});
