import { describe, expect, it } from "vitest";
import { languageOf } from "../languages/index.ts";
import { dedent, parse } from "../resolve/fixtures/project.ts";

async function list(path, text) {
  const { constructs, errors } = await parse(path, text);
  expect(errors).toBe(0);
  return constructs.slice(1).map((each) => {
    return `${each.startLine}-${each.endLine} ${each.isTest ? "test" : each.type} ${each.qualifiedName}`;
  });
}

describe("constructs", () => {
  it("of Python", async () => {
    const text = `
      import json, os.path
      from . import sibling
      @cache
      async def json(a):
          def inner(): pass
          return lambda: 1
      class Box:
          @property
          def size(self): ...
          @size.setter
          def size(self, value): ...
          if FAST:
              def run(self): ...
      type Pair = tuple[int, int]
      def test_box(): ...`;
    expect(await list("test_a.py", text)).toEqual([
      "1-1 import import json, os.path",
      "2-2 import import .",
      "3-6 function json",
      "5-5 function json.inner",
      "7-13 class Box",
      "8-9 method Box.size",
      "10-11 method Box.size#2",
      "13-13 method Box.run",
      "14-14 type Pair",
      "15-15 test test_box",
    ]);
  });

  it("of TypeScript", async () => {
    const text = `
      import { a } from "./a";
      export * from "./b";
      export const add = (x: number) => [x].map((y) => y);
      export function pick(a: string): string;
      export function pick(a: unknown) { return a; }
      @Component()
      export default class Panel {
        @Input()
        open(): void {}
        close = () => {};
        size = 1;
      }
      interface Store { get(key: string): string }
      type Id = string;
      enum Side { Left }
      namespace Util { export function clamp() {} }
      describe("a panel", () => {
        it.only('opens', async () => {});
      });`;
    expect(await list("a.ts", text)).toEqual([
      "1-1 import import ./a",
      "2-2 import import ./b",
      "3-3 function add",
      "4-5 function pick",
      "6-12 class Panel",
      "8-9 method Panel.open",
      "10-10 method Panel.close",
      "13-13 interface Store",
      "13-13 method Store.get",
      "14-14 type Id",
      "15-15 enum Side",
      "16-16 function Util.clamp",
      "17-19 test a panel",
      "18-18 test a panel.opens",
    ]);
  });

  it("of JavaScript with JSX and CommonJS", async () => {
    const text = `
      const { join } = require("node:path");
      const Row = memo(({ id }) => <tr onClick={() => id} />), two = function () {};
      const api = { get() {}, nested: { put: () => {} }, size: 1 };
      Row.prototype.draw = function () {};
      exports.run = async () => {};
      listen({ onError() {} });
      export default function () {}`;
    expect(await list("a.jsx", text)).toEqual([
      "1-1 import import node:path",
      "2-2 function Row",
      "2-2 function two",
      "3-3 method api.get",
      "3-3 method api.nested.put",
      "4-4 method Row.draw",
      "5-5 function run",
      "7-7 function default",
    ]);
  });

  it("of Go", async () => {
    const text = `
      package a
      import (
        "fmt"
      )
      type (
        Set[T any] struct{ items []T }
        ID = int
      )
      type Reader interface{ Read() error }
      func (s *Set[T]) Add(item T) {}
      func init() {}
      func init() {}
      func TestAdd(t *testing.T) { go func() {}() }`;
    expect(await list("a_test.go", text)).toEqual([
      "2-4 import import (…)",
      "6-6 struct Set",
      "7-7 type ID",
      "9-9 interface Reader",
      "9-9 method Reader.Read",
      "10-10 method Set.Add",
      "11-11 function init",
      "12-12 function init#2",
      "13-13 test TestAdd",
    ]);
  });

  it("of Rust", async () => {
    const text = `
      use std::{fmt, io};
      mod util;
      #[derive(Clone)]
      pub struct Id(u8);
      enum Side { Left }
      trait Named { fn name(&self) -> String; }
      impl Id { pub fn new() -> Self { Id(0) } }
      impl Id { fn get(&self) {} }
      impl fmt::Debug for Id { fn fmt(&self) {} }
      impl fmt::Display for Id { fn fmt(&self) {} }
      mod tests {
          #[tokio::test]
          async fn works() {}
      }`;
    expect(await list("a.rs", text)).toEqual([
      "1-1 import import std",
      "2-2 import import util",
      "3-4 struct Id",
      "5-5 enum Side",
      "6-6 trait Named",
      "6-6 method Named.name",
      "7-7 impl impl Id",
      "7-7 method Id.new",
      "8-8 impl impl Id#2",
      "8-8 method Id.get",
      "9-9 impl impl Debug for Id",
      "9-9 method Id.Debug.fmt",
      "10-10 impl impl Display for Id",
      "10-10 method Id.Display.fmt",
      "12-13 test tests.works",
    ]);
  });

  it("of Lua", async () => {
    const text = `
      local util = require("app.util")
      local M = { keys = { open = function() end } }
      local function helper() end
      function M.setup(opts) vim.schedule(function() end) end
      function M:draw() end
      M.close = function() end
      describe("setup", function()
        it("works", function() end)
      end)
      return M`;
    expect(await list("a.lua", text)).toEqual([
      "1-1 import import app.util",
      "2-2 function M.keys.open",
      "3-3 function helper",
      "4-4 function M.setup",
      "5-5 method M.draw",
      "6-6 function M.close",
      "7-9 test setup",
      "8-8 test setup.works",
    ]);
  });

  it("give offsets in UTF-16 and columns in bytes, with `export` and the semicolon", async () => {
    const text = '"é😀"; export const f = () => 1;\n';
    const [file, f] = (await parse("src/a.ts", text)).constructs;
    expect(file).toMatchObject({ name: "a.ts", qualifiedName: "", parent: -1, end: text.length, endLine: 1 });
    expect(text.slice(f.start, f.end)).toBe("export const f = () => 1;");
    expect(f).toMatchObject({ startColumn: 10, endColumn: 35, parent: 0 });
  });

  it.each([
    [
      "a.py",
      "@cache\ndef load(\n    path,  # where\n    *,\n    strict=False,\n) -> Config:\n    pass\n",
      "def load(path, *, strict=False) -> Config",
    ],
    ["a.ts", "export const f = async (a: A): Promise<B> => { g(); };", "export const f = async (a: A): Promise<B>"],
    ["a.go", "package a\nfunc (s *S) F(a int) error { return nil }\n", "func (s *S) F(a int) error"],
    ["a.rs", "#[inline]\npub fn f(a: u8) -> u8 { a }", "pub fn f(a: u8) -> u8"],
    ["a.lua", "function M.f(a, b)\n  -- why\n  return a\nend", "function M.f(a, b)"],
  ])("put the head of %s on one line", async (path, text, signature) => {
    expect((await parse(path, text)).constructs[1].signature).toBe(signature);
  });

  it("are only the file, for an empty file of any language", async () => {
    for (const ending of ["py", "js", "ts", "tsx", "go", "rs", "lua"]) {
      expect((await parse(`a.${ending}`, "")).constructs).toMatchObject([{ type: "file", startLine: 1, endLine: 1 }]);
    }
  });
});

it("lists the strings that span lines", async () => {
  const text = 'a = "one"\nb = """two\nlines"""\n';
  const { strings } = await parse("a.py", text);
  expect(strings.map((range) => text.slice(...range))).toEqual(['"""two\nlines"""']);
});

describe("a half-typed function", () => {
  const python = (middle) =>
    `class A:\n    def one(self):\n        """1"""\n\n    ${middle}\n\n    def three(self):\n        """3"""\n        pass\n`;
  it.each([
    ["a.py", python("def two(self, a,"), "A A.one A.two A.three"],
    ["a.py", python('def two(self):\n        """Half a'), "A A.one A.two A.three"],
    [
      "a.py",
      'class A:\n  def one(s):\n    x = """\ndef quoted(): 1\n"""\n  def two(s,\n  def three(s): pass\n',
      "A A.one A.two A.three",
    ],
    ["a.ts", "function one() {}\nfunction two() {\n  if (a) {\n}\nfunction three() {}\n", "one two three"],
    ["a.ts", "function make() {\n  function one() {\n    f(`\n  }\n  function two() {}\n}\n", "make make.one make.two"],
    ["a.js", "class A {\n  one(a {\n    [\n  }\n  two() {}\n}\n", "A A.one A.two"],
    ["a.go", "package a\nfunc one() {\n\tif a {\n}\nfunc two() {}\n", "one two"],
    ["a.rs", 'fn one() {\n    f("\n}\nfn two() { g("") }\n', "one two"],
    ["a.lua", "function M.one()\n  if a then\nend\nfunction M.two() end\n", "M.one M.two"],
  ])("keeps its name and its neighbours in %s: %j", async (path, text, names) => {
    const { constructs, errors, firstErrorLine } = await parse(path, text);
    expect(constructs.slice(1).map(({ qualifiedName }) => qualifiedName)).toEqual(names.split(" "));
    expect(errors).toBeGreaterThan(0);
    expect(firstErrorLine).toBeGreaterThan(0);
  });

  it("keeps the shape of its whole head, and leaves its neighbours' hashes and text as they were", async () => {
    const text = python('def two(self):\n        """Half a');
    const whole = (await parse("a.py", python("def two(self): pass"))).constructs;
    const [, , one, two, three] = (await parse("a.py", text)).constructs;
    expect([one.ownHash, three.ownHash]).toEqual([whole[2].ownHash, whole[4].ownHash]);
    expect(two).toMatchObject({ shape: whole[3].shape, startLine: 5, endLine: 6 });
    expect(text.slice(three.start, three.end)).toBe('def three(self):\n        """3"""\n        pass');
  });
});

describe("limits", () => {
  it.each([
    ["a.py", `x = ${"f(".repeat(5000)}${")".repeat(5000)}`],
    ["a.ts", `${"function f() {".repeat(5000)}${"}".repeat(5000)}`],
    ["a.js", `const a = ${"{ f() {}, a: ".repeat(2000)}1${"}".repeat(2000)}`],
    ["a.go", `package a\nfunc f() ${"{".repeat(5000)}${"}".repeat(5000)}`],
    ["a.rs", `fn f() { m!${"(".repeat(5000)}${")".repeat(5000)} }`],
    ["a.lua", `${"local function f() ".repeat(2000)}${"end ".repeat(2000)}`],
  ])("refuse deep nesting in %s, and the next file parses", async (path, text) => {
    await expect(parse(path, text)).rejects.toMatchObject({
      code: "too_deep",
      message: expect.stringContaining("500"),
    });
    expect((await parse(path, "")).constructs).toHaveLength(1);
  });

  it.each([
    ["a.py", `x = ${"a + ".repeat(20_000)}a`],
    ["a.py", `${"a = ".repeat(2000)}1`],
    ["a.py", dedent(`x = f()\n${"x = x.g()\n".repeat(5000)}`)],
    ["a.ts", `type A = ${"'a' | ".repeat(20_000)}'b'`],
    ["a.js", `x = ${"a + ".repeat(20_000)}a`],
  ])("take long flat code in %s", async (path, text) => {
    expect((await parse(path, text)).errors).toBe(0);
  });

  it("refuse a file in another language", async () => {
    expect([languageOf("a.zig"), languageOf("py"), languageOf("a.constructor")]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect(await parse("a.txt", "def f(): pass\n")).toMatchObject({ isPlain: true, constructs: [{ type: "file" }] });
  });
});
