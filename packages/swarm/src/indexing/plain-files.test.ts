import { renameSync, rmSync } from "node:fs";
import { until } from "@remora/test-kit/until";
import { expect, it } from "vitest";
import { calls, rewrite, rig } from "../../test/rig.ts";

const GUIDE = "# Deploying\n\nBuild the image first, and push it to the registry.\nThen restart each worker in turn.\n";
const MAKEFILE = "all: build\n\nbuild:\n\tcc -o app main.c\n";
const UNREAD = { reason: expect.stringContaining("does not read references") };
const notesOf = async (it, params = {}) =>
  (await it.call("note.list", params)).notes.map(({ selector, text }) => `${selector}: ${text}`);

it("makes a text file's agent on first use, and says that its callers are unknown", async () => {
  const it = await rig({ "a.py": "open('guide.md')\n", "guide.md": GUIDE, Makefile: MAKEFILE });
  expect(await it.call("swarm.index")).toMatchObject({ files: 1 });
  const agent = await it.select("guide.md:3");
  expect(agent).toMatchObject({ node_type: "file", end_line: 4, unchecked: [UNREAD] });
  expect((await it.call("agent.callers", { agent_id: "Makefile" })).unchecked).toMatchObject([UNREAD]);
  expect((await it.call("ripple.plan", { agent_id: "Makefile" })).unchecked).toMatchObject([UNREAD]);
  expect(await it.select("a.py")).not.toHaveProperty("unchecked");
  await it.open();
  expect(await it.id("guide.md")).toBe(agent.id);
});

it("refuses a binary, a huge and an ignored file by name, and keeps them out of the index", async () => {
  const big = "x\n".repeat(1_100_000);
  const it = await rig({ "logo.png": Buffer.from([137, 80, 0, 0, 1]), big, ".env": "A=1\n", ".gitignore": ".env\n" });
  await expect(it.select("logo.png")).rejects.toThrow("logo.png has no agents: it is binary");
  await expect(it.select("big")).rejects.toThrow("over the limit of 2 MiB");
  await expect(it.select(".env")).rejects.toThrow("git ignores it");
  await expect(it.select(".git/config")).rejects.toThrow("inside .git");
  await expect(it.select("none.md")).rejects.toMatchObject({ code: "unknown_agent" });
  expect(await it.call("swarm.index")).toMatchObject({ files: 0, skipped: 0 });
});

it("keeps a note through a rename, an edited move with no host, and a lost index", async () => {
  const it = await rig({ "guide.md": GUIDE, "other.md": "Something else entirely.\n" }, { watch: true });
  await it.call("note.add", { agent_id: "guide.md", text: "Ask ops first" });
  renameSync(it.project.path("guide.md"), it.project.path("deploy.md"));
  await until(async () => (await notesOf(it)).includes("deploy.md: Ask ops first"));

  await it.swarm.close();
  it.project.write({ "docs/ship.md": `${GUIDE}Done.\n` });
  rmSync(it.project.path("deploy.md"));
  await it.open();
  expect((await it.call("note.list")).notes).toMatchObject([{ selector: "docs/ship.md", stale: true }]);

  await it.open({ indexPath: `${it.box.dir}/data/new.db` });
  expect(await notesOf(it, { orphaned: true })).toEqual([]);
  expect((await it.select("docs/ship.md")).notes).toHaveLength(1);
});

it("imports a note on a file that has not been used", async () => {
  const it = await rig({ Makefile: MAKEFILE });
  const notes = [{ text: "Tabs", author: "user", updated_at: 1 }];
  const states = [{ format: 1, selector: "Makefile", notes, chat_history: [], inbox: [], connections: [] }];
  expect(await it.call("swarm.import", { states })).toMatchObject({ imported: 1, unmatched: [] });
});

it("takes a model's edits of plain text as they are written, and undoes them", async () => {
  const fenced = "```sh\nmake\n```\n\nThen wait\n...\n";
  const it = await rig({ Makefile: MAKEFILE, "a.md": "```sh\nmake\n```\n" });
  const new_text = "\tcc -O2 \\\n\t  -o app main.c";
  it.model.play([calls("edit_self", { old_text: "\tcc -o app main.c", new_text })]);
  const range = { start_line: 4, end_line: 4 };
  await it.accept(await it.call("agent.chat", { agent_id: "Makefile", message: "optimise", range }));
  expect(it.project.read("Makefile")).toBe(`all: build\n\nbuild:\n${new_text}\n`);
  await it.call("proposal.undo");
  expect(it.project.read("Makefile")).toBe(MAKEFILE);

  it.model.play([rewrite(fenced)]);
  await it.accept(await it.chat("a.md"));
  expect(it.project.read("a.md")).toBe(fenced);
});

it("does not take a data file for a module once it has an agent", async () => {
  const source = 'import { port } from "./settings.json";\nexport const url = () => port;\n';
  const it = await rig({ "a.ts": "", "settings.json": '{ "port": 1 }\n' });
  await it.select("settings.json");
  await it.save({ "a.ts": source, "settings.json": '{ "port": 2 }\n' });
  expect((await it.call("ripple.plan")).callers).toEqual([]);
  expect((await it.call("agent.callers", { agent_id: "settings.json" })).total).toBe(0);
});
