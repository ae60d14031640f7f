import { expect, it } from "vitest";
import { rig } from "../../test/rig.ts";

const F = "a.py::f";
const source = (name) => ({ "a.py": `def ${name}(a):\n    return a * 7 + len(str(a))\n\n\ndef other():\n    pass\n` });

/** A clone of its own, whose clock stands still, so that no result rests on one. */
async function clone(name = "f", time = 1000) {
  const it = await rig(source(name), { now: () => time });
  const list = async () => (await it.call("note.list")).notes;
  const idOf = async (text) => (await list()).find((note) => note.text === text).id;
  return {
    ...it,
    add: (text, agent_id = F) => it.call("note.add", { agent_id, text }),
    edit: async (old, text) => it.call("note.edit", { note_id: await idOf(old), text }),
    remove: async (text) => it.call("note.delete", { note_id: await idOf(text) }),
    export: async () => (await it.call("swarm.export")).states,
    import: (states, more = {}) => it.call("swarm.import", { states, ...more }),
    notes: async () => (await list()).map(({ selector, text }) => `${selector} ${text}`).sort(),
  };
}

it.each([[[0, 1]], [[1, 0]], [[0, 1, 0, 1]]])(
  "passes on edits and deletions, imported in the order %j",
  async (order) => {
    const [here, there] = [await clone(), await clone("f", 5)];
    for (const text of ["old", "doomed", "kept"]) await here.add(text);
    const first = await here.export();
    await here.edit("old", "new");
    await here.remove("doomed");
    const exports = [first, await here.export()];
    await there.add("its own");
    for (const index of order) await there.import(exports[index]);
    expect(await there.notes()).toEqual([`${F} its own`, `${F} kept`, `${F} new`]);
    expect(JSON.stringify(exports[1])).not.toMatch(/doomed|old/);
  },
);

it("exports an untouched note as 0.1.0 did", async () => {
  const here = await clone();
  await here.add("plain");
  const notes = [{ text: "plain", author: "user", updated_at: 1000 }];
  expect(await here.export()).toEqual([
    { format: 1, selector: F, notes, chat_history: [], inbox: [], connections: [] },
  ]);
});

it("keeps both texts of a note that was edited on both sides, and one that was edited here and deleted there", async () => {
  const [here, there] = [await clone(), await clone("f", 5)];
  for (const text of ["one", "two"]) await here.add(text);
  await there.import(await here.export());
  await there.edit("one", "one, there");
  await there.edit("two", "two, there");
  await here.edit("one", "one, here");
  await here.remove("two");
  await there.import(await here.export());
  await here.edit("one, here", "one, here again");
  await there.import(await here.export());
  await here.import(await there.export());
  const all = [`${F} one, here again`, `${F} one, there`, `${F} two, there`];
  expect([await here.notes(), await there.notes()]).toEqual([all, all]);
});

it("deletes no note that only has the same words", async () => {
  const [here, there] = [await clone(), await clone("f", 5)];
  await there.add("same");
  await here.add("same");
  await here.add("same", "a.py::other");
  await there.import(await here.export());
  await here.remove("same");
  await there.import(await here.export());
  expect(await there.notes()).toEqual([`${F} same`, "a.py::other same"]);

  await here.add("same");
  await here.import(await there.export());
  await here.import(await here.export());
  expect(await here.notes()).toEqual([`${F} same`, "a.py::other same"]);
});

it("follows a note through a rename between two exports", async () => {
  const [here, there] = [await clone(), await clone("g")];
  await here.add("old");
  await there.import(await here.export());
  await here.save(source("g"));
  await here.edit("old", "new");
  expect(await there.import(await here.export())).toEqual({ imported: 1, unmatched: [] });
  expect(await there.notes()).toEqual(["a.py::g new"]);
});

it("says that a deleted note stays out, and restores it on request", async () => {
  const here = await clone();
  await here.add("oops");
  const backup = await here.export();
  await here.remove("oops");
  expect(await here.import(backup)).toMatchObject({ left_deleted: 1 });
  expect(await here.notes()).toEqual([]);
  await here.import(backup, { restore: true });
  await here.import(await here.export());
  expect(await here.import(backup, { restore: true })).toEqual({ imported: 1, unmatched: [] });
  expect(await here.notes()).toEqual([`${F} oops`]);
});

it("leaves a note with the same function in a worktree that has not renamed it", async () => {
  const here = await clone();
  const { notesPath } = here.storage;
  const there = await rig(source("f"), { notesPath });
  await here.add("mine");
  await here.save(source("g"));
  await here.save(source("h"));
  expect((await there.call("note.list", { orphaned: true })).notes).toEqual([]);
  expect((await there.select(F)).notes).toMatchObject([{ text: "mine", selector: F }]);
  expect(await here.notes()).toEqual(["a.py::h mine"]);

  const both = await rig({ "a.py": "def f():\n    pass\n\n\ndef h():\n    pass\n" }, { notesPath });
  expect([(await both.select(F)).notes.length, (await both.select("a.py::h")).notes.length]).toEqual([0, 1]);
});
