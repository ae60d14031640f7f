import { closeSync, openSync, readdirSync, readFileSync, statSync, writeFileSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, it } from "vitest";
import { rig } from "../../test/rig.ts";
import { openSwarm } from "../index.ts";

const files = { "a.py": "def f():\n    pass\n" };
const setAside = ({ storage }) => readdirSync(dirname(storage.indexPath)).filter((name) => /damaged-\d+$/.test(name));

it("sets a damaged index aside, says so, and finds the notes again", async () => {
  const it = await rig(files);
  await it.call("note.add", { agent_id: "a.py::f", text: "still here" });
  await it.swarm.close();
  writeFileSync(it.storage.indexPath, "this is no database, though it is long enough to hold a header".repeat(9));
  await it.open();
  expect(it.notices.join()).toContain(setAside(it)[0]);
  expect((await it.select("a.py::f")).notes).toMatchObject([{ text: "still here" }]);
});

it("sets an index aside at the next start when its damage shows only in use", async () => {
  const it = await rig(files);
  await it.swarm.close();
  const db = new Sqlite(it.storage.indexPath);
  const page = db.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'chats_by_agent'").pluck().get();
  const size = db.pragma("page_size", { simple: true });
  db.close();
  const file = openSync(it.storage.indexPath, "r+");
  writeSync(file, Buffer.alloc(size, 0xab), 0, size, (page - 1) * size);
  closeSync(file);
  await it.open();
  await expect(it.select("a.py::f")).rejects.toMatchObject({ code: "database_damaged" });
  await it.open();
  expect([(await it.select("a.py::f")).name, setAside(it).length]).toEqual(["f", 1]);
});

it("refuses an index from a newer version and leaves it untouched", async () => {
  const it = await rig(files);
  await it.swarm.close();
  const db = new Sqlite(it.storage.indexPath);
  db.pragma("user_version = 99");
  db.close();
  const before = readFileSync(it.storage.indexPath);
  await expect(it.open()).rejects.toThrow(/newer Remora \(format 99/);
  expect(readFileSync(it.storage.indexPath).equals(before)).toBe(true);
});

it("lets one process at a time have an index, and keeps it private", async () => {
  const { project, storage } = await rig(files);
  expect(() => openSwarm({ root: project.root, ...storage })).toThrow(/Another process/);
  expect([storage.indexPath, storage.notesPath].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);
});

it("refuses mail past the limits, until a turn has read some", async () => {
  const { call, select } = await rig(files);
  const send = (message) => call("agent.send", { agent_id: "a.py::f", message });
  await expect(send("x".repeat(100_001))).rejects.toThrow(/limit of 100000 characters/);
  for (let n = 0; n < 200; n++) await send(`message ${n}`);
  await expect(send("one more")).rejects.toMatchObject({ code: "inbox_full" });
  await call("agent.trigger", { agent_id: "a.py::f" });
  await send("one more");
  expect((await select("a.py::f")).inbox).toHaveLength(200);
});
