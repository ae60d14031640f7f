import {
  closeSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, it } from "vitest";
import { rig } from "../../test/rig.ts";
import { openSwarm } from "../index.ts";

const files = { "a.py": "def f():\n    pass\n" };
const setAside = ({ storage }) => readdirSync(dirname(storage.indexPath)).filter((name) => /damaged-\d+$/.test(name));

/** Overwrites the middle leaf page of a table or an index, and says how many rows that held. */
function spoil(path, name) {
  const db = new Sqlite(path);
  const leaves = db.prepare("SELECT * FROM dbstat WHERE name = ? AND pagetype = 'leaf' ORDER BY path").all(name);
  db.close();
  const { pgoffset, pgsize, ncell } = leaves[leaves.length >> 1];
  const file = openSync(path, "r+");
  writeSync(file, Buffer.alloc(pgsize, 0xab), 0, pgsize, pgoffset);
  closeSync(file);
  return ncell;
}

const dated = (count, make) => Array.from({ length: count }, (_, n) => make(`${n} é😀 ${"x".repeat(200)}`, n));
const STATE = {
  format: 1,
  selector: "a.py::f",
  notes: dated(100, (text, updated_at) => ({ text, author: "user", updated_at })),
  chat_history: dated(100, (content, created_at) => ({ role: "user", content, created_at })),
  inbox: [],
  connections: [],
};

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
  spoil(it.storage.indexPath, "chats_by_agent");
  await it.open();
  await expect(it.select("a.py::f")).rejects.toMatchObject({ code: "database_damaged" });
  await it.open();
  expect([(await it.select("a.py::f")).name, setAside(it).length]).toEqual(["f", 1]);
});

it.each([
  ["indexPath", "chats", "chat_history"],
  ["notesPath", "notes", "notes"],
])("takes back all but the damaged page of %s, once", async (file, table, key) => {
  const it = await rig(files);
  await it.call("swarm.import", { states: [STATE] });
  await it.call("agent.send", { agent_id: "a.py::f", message: "still unread" });
  await it.swarm.close();
  const lost = spoil(it.storage[file], table);
  await it.open();
  await expect(it.call("swarm.export")).rejects.toMatchObject({ code: "database_damaged" });
  await it.open();

  const [state] = (await it.call("swarm.export")).states;
  expect(state[key]).toHaveLength(100 - lost);
  expect([state[key][0], state[key].at(-1)]).toEqual([STATE[key][0], STATE[key].at(-1)]);
  expect(await it.badges()).toEqual({ "a.py::f": ["still unread"] });
  expect(it.notices.at(-1)).toMatch(`Recovered ${100 - lost} `);

  await it.call("note.delete", { note_id: (await it.select("a.py::f")).notes[0].id });
  await it.open();
  expect((await it.select("a.py::f")).notes).toHaveLength(state.notes.length - 1);
});

it("takes back the start of a file that was cut short, though the first try was stopped", async () => {
  const it = await rig(files);
  await it.call("swarm.import", { states: [STATE] });
  await it.swarm.close();
  truncateSync(it.storage.indexPath, statSync(it.storage.indexPath).size - 4096);
  await openSwarm({ root: it.project.root, ...it.storage, env: it.box.env }).close();
  expect(setAside(it)).toHaveLength(1);
  await it.open();
  const [{ chat_history }] = (await it.call("swarm.export")).states;
  expect(chat_history.length).toBeGreaterThan(80);
  expect(chat_history).toEqual(STATE.chat_history.slice(0, chat_history.length));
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
