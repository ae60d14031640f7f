import { existsSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { rewrite, rig } from "../../test/rig.ts";
import { openSwarm } from "../index.ts";
import { INDEX_MIGRATIONS } from "./migrations.ts";
import { openForReading, openMigrated } from "./open.ts";

const DAY = 24 * 60 * 60;
const define = (name: string, n = 1) =>
  `def ${name}(order):\n    return order.${name}_net * ${n} + order.tax - order.off\n`;

function column(path: string, sql: string): unknown[] {
  const db = openForReading(path);
  try {
    return db.column(sql);
  } finally {
    db.close();
  }
}

it("keeps as many rows after many switches as after a few, and all that was written", async () => {
  const sides = [
    { "a.py": `${define("edited")}${define("moved")}class Old:\n    size = kilo * 1024 + 512 - 3\n`, "b.py": "" },
    { "a.py": `${define("edited", 2)}class New:\n    size = kilo * 1024 + 512 - 3\n`, "b.py": define("moved") },
  ];
  const it = await rig(sides[0]);
  await it.call("note.add", { agent_id: "a.py::moved", text: "A note" });
  await it.call("agent.send", { agent_id: "a.py::edited", message: "A letter" });
  await it.call("agent.clear_inbox");
  const rowsAfter = async (switches: number) => {
    for (let n = 1; n <= switches; n++) await it.save(sides[n % 2]);
    // The second request keeps the indexer busy at the first one's end, as a watcher does.
    await Promise.all([it.call("swarm.index"), it.call("swarm.sync", { paths: ["a.py"] })]);
    return ["events", "aliases", "agents"].map((table) =>
      column(it.storage.indexPath, `SELECT count(*) FROM ${table}`),
    );
  };
  expect(await rowsAfter(10)).toEqual(await rowsAfter(14));
  expect((await it.select("a.py::moved")).notes).toMatchObject([{ text: "A note" }]);
  expect(column(it.storage.indexPath, "SELECT body ->> '$.content.message' FROM events")).toContain("A letter");
});

it("forgets code that has been gone for a month, unless something was written on it", async () => {
  let now = 1_000_000;
  const noted = (n: number) => `class Shop:\n${define("noted", n).replace(/^(?=.)/gm, "    ")}`;
  const files = { "a.py": noted(1) + define("chatted") + define("mailed") + define("plain"), "b.py": define("other") };
  const it = await rig(files, { now: () => now });
  await it.call("note.add", { agent_id: "a.py::Shop.noted", text: "A note" });
  await it.chat("a.py::chatted", "A question?");
  await it.call("agent.send", { agent_id: "a.py::mailed", message: "A letter" });
  it.project.git("rm", "-q", "a.py", "b.py");
  const names = () => column(it.storage.indexPath, "SELECT name FROM agents WHERE type != 'file' ORDER BY name");
  await it.call("swarm.index");
  now += 29 * DAY;
  await it.call("swarm.index");
  expect(names()).toContain("plain");
  now += 2 * DAY;
  await it.call("swarm.index");
  expect(names()).toEqual(["Shop", "chatted", "mailed", "noted"]);
  expect(column(it.storage.indexPath, "SELECT path FROM files")).toEqual(["a.py"]);

  await it.save({ ...files, "a.py": files["a.py"].replace(noted(1), noted(2)) });
  expect((await it.select("a.py::Shop.noted")).notes).toMatchObject([{ text: "A note" }]);
  expect((await it.select("a.py::chatted")).chat_history[0]).toMatchObject({ content: "A question?" });
  expect((await it.select("a.py::mailed")).inbox).toMatchObject([{ content: { message: "A letter" } }]);
  expect(it.notices).toEqual([]);
});

it("cuts old proposals down to their edits, says why one cannot be undone, and leaves a pending one whole", async () => {
  const text = ["far", "near", "own"].map((name) => `${define(name)}\n`).join("");
  const it = await rig({ "a.py": text });
  const propose = async (n: number) => {
    it.model.play([rewrite(define("own", n))]);
    return (await it.chat("a.py::own")).proposal_id;
  };
  const [pending, rejected, accepted] = [await propose(2), await propose(3), await propose(4)];
  await it.call("proposal.reject", { proposal_id: rejected });
  await it.accept({ proposal_id: accepted });
  const get = (proposal_id: string) => it.call("proposal.get", { proposal_id });
  await it.call("swarm.index");
  expect((await get(rejected)).changes[0].base).toBe(text);

  const db = openMigrated(it.storage.indexPath, INDEX_MIGRATIONS);
  db.run(`WITH RECURSIVE n(at) AS (SELECT 1 UNION SELECT at + 1 FROM n WHERE at < 520)
    INSERT INTO proposals (id, agentId, summary, status, time, decided)
    SELECT 'p' || at, 'user', '', iif(at > 20, 'accepted', 'undone'), 0, 1000 + at FROM n`);
  db.close();
  await it.call("swarm.index");
  const around = (n: number) => `\n\n\n\n${define("near").split("\n")[1]}\n\n${define("own", n)}\n`;
  expect(await get(rejected)).toMatchObject({ trimmed: true, changes: [{ current: around(1), merged: around(3) }] });
  await expect(it.call("proposal.undo", { proposal_id: accepted })).rejects.toThrow(/Only the last 500 accepted/);
  expect(it.project.read("a.py")).toBe(text.replace(define("own"), define("own", 4)));
  expect((await get(pending)).changes[0].base).toBe(text);
});

it("discards the index of a worktree that git has removed, except for what was written there", async () => {
  const it = await rig({ "a.py": define("f") + define("g") });
  await it.chat("a.py::f", "In the main one");
  const indexOf = (name: string) => join(dirname(it.storage.indexPath), `index-${name}.db`);
  const rootOf = (name: string) => join(it.box.dir, name);
  async function use(name: string, work = async (_session) => {}) {
    it.project.git("worktree", "add", "-q", rootOf(name));
    it.project.write({ [`.git/worktrees/${name}/remora-id`]: name });
    const swarm = openSwarm({
      ...it.storage,
      root: rootOf(name),
      indexPath: indexOf(name),
      seedPath: it.storage.indexPath,
      worktreeIdPath: it.project.path(`.git/worktrees/${name}/remora-id`),
      env: it.box.env,
      watch: false,
      now: () => Math.floor(Date.now() / 1000) + 10,
    });
    const session = swarm.connect();
    await session.request("swarm.agents", {});
    await work(session);
    await swarm.close();
  }
  for (const name of ["removed", "unmounted", "live"]) await use(name);
  await use("written", (session) => session.request("agent.send", { agent_id: "a.py::g", message: "A letter" }));
  for (const name of ["removed", "written"]) it.project.git("worktree", "remove", rootOf(name));
  renameSync(rootOf("unmounted"), rootOf("elsewhere"));
  await it.call("swarm.index");

  expect(existsSync(indexOf("removed"))).toBe(false);
  const outlines = (name: string) => column(indexOf(name), "SELECT 1 FROM outlines").length;
  expect(["unmounted", "live", "written"].map(outlines)).toEqual([1, 1, 0]);
  const letters = "SELECT name || ': ' || (body ->> '$.content.message') FROM events JOIN agents ON id = agentId";
  expect(column(indexOf("written"), letters)).toEqual(["g: A letter"]);
  expect(it.notices).toEqual([]);
});
