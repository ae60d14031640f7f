// `check` searches text for the files to parse, and the live index asks its graph. Both must find the same.
import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { rig } from "../../test/rig.ts";
import { usesOf } from "../analysis/impact/users.ts";
import { checkRevisions } from "../check.ts";
import { Checkout } from "../files/checkout.ts";
import { Store } from "../store/store.ts";
import { IndexSnapshot } from "./index-snapshot.ts";

const BODY = "total = first * 2 + len(str(first)) - 7; return [total, first, total]";
const py = (head) => `def ${head}:\n    ${BODY}\n`;
const js = (head) =>
  `function ${head} { const total = first * 2 + String(first).length - 7; return [total, first]; }\n`;

/** Each file's versions, of which the first is committed. Users reach the code in every roundabout way. */
const PROJECTS = {
  python: {
    "pkg/core.py": [py("work(first)"), py("work(first, second)"), py("toil(first)"), py("work(first, second=1)"), null],
    "pkg/extra.py": ["", py("work(first)")],
    "pkg/box.py": [
      "class Box:\n    def __init__(self, a): pass\n    def grow(self, by): pass\n",
      "class Box:\n    def __init__(self, a, b): pass\n    def grow(self, by): pass\n",
      "class Box:\n    def __init__(self, a): pass\n    def grow(self): pass\n",
      "class Box:\n    def __init__(self, a): pass\n",
    ],
    "pkg/__init__.py": [
      "from .core import *\nfrom .core import work as labour\nfrom .box import Box as Crate\n",
      "from .core import work as labour\nfrom .box import Box as Crate\n",
      "from .core import *\nfrom .extra import *\n",
    ],
    "sub.py": ["from pkg import Crate\nclass Chest(Crate): pass\n", "class Chest: pass\n"],
    "a.py": [
      "from pkg import labour as job\ndef one():\n    job(1)\n",
      "from pkg import labour as job\ndef one():\n    job(1, 2)\n",
    ],
    "b.py": ["import pkg\ndef two():\n    pkg.work(1)\n"],
    "c.py": ["from sub import Chest\ndef three():\n    Chest(1).grow(2)\n"],
    "d.py": ["from a import job\nagain = job\n"],
    "e.py": ["from d import again\ndef four():\n    again(1)\n"],
  },
  typescript: {
    "lib/core.ts": [
      `export ${js("work(first)")}`,
      `export ${js("work(first, second)")}`,
      `export ${js("toil(first)")}`,
      js("work(first)"),
      null,
    ],
    "lib/main.ts": [
      `export default ${js("run(first)")}`,
      `export default ${js("run(first, second)")}`,
      `export ${js("run(first)")}`,
    ],
    "lib/index.ts": [
      'export * from "./core";\nexport { work as labour } from "./core";\nexport { default as Start, default } from "./main";\n',
      'export { work as labour } from "./core";\nexport { default as Start } from "./main";\n',
      'export * from "./core";\n',
    ],
    "lib/deep/a.ts": [
      'import go from "..";\nexport const one = () => go(1);\n',
      'import go from "..";\nexport const one = () => go(1, 2);\n',
    ],
    "b.ts": ['import * as all from "@app";\nexport const two = () => all.labour(1) + all.work(1);\n'],
    "c.ts": ['import { Start } from "./lib";\nexport const three = () => Start(1);\n'],
    "old.cjs": [`module.exports = ${js("(first)")}`, `module.exports = ${js("(first, second)")}`],
    "d.cjs": ['const anything = require("./old.cjs");\nfunction four() { anything(1); }\n'],
    "tsconfig.json": ['{ "compilerOptions": { "paths": { "@app": ["./lib/index.ts"] } } }'],
  },
  go: {
    "go.mod": ["module m\n"],
    "lib/a.go": ["package lib\nfunc Work(a int) {}\n", "package lib\nfunc Work(a, b int) {}\n", "package lib\n", null],
    "lib/b.go": [
      "package lib\ntype T struct{}\nfunc (T) Grow(a int) {}\n",
      "package lib\ntype T struct{}\nfunc (T) Grow() {}\nfunc Work(a int) {}\n",
      "package lib\ntype T struct{}\n",
    ],
    "lib/c.go": ["package lib\nfunc New() T { Work(1); return T{} }\n"],
    "main.go": ['package main\nimport l "m/lib"\nfunc main() { l.Work(1); l.New().Grow(1) }\n'],
  },
  rust: {
    "Cargo.toml": ['[package]\nname = "m"\n'],
    "src/lib.rs": [
      "mod a; mod b; pub use a::work as labour; pub use a::*;\n",
      "mod a; mod b; pub use a::*;\n",
      "mod a; mod b;\n",
    ],
    "src/a.rs": [
      "pub fn work(a: u8) {}\npub struct T;\nimpl T { pub fn grow(&self) {} }\n",
      "pub fn work() {}\npub struct T;\nimpl T { pub fn grow(&self, by: u8) {} }\n",
      "pub struct T;\n",
    ],
    "src/b.rs": ["use crate::{labour, T};\nfn one(t: T) { labour(1); crate::work(2); t.grow(); }\n"],
  },
  lua: {
    "lua/lib/init.lua": [
      "local M = {}\nfunction M.work(a) end\nreturn M\n",
      "local M = {}\nfunction M.work(a, b) return a + b end\nreturn M\n",
      "return {}\n",
      null,
    ],
    "lua/again.lua": ['local M = {}\nM.labour = require("lib").work\nreturn M\n', "return {}\n"],
    "lua/use.lua": ['local again = require("again")\nlocal function one() again.labour(1) end\n'],
  },
};

it.each(Object.entries(PROJECTS))("in %s, the answer on demand is that of the full index", async (_, versions) => {
  const first = Object.fromEntries(Object.entries(versions).map(([path, [text]]) => [path, text]));
  const it = await rig(first);
  const put = async (texts) => {
    for (const [path, text] of Object.entries(texts)) {
      if (text === null) rmSync(it.project.path(path), { force: true });
      else it.project.write({ [path]: text });
    }
    await it.call("swarm.sync", { paths: Object.keys(texts) });
  };
  const choices = Object.entries(versions).map(([path, texts]) => [path, fc.constantFrom(texts[0], ...texts)]);
  let broke = 0;
  for (const [round, texts] of fc.sample(fc.record(Object.fromEntries(choices)), { seed: 14, numRuns: 15 }).entries()) {
    await put(first);
    await it.open({ indexPath: `${it.box.dir}/${round}/index.db` });
    await put(texts);
    const { broken } = await checkRevisions({ root: it.project.root, env: it.box.env });
    const onDemand = broken.map(({ agent, certain }) => `${agent} ${certain}`);
    const { callers } = await it.call("ripple.plan");
    const nameOf = ({ file_path, qualified_name, node_type }) =>
      file_path + (node_type === "file" ? "" : `::${qualified_name}`);
    expect(new Set(onDemand), JSON.stringify(texts)).toEqual(
      new Set(callers.map(({ agent, certain }) => `${nameOf(agent)} ${certain}`)),
    );
    broke += Math.sign(broken.length);
  }
  expect(broke).toBeGreaterThan(5);
});

it.each(Object.entries(PROJECTS))("in %s, the callers found by search are those in the graph", async (_, versions) => {
  const it = await rig(Object.fromEntries(Object.entries(versions).map(([path, [text]]) => [path, text])));
  const agents = (await it.call("swarm.agents")).agents.filter(
    ({ node_type }) => node_type !== "import" && node_type !== "file",
  );
  const inGraph = [];
  for (const { id } of agents)
    inGraph.push(new Set((await it.call("agent.callers", { agent_id: id })).callers.map((link) => link.id)));
  await it.swarm.close();
  const store = new Store(it.storage, { now: Date.now, notice() {}, onDamage() {}, beforeStoring() {} });
  it.box.defer(() => store.close());
  const checkout = new Checkout(it.project.root, it.box.env);
  const snapshot = new IndexSnapshot(store, checkout, { listing: await checkout.files(), read: async () => {} });
  for (const [at, { id }] of agents.entries()) {
    const users = (await usesOf(store.agents.get(id), snapshot)).map(({ site }) => site.user);
    expect(new Set(users.filter((user) => user.type !== "import" && user.id !== id).map((user) => user.id))).toEqual(
      inGraph[at],
    );
  }
});
