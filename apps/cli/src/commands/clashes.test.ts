import { rmSync } from "node:fs";
import { remora } from "@remora/test-kit/commands";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

const lib = ({ head = "price(item)", first = "item.cost", last = "total" } = {}) =>
  `def ${head}:\n    total = ${first}\n    total += item.tax\n    total *= item.count\n    return ${last}\n\n\ndef other():\n    return 1\n`;

function repository() {
  const box = sandbox();
  const project = box.project({
    "lib.py": lib(),
    "api.py": "from lib import price as quote\n",
    "shop.py": "def browse():\n    return []\n",
    "notes.md": "one\n",
  });
  const worktree = (name, files) => {
    project.git("worktree", "add", "-b", name, `${box.dir}/${name}`);
    const tree = box.project(files, { name, git: false });
    return tree;
  };
  const run = (...args) => remora(box, ["clashes", ...args], { cwd: project.root });
  const found = async () =>
    JSON.parse((await run("--json")).stdout).clashes.map(({ a, b, kind, path, line, summary }) => [
      a,
      b,
      kind,
      `${path}:${line}`,
      summary,
    ]);
  return { project, worktree, run, found };
}

it("finds a call that one worktree has begun to make, through an alias, of what another changes", async () => {
  const { project, worktree, run, found } = repository();
  worktree("calls", { "till.py": "from api import quote\n\n\ndef pay(item):\n    return quote(item)\n" });
  worktree("harmless", { "shop.py": "def browse():\n    return [1]\n" });
  expect(await run()).toMatchObject({ stdout: "", exitCode: 0, stderr: expect.stringContaining("no clash") });
  project.write({ "lib.py": lib({ head: "price(item, rate)" }) });
  project.commit("Take a rate");
  const summary = "pay: def price(item) is now def price(item, rate)";
  expect(await found()).toEqual([["main", "calls", "breaks", "till.py:5", summary]]);
  expect((await run()).stdout).toBe(`till.py:5: main breaks calls: ${summary}`);
});

it("gives the user's own line in a file that both changed", async () => {
  const { worktree, found } = repository();
  worktree("one", { "lib.py": `import os\n\n\n${lib({ head: "cost(item)" })}`, "api.py": "" });
  worktree("two", { "lib.py": lib().replace("return 1", "return price(1)") });
  expect(await found()).toEqual([["one", "two", "breaks", "lib.py:9", "other: price was renamed to cost in lib.py"]]);
});

it("tells a construct that both changed from lines that git would not merge", async () => {
  const { worktree, found } = repository();
  worktree("one", {
    "lib.py": lib({ first: "item.net" }),
    "notes.md": "two\n",
    "shop.py": "def browse():\n    return [1]\n",
  });
  const two = worktree("two", { "lib.py": lib({ last: "round(total)" }), "notes.md": "three\n" });
  rmSync(two.path("shop.py"));
  expect(await found()).toEqual([
    ["one", "two", "same_construct", "lib.py:1", "both modified price"],
    ["one", "two", "same_construct", "shop.py:1", "one modified browse, and two removed it"],
    ["one", "two", "conflict", "notes.md:1", "git would not merge these lines"],
    ["one", "two", "conflict", "shop.py:1", "two deleted it, and one changed it"],
  ]);
});

it("finds nothing in the same change, in work that builds on another's, or in a worktree that is gone", async () => {
  const { project, worktree, found } = repository();
  const changed = { "lib.py": lib({ head: "price(item, rate)" }) };
  worktree("one", changed).commit("Take a rate");
  worktree("same", changed);
  rmSync(worktree("gone", { "lib.py": "" }).root, { recursive: true });
  project.git("merge", "one");
  worktree("above", { "till.py": "from lib import price\nprice(1, 2)\n" });
  expect(await found()).toEqual([]);
});
