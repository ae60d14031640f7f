import { expect, it } from "vitest";
import { openParser } from "../../files/open-parser.ts";
import { selectorOf } from "../model/selector.ts";
import { anchorOf, findAnchored, mayBeAmong } from "./anchor.ts";

const parser = await openParser();

async function constructsOf(files) {
  const all = [];
  for (const [path, text] of Object.entries(files))
    all.push(...(await parser.parse(path, text)).constructs.map((construct) => ({ ...construct, path })));
  return all;
}

/** Where the construct at `selector` in `before` is found in `after`. */
async function follow(selector, before, after) {
  const old = await constructsOf(before);
  const anchor = anchorOf(
    old.find((each) => selectorOf(each) === selector),
    () => old,
  );
  const now = await constructsOf(after);
  const found = findAnchored(anchor, now);
  if (found)
    expect(
      mayBeAmong(
        anchor,
        now.filter(({ path }) => path === found.path),
      ),
    ).toBe(true);
  return found && selectorOf(found);
}

const total = (name, extra = "") => `def ${name}(items, rate):
    net = sum(item.cost * item.count for item in items if item.is_active)
    if net > LIMIT:
        log.warning("large order of %s", net)
${extra}    return round(net * (1 + rate), 2)
`;
const EDIT = "    net += 1\n";
const other = (name) => `def ${name}(path):\n    with open(path) as file:\n        return json.load(file)["key"]\n`;
const box = (name) => `class ${name}:
    def close(self):
        pass
${total("total").replace(/^(?=.)/gm, "    ")}`;
const pair = (...bodies) => `class A:\n${bodies.map((body) => `    def x(${body}\n`).join("")}`;
const [GET, SET] = ["self):\n        return self.values[0]", "self, new):\n        self.store(new, check=True)"];

it.each([
  ["a rename", { "a.py": total("sum_up") }, "a.py::sum_up"],
  ["a rename with an edit", { "a.py": total("sum_up", EDIT) }, "a.py::sum_up"],
  ["a move with an edit", { "b.py": total("total", EDIT) }, "b.py::total"],
  ["a move with a rename", { "b.py": total("sum_up") }, "b.py::sum_up"],
  [
    "a move that leaves a stub",
    { "a.py": "def total(*a):\n    return b.total(*a)\n", "b.py": total("total") },
    "b.py::total",
  ],
  ["a rewrite in place", { "a.py": other("total") }, "a.py::total"],
  ["a copy to another file", { "a.py": total("total", EDIT), "b.py": total("total") }, "a.py::total"],
  ["a deletion", { "a.py": other("load") }, undefined],
  ["a stranger with its name in another file", { "b.py": other("total") }, undefined],
  ["two copies in its place", { "b.py": total("total"), "c.py": total("total") }, undefined],
  ["a rename whose old name is used again", { "a.py": total("sum_up") + other("total") }, undefined],
])("judges %s", async (_, after, expected) => {
  expect(await follow("a.py::total", { "a.py": total("total") }, after)).toBe(expected);
});

it.each([
  ["beside it", { "a.py": total("total") + total("twin", EDIT) }, { "a.py": total("twin", EDIT) }],
  ["that was renamed since", { "a.py": total("total") + total("twin") }, { "a.py": total("renamed") }],
  ["in another file", { "a.py": total("total"), "b.py": total("total") }, { "b.py": total("total") }],
  ["that has moved since", { "a.py": total("total") + total("twin") }, { "c.py": total("twin") }],
])("never takes an old look-alike %s for a deleted function", async (_, before, after) => {
  expect(await follow("a.py::total", before, after)).toBeUndefined();
});

it("follows a short method with its renamed class, and a file with its text", async () => {
  const sibling = "class Other:\n    def close(self):\n        pass\n";
  const before = { "a.py": box("Cart") + sibling };
  expect(await follow("a.py::Cart.close", before, { "a.py": sibling + box("Basket") })).toBe("a.py::Basket.close");
  expect(await follow("a.py::Cart.close", before, { "a.py": sibling })).toBeUndefined();
  expect(await follow("a.py", before, { "lib/b.py": `import os\n${before["a.py"]}`, "c.py": other("f") })).toBe(
    "lib/b.py",
  );
});

it("tells a getter from its setter, whatever their order", async () => {
  const before = { "a.py": pair(GET, SET) };
  expect(await follow("a.py::A.x", before, { "a.py": pair(SET, "self):\n        yield 1") })).toBe("a.py::A.x#2");
  expect(await follow("a.py::A.x", before, { "a.py": pair(SET) })).toBeUndefined();
});

it("keeps the digests that are in people's repositories, since other ones would make every shared note stale", async () => {
  const [, construct] = await constructsOf({ "a.py": total("total") });
  expect([construct.bodyHash, construct.sketch]).toMatchInlineSnapshot(`
    [
      1274100597764028,
      "q--pCw5-L--zFD----XJ8l-SVxsn-F--",
    ]
  `);
});
