import { cpSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { rig } from "../../test/rig.ts";
import { NOTES_MIGRATIONS } from "./migrations.ts";
import { readNotesOf } from "./notes.ts";
import { openDatabase } from "./open.ts";

it("marks a note stale once its code changes, and not for formatting or a rename, until it is confirmed", async () => {
  const it = await rig({ "a.py": "def price(item):\n    return item.cost * 100 + item.tax\n" });
  const { id, stale } = await it.call("note.add", { agent_id: "a.py::price", text: "In cents" });
  async function isStaleAfter(text) {
    it.project.write({ "a.py": text });
    await it.call("buffer.changed", { path: "a.py" });
    return (await it.call("note.list")).notes[0].stale;
  }

  expect(stale).toBe(false);
  expect(await isStaleAfter("def cents( item ):\n    return item.cost*100 + item.tax\n")).toBe(false);
  expect(await isStaleAfter("def cents(item):\n    return item.cost + item.tax\n")).toBe(true);
  expect(await it.call("note.edit", { note_id: id, text: "In cents" })).toMatchObject({ stale: false });
  expect(await isStaleAfter("def cents(item):\n    return item.cost\n")).toBe(true);
});

it("reads a file's notes from format 1 with no index, and without migrating it", () => {
  const path = join(sandbox().dir, "notes.db");
  cpSync(`${CHECKOUT}/packages/swarm/test/fixtures/format-1/notes.db`, path);
  expect(readNotesOf(path, ["lib.py"])).toContainEqual(
    expect.objectContaining({ text: "In cents, é😀", selectors: ["lib.py::price"], code: null }),
  );
  expect(readNotesOf(path, ["other.py"])).toEqual([]);
});

it("lets a note that has no digest go stale from the host's next start on", async () => {
  const it = await rig({ "a.py": "def price(item):\n    return 1\n" });
  await it.call("note.add", { agent_id: "a.py::price", text: "In cents" });
  const db = openDatabase(it.storage.notesPath, { migrations: NOTES_MIGRATIONS, notice() {} });
  db.run("UPDATE notes SET code = NULL");
  db.close();
  await it.open();
  await it.save({ "a.py": "def price(item):\n    return 2\n" });
  expect((await it.call("note.list")).notes).toMatchObject([{ stale: true }]);
});
