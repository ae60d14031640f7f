// Each folder of test/fixtures was written by a release. They must open for ever, so never write one again.
import { cpSync } from "node:fs";
import { CHECKOUT } from "@remora/test-kit/sandbox";
import { expect, it } from "vitest";
import { rig } from "../../test/rig.ts";

it("opens format 1 whole", async () => {
  const it = await rig({});
  const fixture = `${CHECKOUT}/packages/swarm/test/fixtures/format-1`;
  await it.swarm.close();
  cpSync(`${fixture}/project`, it.project.root, { recursive: true });
  cpSync(`${fixture}/index.db`, it.storage.indexPath);
  cpSync(`${fixture}/notes.db`, it.storage.notesPath);
  await it.open();

  expect(await it.select("lib.py::price")).toMatchObject({
    id: "ao1uxlzw0001",
    status: "WAITING",
    question: "Which rate?",
    notes: [{ text: "In cents, é😀" }],
  });
  expect((await it.select("lib.py::tax")).chat_history).toEqual([
    { role: "user", content: "make it 19" },
    { role: "assistant", content: "It is 19 now." },
  ]);
  expect((await it.call("note.list", { orphaned: true })).notes).toMatchObject([{ text: "Orphaned" }]);
  expect(await it.badges()).toEqual({
    "lib.py::price": ["price was edited"],
    "lib.py::tax": ["Check the rate"],
    "shop.py::checkout": ["def price(item) is now def price(item, rate)"],
  });

  await it.call("proposal.undo");
  expect(it.project.read("lib.py")).toContain("return 0");
  const [pending] = (await it.call("proposal.list")).proposals;
  await it.accept({ proposal_id: pending.id });
  expect(Object.keys(await it.badges())).not.toContain("shop.py::checkout");
  expect(it.notices).toEqual([]);
});

it("opens notes of format 2 whole: one that was edited and whose function was renamed, and one that was deleted", async () => {
  const it = await rig({ "a.py": "def f(a):\n    pass\n" });
  await it.swarm.close();
  cpSync(`${CHECKOUT}/packages/swarm/test/fixtures/format-2/notes.db`, it.storage.notesPath);
  await it.open();

  const notes = ["old", "doomed"].map((text) => ({ text, author: "user", updated_at: 1000 }));
  const earlier = { format: 1, selector: "a.py::f", notes, chat_history: [], inbox: [], connections: [] };
  expect(await it.call("swarm.import", { states: [earlier] })).toMatchObject({ left_deleted: 1 });
  expect((await it.select("a.py::f")).notes).toMatchObject([{ text: "new" }]);
});

it.each([
  [2, "a6pi3d7z0001"],
  [3, "as512g3i0001"],
])("opens an index of format %i whole: its ids, chat, broken uses and pending proposal", async (format, id) => {
  const it = await rig({});
  const fixture = `${CHECKOUT}/packages/swarm/test/fixtures/format-${format}`;
  await it.swarm.close();
  cpSync(`${fixture}/project`, it.project.root, { recursive: true });
  cpSync(`${fixture}/index.db`, it.storage.indexPath);
  await it.open();

  expect(await it.id("lib.py::price")).toBe(id);
  expect((await it.select("shop.py::checkout")).chat_history).toMatchObject([
    { content: "pass 19" },
    { content: "Done." },
  ]);
  const room = { "shop.py::room": ["LIMIT was renamed to MOST in lib.py"] };
  expect(await it.badges()).toEqual({ ...room, "shop.py::checkout": ["def price(item) is now def price(item, rate)"] });
  await it.accept({ proposal_id: (await it.call("proposal.list")).proposals[0].id });
  expect(await it.badges()).toEqual(room);
});
