import fc from "fast-check";
import { expect, it } from "vitest";
import { isResolverConfig, LANGUAGES } from "../languages/index.ts";
import { parse, resolveProject } from "./fixtures/project.ts";
import { changedLookups } from "./lookups.ts";

/** Each file's versions. Any of them may also be absent. */
const PROJECTS = {
  "python, behind a barrel": {
    "app.py": ["from lib import *\ndef m(): f(); _g(); A().run()"],
    "lib.py": ["abcde", "edcba", "abcdx"].map((names) => [...names].map((name) => `from ${name} import *\n`).join("")),
    "a.py": ["", "def f(): pass", "from deep import *", "from deep import *\n__all__ = ['_g']", "from lib import *"],
    "b.py": ["", "def f(): pass\nclass A:\n  def run(self): pass", "from deep import f", "from deep import *"],
    "e.py": ["def f(): pass", "from app import *"],
    "deep.py": ["def f(): pass\ndef _g(): pass\n__all__ = ['f', '_g']", "def f(): pass", ""],
  },
  python: {
    "app.py": [
      "import lib, pkg.sub\nfrom lib import f, A\nclass B(A):\n  def m(self, x): f(); self.g(); lib.h().g(); x.rare(); pkg.sub.f()",
    ],
    "lib.py": [
      "",
      "def f(): pass\nclass A: pass",
      "def f(): pass\ndef f(): pass\nclass A:\n  def g(self): pass\n  def rare(self): pass",
      "from base import *",
      "from base import f\nimport base\nclass A(base.A): pass\ndef h(): pass",
      "from base import f\nimport base\nclass A: pass\ndef h() -> base.A: pass",
    ],
    "base.py": [
      "def f(): pass\nclass A:\n  def g(self): pass",
      "def f(): pass\nclass A: pass",
      "__all__ = []\ndef f(): pass",
    ],
    "lib/__init__.py": ["def f(): pass"],
    "pkg/sub.py": ["def f(): pass", ""],
    "pkg/__init__.py": [""],
  },
  typescript: {
    "app.ts": [
      'import d, { f, A } from "./lib";\nimport { g } from "@/more";\nfunction m(a: A) { d(); f(); g(); a.run(); }',
    ],
    "lib.ts": [
      "function f() {}",
      "export function f() {}\nexport class A { run() {} }",
      'export * from "./src/more";',
      "export default function d() {}",
    ],
    "lib/index.js": ["exports.f = () => {};", "module.exports = { f() {} };", ""],
    "src/more.ts": ["export function g() {}", "export function f() {}\nexport class A {}"],
    "tsconfig.json": ['{ "compilerOptions": { "paths": { "@/*": ["src/*"] } } }', "{}"],
  },
  "typescript, through results and callbacks": {
    "app.ts": [
      'import { make, each } from "./lib";\nfunction m() { make().run(); each((x) => x.run()); make().get().run(); }',
    ],
    "lib.ts": [
      'import { A, B } from "./types";\nexport function make() {}\nexport function each(f) {}',
      'import { A, B } from "./types";\nexport function make() { return new A(); }\nexport function each(f) {}',
      'import { A, B } from "./types";\nexport function make() { return new B(); }\nexport function each(f) {}',
      'import { A, B } from "./types";\nexport function make() { return { run() {} }; }\nexport function each(f) {}',
      'import { A, B } from "./types";\nexport function make() { return { get: () => new A() }; }\nexport function each(f) {}',
      'import { A, B } from "./types";\nexport function make() {}\nexport function each(f: (a: A) => void) {}',
      'import { A, B } from "./types";\nexport function make() {}\nexport function each(f: B) {}',
    ],
    "types.ts": [
      "export class A { run() {} }\nexport class B { run() {} }",
      "export class A { run() {} }\nexport type B = (a: A) => void;",
      "export class A { run() {} }\nexport type B = () => A;",
    ],
  },
  "lua, through LuaCATS": {
    "lua/app.lua": ['require("lib")\n---@param job app.Job\nlocal function m(job) job:run(); job.after:run() end'],
    "lua/lib.lua": ["return {}", "---@class app.Job\nlocal M = {}\nfunction M:run() end\nreturn M"],
    "lua/app/job.lua": [
      "local M = {}\nfunction M:run() end\nreturn M",
      "---@class app.Job\nlocal M = {}\nfunction M:run() end\nreturn M",
      "---@class app.Job\n---@field after app.Job\nlocal M = {}\nfunction M:run() end\nreturn M",
      "---@class app.Job\nreturn {}",
    ],
  },
  go: {
    "go.mod": ["module m", "module other"],
    "main.go": ['package main\nimport "m/lib"\nfunc main() { lib.F().Go(); near() }\n'],
    "near.go": ["package main\nfunc near() {}\n", "package main\n", "package other\nfunc near() {}\n"],
    "lib/a_linux.go": ["package lib\ntype T struct{}\nfunc F() T {}\n", "package lib\nfunc F() {}\n", "package lib\n"],
    "lib/a_darwin.go": ["package lib\nfunc (T) Go() {}\n", "package lib\n", "package lib\nfunc F() {}\n"],
  },
  rust: {
    "src/lib.rs": ["mod a; mod b; pub use a::*;", "mod a; mod b; fn f() {}", ""],
    "src/a.rs": ["pub struct T; pub fn f() {}", "pub struct T; impl T { fn go(&self) {} }"],
    "src/a/mod.rs": ["pub fn f() {}"],
    "src/b.rs": ["use crate::a::T; fn m(t: T) { super::f(); t.go(); }"],
    "src/c.rs": ["use crate::a::T; impl T { fn go(&self) {} }", "use crate::a::T;", "impl T { fn go(&self) {} }"],
  },
  lua: {
    "lua/app.lua": ['local lib = require("lib")\nlocal function m() lib.f() end'],
    "lua/lib.lua": [
      "local M = {}\nfunction M.f() end\nreturn M",
      "local M = {}\nreturn M",
      "local M = {}\nfunction M.f() end",
      "return { f = function() end }",
    ],
    "lua/lib/init.lua": ["return { f = function() end }"],
  },
};

it.each(Object.entries(PROJECTS))("in %s, a file whose edges change is always invalidated", async (_, versions) => {
  const choice = (path) => fc.option(fc.constantFrom(...versions[path]), { nil: undefined, freq: 4 });
  const paths = Object.keys(versions);
  const state = fc.record(Object.fromEntries(paths.map((path) => [path, choice(path)])));
  const change = fc.constantFrom(...paths).chain((path) => fc.tuple(fc.constant(path), choice(path)));
  const resolve = (texts) =>
    resolveProject(Object.fromEntries(Object.entries(texts).filter(([, text]) => text !== undefined)));

  await fc.assert(
    fc.asyncProperty(state, change, async (texts, [changed, text]) => {
      const [before, after] = [await resolve(texts), await resolve({ ...texts, [changed]: text })];
      const keys = changedLookups(
        LANGUAGES,
        changed,
        before.files.get(changed)?.outline,
        after.files.get(changed)?.outline,
      );
      const barrels = [...before.results.values()].flatMap((result) => result.barrels);
      for (const [barrel, lookups] of barrels) if (lookups.some((key) => keys.includes(key))) keys.push(barrel);
      for (const [path, { edges, lookups }] of before.results) {
        if (path === changed || lookups.some((key) => keys.includes(key))) continue;
        expect(after.results.get(path).edges).toEqual(edges);
      }
    }),
    { seed: 8, numRuns: 500 },
  );
});

it("invalidates no importer for a new function, a new import or a new signature", async () => {
  const { files, results } = await resolveProject({
    "lib.py": "def f(): pass",
    "app.py": "from lib import f\ndef g(): f()",
  });
  const { outline } = await parse("lib.py", "import os\ndef f(a, b): pass\ndef added(): pass");
  const keys = changedLookups(LANGUAGES, "lib.py", files.get("lib.py").outline, outline);
  expect(results.get("app.py").lookups.filter((key) => keys.includes(key))).toEqual([]);
});

it.each([
  [
    "a.py",
    "class A:\n  def f(self): pass",
    "\n\nclass A:\n  def f(self):\n    import os\n    x = A()\n    def g(): return A()",
  ],
  [
    "a.ts",
    "export class A { f() {} }",
    "\nexport class A { f() { this.x = new A(); const g = () => 1; const o = { h() {} }; } }",
  ],
  ["a.go", "package a\nfunc f() {}\n", "package a\n\nfunc f() { type T struct{ a int }; var b T }\n"],
  ["a.rs", "fn f() {}", "\nfn f() { use a::b; struct T; fn g() {} }"],
  [
    "a.lua",
    "local M = {}\nfunction M.f() end\nreturn M",
    "local M = {}\nfunction M.f() local x = M.x; local function g() end end\nreturn M",
  ],
])("keeps the outline of %s when only a body changes", async (path, before, after) => {
  const [old, now] = [(await parse(path, before)).outline, (await parse(path, after)).outline];
  expect(JSON.stringify(now)).toBe(JSON.stringify(old));
  expect(changedLookups(LANGUAGES, path, old, now)).toEqual([]);
});

it("knows the config files that it reads", () => {
  const paths = ["a/tsconfig.app.json", "package.json", "x/go.mod", "Cargo.toml", "data.json", "a.py"];
  expect(paths.filter(isResolverConfig)).toEqual(paths.slice(0, 4));
});
