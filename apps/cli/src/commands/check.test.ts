import { chmodSync, readdirSync, rmSync, statSync } from "node:fs";
import { REMORA, remora } from "@remora/test-kit/commands";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

const body = "    base = item.cost * item.count\n    return round(base + item.tax, 2)\n";
const lib = (head = "price(item)") => `def ${head}:\n${body}`;
const shop = "from lib import price\n\n\ndef checkout(item):\n    return price(item)\n";
const BROKEN = "shop.py:5:12: def price(item) is now def price(item, rate)";

function shell(files = {}, options = {}) {
  const box = sandbox();
  const project = box.project({ "lib.py": lib(), "shop.py": shop, ...files }, options);
  const run = (args, cwd = project.root) => remora(box, args, { cwd });
  const json = async (...args) => JSON.parse((await run([...args, "--json"])).stdout);
  return { box, project, run, json };
}

it("lists what the working tree broke, exits with 1, and leaves nothing behind", async () => {
  const { box, project, run, json } = shell({ "docs/a.md": "price" });
  project.write({ "lib.py": lib("price(item, rate)") });
  const state = () =>
    [project.root, box.home].flatMap((folder) =>
      readdirSync(folder, { recursive: true }).map((name) => `${name} ${statSync(`${folder}/${name}`).mtimeMs}`),
    );
  const before = state();
  expect(await run(["check"], project.path("docs"))).toMatchObject({ exitCode: 1, stdout: BROKEN });
  expect(await json("diff")).toEqual({
    changes: [
      {
        path: "lib.py",
        name: "price",
        node_type: "function",
        change: "modified",
        old_signature: "def price(item)",
        new_signature: "def price(item, rate)",
        old_lines: [1, 3],
        lines: [1, 3],
      },
    ],
    broken: [
      {
        path: "shop.py",
        line: 5,
        column: 12,
        agent: "shop.py::checkout",
        target: "lib.py::price",
        summary: "def price(item) is now def price(item, rate)",
        certain: true,
      },
    ],
    unchecked: [],
  });
  expect(state()).toEqual(before);
});

it("shows breaks, then signatures, then the rest, with moves as moves and no formatting", async () => {
  const tax = "def tax(item):\n    rate = item.region.rate or 19\n    return item.cost * rate / 100\n";
  const { project, run } = shell({
    "lib.py": `${lib()}\n\n${tax}`,
    "neat.py": "def f(a,b):\n    return 'x'\n",
    "App.svelte2": "price()",
  });
  project.write({
    "lib.py": lib("price(item, rate)"),
    "tax.py": `${tax}\n\nclass Rate:\n    def of(self):\n        pass\n`,
    "neat.py": 'def f(a, b):\n    return "x"\n',
  });
  const { stdout, exitCode } = await run(["diff"]);
  expect(exitCode).toBe(0);
  expect(stdout.split("\n")).toEqual([
    "Broken",
    "  def price(item) is now def price(item, rate)",
    "    shop.py:5:12  checkout",
    "",
    "Signatures",
    "  lib.py:1  price",
    "    - def price(item)",
    "    + def price(item, rate)",
    "",
    "Other changes",
    "  tax.py",
    "    added     the file",
    "    moved     function tax  from lib.py",
    "    added     class Rate",
    "",
    "Not checked",
    "  App.svelte2: it mentions price, but Remora does not read its language",
    "",
    "4 changes. 1 use is broken, but 1 file could not be checked.",
  ]);
});

it("says when a rename hides an edit, and leaves out a test's title that was only reformatted", async () => {
  const long = (name, days) =>
    `def ${name}(order):\n    start = order.placed + order.delay\n    end = start + order.span * ${days}\n    return max(end, order.earliest) - order.grace\n`;
  const test = (quote) => `it(\`sums \${all.join(${quote},${quote})}\`, () => {\n  expect(sum(all)).toBe(3);\n});\n`;
  const { project, run } = shell({ "due.py": long("due", 7), "a.test.ts": test('"') });
  project.write({ "due.py": long("deadline", 7), "a.test.ts": test("'") });
  expect((await run(["diff"])).stdout).toMatch(/deadline {2}from due\n.*\n1 change\./s);
  project.write({ "due.py": long("deadline", 70) });
  expect((await run(["diff"])).stdout).toContain("deadline  from due  and edited\n");
});

it("compares any two revisions, and from a merge base", async () => {
  const { project, run } = shell();
  project.git("switch", "-c", "next");
  project.write({ "lib.py": lib("price(item, rate)") });
  project.commit("Take a rate");
  project.git("switch", "main");
  project.write({ "shop.py": "" });
  project.commit("Close the shop");
  for (const range of [["main~1", "next"], ["main~1..next"], ["main...next"]]) {
    expect(await run(["check", ...range])).toMatchObject({ exitCode: 1, stdout: BROKEN });
  }
  expect(await run(["check", "main~1"])).toMatchObject({ exitCode: 0, stderr: "Found nothing broken." });
});

it("judges just what is being committed, as a pre-commit hook", async () => {
  const { project, run } = shell();
  project.write({ ".git/hooks/pre-commit": `#!/bin/sh\nexec '${process.execPath}' '${REMORA}' check --staged\n` });
  chmodSync(project.path(".git/hooks/pre-commit"), 0o755);
  project.write({ "lib.py": lib("price(item, rate)"), "shop.py": shop.replace("price(item)", "price(item, 1)") });
  expect((await run(["check", "--staged"])).exitCode).toBe(0);
  expect(() => project.git("commit", "-m", "Half", "lib.py")).toThrow(BROKEN);
  project.git("commit", "-am", "Both");
  expect(project.git("log", "-1", "--format=%s")).toBe("Both");
});

it("names the cause of a bad revision, a shallow clone and a folder outside git", async () => {
  const { box, project, run } = shell();
  project.commit("Second");
  const failure = async (args, cwd) => {
    const { exitCode, stderr, stdout } = await run(["check", ...args], cwd);
    return `${exitCode}${stdout} ${stderr}`;
  };
  expect(await failure(["nope"])).toMatch(/^2 remora: "nope" is not a revision of /);
  expect(await failure(["--", "--output=x"])).toMatch(/^2 remora: "--output=x" is not a revision/);
  expect(await failure(["--staged", "HEAD~1", "HEAD"])).toMatch(/^2 .*--staged/);
  project.git("clone", "--depth=1", `file://${project.root}`, `${box.dir}/shallow`);
  expect(await failure(["HEAD~1"], `${box.dir}/shallow`)).toMatch(/shallow: `git fetch --unshallow`/);
  expect(await failure([], box.project({ "a.py": "" }, { git: false, name: "plain" }).root)).toMatch(
    /is not in a git repository/,
  );
});

it("takes everything as new in a repository with no commit", async () => {
  const { project, json } = shell({}, { git: false });
  project.git("init");
  expect((await json("diff")).changes.map(({ change, name }) => `${change} ${name}`)).toContain("added price");
});

it("says what it could not read, and sees through assume-unchanged", async () => {
  const { project, json } = shell({
    "made.py": "# @generated\nfrom lib import price\nprice(1)\n",
    "half.py": "def f():\n    pass\n",
    "gone.py": "def g():\n    pass\n",
    "user.py": "import gone\n",
  });
  project.git("update-index", "--assume-unchanged", "lib.py");
  project.write({
    "lib.py": lib("price(item, rate)"),
    "half.py": "def f(:\n",
    tool: "#!/usr/bin/env tclsh\n",
    "notes.txt": "x",
  });
  rmSync(project.path("gone.py"));
  const { broken, unchecked } = await json("check");
  expect(broken.map(({ summary }) => summary)).toEqual([BROKEN.slice(14), "gone.py was removed from the project"]);
  expect(unchecked).toEqual([
    { path: "half.py", reason: "Remora cannot parse line 1" },
    { path: "made.py", reason: "it mentions price, but it says that it is generated" },
    { path: "tool", reason: "Remora does not read its language" },
  ]);
});
