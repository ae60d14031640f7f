import { expect, test } from "vitest";
import { breaksOf } from "./fixtures/breaks.ts";

const PYTHON = { "p/__init__.py": "VERSION = 1", "p/a.py": "def f(x): pass" };
const TYPESCRIPT = { "a.ts": "export function f(x: number) {}" };
const LUA = { "lua/a.lua": "local M = {}\nfunction M.f(x) end\nreturn M" };

test.for([
  [
    { ...PYTHON, "p/b.py": "«|from .a import f, g\nfrom .c import h\nf(1, 2)»" },
    [
      "p/b.py:1:19 p/a.py has no g",
      "p/b.py:2:16 there is no module at p/c",
      "p/b.py:3:1 the call does not fit def f(x)",
    ],
  ],
  [
    { "a.py": "from dataclasses import dataclass\n@dataclass\nclass P:\n  x: int\n«|P(x=1, y=2)»" },
    ["a.py:5:1 P has no field y"],
  ],
  [
    { "a.py": "class A:\n  def f(self): raise NotImplementedError\n  def g(self): «pass|self.f(1)»" },
    ["a.py:3:21? the call does not fit def f(self)"],
  ],
  [
    { ...TYPESCRIPT, "b.ts": '«|import { f, g } from "./a";\nimport "./c.js";\nf();»' },
    [
      "b.ts:1:13 a.ts has no g",
      "b.ts:2:8 there is no module at c",
      "b.ts:3:1 the call does not fit export function f(x: number)",
    ],
  ],
  [
    { "a.js": "module.exports = { f() {}, n: 1 };", "b.js": '«|const { f, n, g } = require("./a");»' },
    ["b.js:1:15 a.js has no g"],
  ],
  [
    { ...LUA, "lua/b.lua": '«|local a = require("a")\na.g()\na.f(1, 2)»' },
    ["lua/b.lua:2:3 lua/a.lua has no g", "lua/b.lua:3:3? the call does not fit function M.f(x)"],
  ],
  [
    { "src/lib.rs": "mod a;\n«|mod b;\nuse a::Missing;»", "src/a.rs": "pub struct A;" },
    ["src/lib.rs:2:5 there is no module at src/b", "src/lib.rs:3:8 src/a.rs has no Missing"],
  ],
] as const)("reports a new use that is wrong (%#)", async ([files, expected]) => {
  expect((await breaksOf(files)).lines).toEqual(expected);
});

test.for(
  Object.entries({
    "a decorator that changes a signature": {
      "a.py": "import click\n@click.command()\ndef main(name): pass\n«|main()»",
    },
    "a method that is wrapped by assignment": {
      "a.py": "class A:\n  def f(cls, x): pass\n  f = classmethod(f)\n«|A.f(1)»",
    },
    "a variable that comes by a wildcard": {
      "a.py": "names = [x for x in y]",
      "b.py": "from a import *",
      "c.py": "«|from b import names»",
    },
    "a submodule that a bare __all__ does not hide": {
      "p/__init__.py": "from .json import *",
      "p/json.py": "import q as json\n__all__ = 'f', 'g'\ndef f(): pass\ndef g(): pass\ndef h(): pass",
      "q.py": "x = 1",
      "b.py": "«|from p import json\njson.h()»",
    },
    "a lookup in an enum with a __new__": {
      "a.py": "from enum import Enum\nclass E(Enum):\n  def __new__(cls, a, b): pass\n«|E(1)»",
    },
    "a module's __getattr__": { "a.py": "def __getattr__(name): pass", "b.py": "«|from a import x»" },
    "a global that a function makes": { "a.py": "def f():\n  global x\n  x = 1", "b.py": "«|from a import x»" },
    "a name that is assigned from outside": {
      ...PYTHON,
      "b.py": "«|from p import a\na.x = 1\nprint(a.x, a.__file__)»",
    },
    "compiled and generated modules": { ...PYTHON, "p/b.py": "«|from . import _speedups\nfrom .api_pb2 import Reply»" },
    "an import that may fail": {
      ...PYTHON,
      "p/b.py": "«|def h():\n  try:\n    from .a import g\n    from .c import k\n  except ImportError: return\n  g()»",
    },
    "a call that must raise": {
      ...PYTHON,
      "b.py": "«|import pytest\nfrom p.a import f\nwith pytest.raises(TypeError):\n  f()»",
    },
    "a call of what a property gives": { "a.py": "class A:\n  @property\n  def f(self): pass\n«|A().f(1)»" },
    "an expected error": { ...TYPESCRIPT, "b.ts": '«|import { f } from "./a";\n// @ts-expect-error\nf();»' },
    "a function that is given a type": { "a.ts": "const f: (x: number) => void = () => {};\n«|f(1);»" },
    "a Go conversion": {
      "go.mod": "module m",
      "a.go": "package p\ntype T struct { a, b int }\n«|var t = (*T)(nil)»\n",
    },
    "a module's promise": { ...TYPESCRIPT, "b.ts": '«|import("./a").then(() => {});»' },
    "TypeScript without types": { "a.ts": "const f = (x, y) => {};\n«|f(1);»" },
    "submodules that are made at run time": { ...PYTHON, "p/b.py": "«|from .a.moves import queue»" },
    "methods under other names": {
      "a.py": "def walk(self): pass\nclass A:\n  def f(self, x): pass\n  g = f\n  h = walk\n«|A().g(1)\nA().h()»",
    },
    "a stand-in for a library's function": {
      "a.py": "try: from ssl import wrap\nexcept ImportError:\n  def wrap(x): pass\n«|wrap(1, 2)»",
    },
    "a void parameter": { "a.ts": "function f(x: void) {}\n«|f();»" },
    "merged interfaces": { "a.ts": "interface P { x: 1 }\ninterface P { y: 1 }\n«|const p: P = { x: 1, y: 1 };»" },
    arguments: { "a.js": "function f() { return arguments.length; }\n«|f(1, 2);»" },
    "arguments that JavaScript leaves out": { "a.js": "function f(x, y) {}\n«|f(1);»" },
    "arguments that Lua leaves out": { ...LUA, "lua/b.lua": '«|require("a").f()»' },
    "computed CommonJS exports": {
      "a.js": "exports.f = 1;\nObject.assign(exports, more);",
      "b.js": '«|const { g } = require("./a");»',
    },
    "a type that a declaration file adds": {
      "a.js": "export const x = 1;",
      "a.d.ts": "export type T = 1;",
      "b.ts": '«|import type { T } from "./a.js";»',
    },
    "a Lua table that is filled in a loop": {
      "lua/a.lua": "local M = {}\nfor _, k in ipairs(ks) do M[k] = print end\nreturn M",
      "lua/b.lua": '«|require("a").g()»',
    },
    "one Go function for each platform": {
      "go.mod": "module m",
      "a_linux.go": "package p\nfunc f(x int) {}",
      "a_windows.go": "package p\nfunc f() {}",
      "b_windows.go": "«|package p\nfunc g() { f() }»",
    },
    "what Rust macros declare": {
      "src/lib.rs": '«|mod a; mod b; #[cfg(feature = "x")] mod c;\nuse a::Flags; use b::PBuilder;»',
      "src/a.rs": "bitflags! { struct Flags: u8 {} }",
      "src/b.rs": "#[derive(Builder)] pub struct P {}",
    },
  }),
)("raises no alarm over %s", async ([, files]) => {
  expect((await breaksOf(files)).lines).toEqual([]);
});
