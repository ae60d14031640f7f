// The tables keep recent rows in memory. They must never give one that the database no longer has.
import { join } from "node:path";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { openParser } from "../files/open-parser.ts";
import { commitFile } from "../indexing/commit-file.ts";
import { loadFile } from "../indexing/load-file.ts";
import { Store } from "./store.ts";

async function open() {
  const box = sandbox();
  const project = box.project({});
  const storage = { root: project.root, indexPath: join(box.dir, "index.db"), notesPath: join(box.dir, "notes.db") };
  const store = new Store(storage, { now: () => 1, onNotesChange() {} });
  box.defer(() => store.close());
  const parser = await openParser();
  /** Gives what commits the file. */
  async function write(path, text) {
    project.write({ [path]: text });
    const loaded = await loadFile(project.root, { path, hash: null }, parser);
    return () => commitFile(store, loaded, {});
  }
  const seen = () => ({
    files: store.files.inFolder(""),
    agents: store.agents.liveIn("a.py").map(({ name, startLine }) => `${name}:${startLine}`),
    defined: Object.keys(store.files.parsedOutline("a.py")?.definitions ?? {}),
    firstUseLine: store.files.parsedReferences("a.py")?.uses[4],
  });
  return { store, write, seen };
}

it("follows each commit, also one that only moves lines", async () => {
  const { store, write, seen } = await open();
  expect(seen()).toEqual({ files: [], agents: [], defined: [] });
  store.db.transaction(await write("a.py", "def f():\n    g()\n"));
  expect(seen()).toEqual({ files: ["a.py"], agents: ["a.py:1", "f:1"], defined: ["f"], firstUseLine: 2 });
  store.db.transaction(await write("a.py", "\ndef f():\n    g()\n"));
  expect(seen()).toEqual({ files: ["a.py"], agents: ["a.py:1", "f:2"], defined: ["f"], firstUseLine: 3 });
  store.db.transaction(() => commitFile(store, { path: "a.py", state: "missing" }, {}));
  expect(seen()).toEqual({ files: [], agents: [], defined: [] });
});

it("forgets what it read in a transaction that was rolled back", async () => {
  const { store, write, seen } = await open();
  store.db.transaction(await write("a.py", "def f():\n    g()\n"));
  const before = seen();
  const commits = [await write("a.py", "class Other:\n    pass\n"), await write("b.py", "")];
  const failing = () => {
    for (const commit of commits) commit();
    expect(seen()).toMatchObject({ files: ["a.py", "b.py"], defined: ["Other"] });
    throw new Error("The disk is full");
  };
  expect(() => store.db.transaction(failing)).toThrow("The disk is full");
  expect(seen()).toEqual(before);
});
