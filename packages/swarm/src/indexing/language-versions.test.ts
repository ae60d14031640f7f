import { configSchema } from "@remora/protocol";
import Sqlite from "better-sqlite3";
import { expect, it } from "vitest";
import { rig } from "../../test/rig.ts";

const FILES = {
  "a.py": "def f(x):\n    pass\n\n\ndef g():\n    f(1)\n",
  "b.lua": "local function f(x) end\nlocal function g()\n  f(1)\nend\n",
};

/** Closes the swarm, and runs SQL on its index. */
async function onIndex({ swarm, storage }, use) {
  await swarm.close();
  const db = new Sqlite(storage.indexPath);
  try {
    return use(db);
  } finally {
    db.close();
  }
}

async function reopen(it) {
  it.heard.length = 0;
  await it.open({ config: configSchema.parse({ swarm: { auto_reconcile: false } }) });
}

it("reads again only the files of a language whose version rose, and sends no mail", async () => {
  const it = await rig(FILES);
  const id = await it.id("b.lua::f");
  await it.call("note.add", { agent_id: id, text: "An edit would give this agent a badge." });
  await onIndex(it, (db) =>
    db.exec(`UPDATE meta SET value = json_set(value, '$.lua', 1) WHERE key = 'languages';
      UPDATE files SET parser = 1 WHERE path = 'b.lua';
      UPDATE agents SET ownHash = 7, signature = 'as read before'`),
  );
  await reopen(it);
  expect(await it.id("b.lua::f")).toBe(id);
  expect(await it.badges()).toEqual({});
  const sql = "SELECT signature FROM agents WHERE name = 'f' ORDER BY signature";
  expect(await onIndex(it, (db) => db.prepare(sql).pluck().all())).toEqual(["as read before", "local function f(x)"]);
});

it("takes in the files of a new language as part of the first index", async () => {
  const it = await rig({ "a.py": FILES["a.py"] });
  await onIndex(it, (db) => db.exec("UPDATE meta SET value = json_remove(value, '$.lua') WHERE key = 'languages'"));
  it.project.write({ "b.lua": FILES["b.lua"] });
  await reopen(it);
  const spawned = () => it.heard.filter(([method]) => method === "swarm.agent_spawned");
  expect((await it.call("swarm.agents")).agents.map(({ file_path }) => file_path)).toContain("b.lua");
  expect(spawned()).toEqual([]);
  await it.save({ "c.lua": "return 1\n" });
  expect(spawned()).toHaveLength(1);
});
