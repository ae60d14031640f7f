import { expect, it, vi } from "vitest";
import { rig } from "../../test/rig.ts";
import { Database } from "../store/database.ts";

const stubs = (count: number, round: number): string =>
  Array.from(
    { length: count },
    (_, n) =>
      `class Stub${n}v${round}:\n    def call(self, a):\n        return self.send(a, ${n}${round}, wait=self.wait * 2)\n`,
  ).join("");

it("reads a few rows for each of a regenerated file's like-named functions", async () => {
  const it = await rig({ "stubs.py": stubs(600, 1) });
  const all = vi.spyOn(Database.prototype, "all");
  await it.save({ "stubs.py": stubs(600, 2) });
  const rows = all.mock.results.reduce((sum, { value }) => sum + value.length, 0);
  vi.restoreAllMocks();
  expect(rows).toBeLessThan(600 * 20);
});

it("indexes a file so long that another thread parses it, and keeps its members with their owners in a move", async () => {
  const it = await rig({ "a.py": "def f(): pass\n" });
  const text = `${stubs(3, 1)}DATA = """\n${`${"padding ".repeat(10)}\n`.repeat(3500)}"""\n`;
  await it.save({ "long.py": text });
  const [owner, member] = [await it.id("long.py::Stub2v1"), await it.id("long.py::Stub2v1.call")];
  await it.save({ "long.py": "", "moved.py": text });
  expect(await it.select("moved.py::Stub2v1.call")).toMatchObject({ id: member, parent_id: owner });
});
