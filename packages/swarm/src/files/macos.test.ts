import { EventEmitter } from "node:events";
import { renameSync, symlinkSync, watch } from "node:fs";
import { imitateMacos } from "@remora/test-kit/vitest";
import { expect, it, vi } from "vitest";
import { rig } from "../../test/rig.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, watch: vi.fn(fs.watch) };
});

const FUNCTION = "def total(items):\n    return sum(items)\n";
const pathsIn = async (call) => [...new Set((await call("swarm.agents")).agents.map((agent) => agent.file_path))];

/** Watches that say only what the test tells them to. */
function scriptedWatches() {
  const watches = [];
  vi.mocked(watch).mockImplementation((path, { recursive }, listener) => {
    const watcher = Object.assign(new EventEmitter(), { path, recursive, listener, close: () => {} });
    watches.push(watcher);
    return watcher;
  });
  return watches;
}

it("watches the whole tree at once, drops what is ignored, and polls after a late error", async () => {
  imitateMacos();
  const watches = scriptedWatches();
  const files = { ".gitignore": "out/\n", "a/b/one.py": FUNCTION, "c/two.py": FUNCTION, "out/built.py": FUNCTION };
  const { project, call, notices } = await rig(files, { watch: true });
  expect(watches.map(({ path, recursive }) => [path, recursive])).toEqual([
    [project.path(".git"), false],
    [project.root, true],
  ]);

  project.write({ "a/b/three.py": FUNCTION, "out/more.py": FUNCTION });
  for (const name of ["out/more.py", "a/b/three.py"]) watches[1].listener("rename", name);
  await expect.poll(() => pathsIn(call)).toEqual(["a/b/one.py", "a/b/three.py", "c/two.py"]);

  vi.useFakeTimers({ toFake: ["setInterval"] });
  watches[1].emit("error", Object.assign(new Error("too many"), { code: "EMFILE" }));
  project.write({ "c/four.py": FUNCTION });
  vi.advanceTimersToNextTimer().useRealTimers();
  await expect.poll(() => pathsIn(call)).toContain("c/four.py");
  expect(notices).toEqual([expect.stringContaining("Watching failed (EMFILE)")]);
});

it.each([
  ["case", "Shop", "shop"],
  ["Unicode form", "café".normalize("NFC"), "café".normalize("NFD")],
])("indexes a file once when the disk and git differ in its folder's %s", async (_, inGit, onDisk) => {
  imitateMacos();
  const { project, call, open, save, select } = await rig({ [`${inGit}/a.py`]: FUNCTION });
  const { id } = await select(`${inGit}/a.py::total`);
  // The link answers to the old name, as such a disk does. Git there would list neither the link nor the new name.
  renameSync(project.path(inGit), project.path(onDisk));
  symlinkSync(onDisk, project.path(inGit));
  project.write({ ".git/info/exclude": `/${inGit}\n/${onDisk}\n` });
  await open();

  await save({ [`${onDisk}/a.py`]: FUNCTION.replace("items)", "items, start)") });
  expect(await pathsIn(call)).toEqual([`${inGit}/a.py`]);
  expect(await select(`${onDisk}/a.py::total`)).toMatchObject({ id, signature: expect.stringContaining("start") });
});
