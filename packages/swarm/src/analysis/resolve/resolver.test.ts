import { describe, expect, it } from "vitest";
import { resolveProject } from "./fixtures/project.ts";

describe("Python", () => {
  it("follows aliases, relative imports, re-exports and wildcards in a src layout", async () => {
    const { uses } = await resolveProject({
      "src/shop/__init__.py": "from .prices import *\nfrom . import tax",
      "src/shop/prices.py": "__all__ = ['total']\nRATE = 2\ndef total(): pass\ndef hidden(): pass",
      "src/shop/tax.py": "def vat(): pass",
      "src/shop/deep/er/cart.py": "from ...tax import vat as v\ndef add(): v()",
      "other/prices.py": "def total(): pass",
      "tests/test_shop.py": `
        import shop.deep.er.cart
        import shop as s
        from shop.prices import RATE
        def test_all():
            s.total(); s.hidden(); s.tax.vat(); shop.deep.er.cart.add()`,
    });
    expect(uses("src/shop/deep/er/cart.py::add")).toEqual(["call src/shop/tax.py::vat"]);
    expect(uses("tests/test_shop.py::import shop.prices")).toEqual(["import src/shop/prices.py"]);
    expect(uses("tests/test_shop.py::test_all")).toEqual([
      "call src/shop/deep/er/cart.py::add",
      "call src/shop/prices.py::total",
      "call src/shop/tax.py::vat",
    ]);
  });

  it("goes by scope, not by bare name", async () => {
    const { uses } = await resolveProject({
      "a.py": `
        def load(): pass
        def parameter(load): load()
        def later():
            load()
            load = 1
        def comprehension(): return [load for load in x], dict(load=1)
        def nested():
            def load(): pass
            load()
        class A:
            def load(self): pass
            def run(self): load()`,
      "b.py": "def unrelated(): load()",
    });
    for (const name of ["a.py::parameter", "a.py::later", "a.py::comprehension", "b.py::unrelated"]) {
      expect(uses(name)).toEqual([]);
    }
    expect(uses("a.py::nested")).toEqual(["call a.py::nested.load"]);
    expect(uses("a.py::A.run")).toEqual(["call a.py::load"]);
  });

  it("finds methods through self, super, fields, annotations and results, and a class's constructor", async () => {
    const { uses, calls } = await resolveProject({
      "base.py": `
        class Base:
            def __init__(self): pass
            def get(self): pass
        class Left(Base): pass
        class Right(Base):
            def get(self): pass
        def make() -> "Right": ...`,
      "app.py": `
        from base import *
        class Both(Left, Right):
            def __init__(self):
                super().__init__()
                self.part = Left()
            def own(self): self.get()
            def field(self): self.part.get()
        def typed(items: list[Right] | None):
            for item in items: item.get()
        def result(): make().get()
        def build(): Left()`,
    });
    expect(uses("app.py::Both")).toEqual(["inherit base.py::Left", "inherit base.py::Right"]);
    expect(calls("app.py::Both.own")).toEqual(["call base.py::Right.get"]);
    expect(calls("app.py::Both.field")).toEqual(["call base.py::Base.get"]);
    expect(uses("app.py::typed")).toEqual(["call base.py::Right.get", "type base.py::Right"]);
    expect(calls("app.py::result")).toEqual(["call base.py::Right.get", "call base.py::make"]);
    expect(calls("app.py::build")).toEqual(["call base.py::Base.__init__", "call base.py::Left"]);
  });

  it("guesses a method only by a rare name that one class in reach has", async () => {
    const { uses } = await resolveProject({
      "cart.py":
        "class Cart:\n  def checkout(self): pass\n  def get(self): pass\n  def pay(self): pass\nclass Bill:\n  def pay(self): pass",
      "a.py": "import cart, re\ndef f(x): x.checkout(); x.get(); x.pay()\ndef g(): re.compile('').checkout()",
      "far.py": "def f(x): x.checkout()",
    });
    expect(uses("a.py::f")).toEqual(["call? cart.py::Cart.checkout"]);
    expect([uses("a.py::g"), uses("far.py::f")]).toEqual([[], []]);
  });

  it("ends on imports and bases that go round in a circle, and takes any name", async () => {
    const { uses } = await resolveProject({
      "a.py":
        "from b import *\nfrom b import x, B\nclass A(B):\n  def f(self): self.g(); x(); y(); toString(); __proto__()",
      "b.py": "from a import *\nfrom a import x, A\nclass B(A): pass\ndef __proto__(): pass\n__all__ = ['__proto__']",
    });
    expect(uses("a.py::A.f")).toEqual(["call b.py::__proto__"]);
  });

  it("knows the root as a package, and pyproject's paths", async () => {
    const { uses } = await resolveProject({
      "__init__.py": "",
      "a.py": "def f(): pass",
      "b.py": "from project.a import f\ndef g(): f()",
    });
    expect(uses("b.py::g")).toEqual(["call a.py::f"]);
    const workspace = await resolveProject({
      "pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]',
      "libs/core/src/core/__init__.py": "def f(): pass",
      "app/main.py": "import core\ndef g(): core.f()",
    });
    expect(workspace.uses("app/main.py::g")).toEqual(["call libs/core/src/core/__init__.py::f"]);
  });
});

describe("JavaScript and TypeScript", () => {
  it("follow exports of every form, and nothing that is not exported", async () => {
    const { uses } = await resolveProject({
      "lib/a.ts": "function two() {}\nfunction one() {}\nexport { one as first };\nexport default function main() {}",
      "lib/b.tsx": "export const two = () => {};\nexport function Row() {}",
      "lib/index.ts": 'export * from "./a.js";\nexport * from "./b";\nexport * as all from "./a";',
      "app.tsx": `
        import start from "./lib/a";
        import { first as uno, all } from "./lib";
        import * as lib from "./lib/";
        function run() { start(); uno(); lib.two(); return <div><lib.Row /></div>; }
        function viaNamespace() { all.first(); }
        async function lazy() { const { two } = await import("./lib/b"); two(); }
        function shadowed(start) { start(); { uno(); let uno; } }`,
    });
    expect(uses("app.tsx::run")).toEqual([
      "call lib/a.ts::main",
      "call lib/a.ts::one",
      "call lib/b.tsx::Row",
      "call lib/b.tsx::two",
    ]);
    expect(uses("app.tsx::viaNamespace")).toEqual(["call lib/a.ts::one"]);
    expect(uses("app.tsx::lazy")).toEqual(["call lib/b.tsx::two", "import lib/b.tsx"]);
    expect(uses("app.tsx::shadowed")).toEqual([]);
  });

  it("follow CommonJS", async () => {
    const { uses } = await resolveProject({
      "one.js": "module.exports = function one() {};",
      "many.js": "function a() {}\nmodule.exports = { a, b() {} };",
      "named.cjs": "exports.c = () => {};",
      "app.js": `
        const one = require("./one");
        const { a } = require("./many");
        function run() { one(); a(); require("./many").b(); named.c(); }
        const named = require("./named.cjs");`,
    });
    expect(uses("app.js::run").filter((use) => use.startsWith("call"))).toEqual([
      "call many.js::a",
      "call many.js::exports.b",
      "call named.cjs::c",
      "call one.js::one",
    ]);
  });

  it("find methods through this, super, fields and interfaces", async () => {
    const { uses, calls } = await resolveProject({
      "base.ts": `
        export interface Store { get(): Promise<Base[]> }
        export class Base { constructor(protected store: Store) {} close() {} }`,
      "app.ts": `
        import { Base, type Store } from "./base";
        class App extends Base implements Store {
          constructor() { super(null); }
          async run() { (await this.store.get()).forEach((each) => each.close()); }
          detached() { return function () { this.close(); }; }
        }
        const make = () => new App();`,
    });
    expect(uses("app.ts::App")).toEqual(["inherit base.ts::Base", "inherit base.ts::Store"]);
    expect(calls("app.ts::App.constructor")).toEqual(["call base.ts::Base.constructor"]);
    expect(calls("app.ts::App.run")).toEqual(["call base.ts::Base.close", "call base.ts::Store.get"]);
    expect(calls("app.ts::App.detached")).toEqual([]);
    expect(calls("app.ts::make")).toEqual(["call app.ts::App", "call app.ts::App.constructor"]);
  });

  it.each([
    ["pnpm-workspace.yaml", "# ours\r\npackages:\r\n  - 'packages/*' # all\r\ncatalog:\r\n  a: 1\r\n"],
    ["pnpm-workspace.yaml", 'packages: ["packages/**"]'],
    ["pnpm-workspace.yaml", 'all: &all ["./{apps,packages}/*/", "!**/test"]\n"packages": *all'],
    ["package.json", '\uFEFF{ "workspaces": ["packages/*"] }'],
  ])("follow tsconfig paths, and workspace packages to their source by %s", async (name, text) => {
    const { calls } = await resolveProject({
      [name]: text,
      "tsconfig.base.json": '{ /* shared */ "compilerOptions": { "paths": { "@/*": ["web/src/*"], } } }',
      "web/tsconfig.json": '{ "extends": "../tsconfig.base" }',
      "packages/ui/package.json":
        '{ "name": "@x/kit", "exports": { ".": { "import": "./dist/index.mjs" }, "./*": "./dist/*.js" } }',
      "packages/ui/src/index.ts": "export function a() {}",
      "packages/ui/src/more.ts": "export function b() {}",
      "web/src/c.ts": "export function c() {}",
      "web/src/app.ts": `
        import { a } from "@x/kit"; import { b } from "@x/kit/more"; import { c } from "@/c"; import { d } from "react";
        function run() { a(); b(); c(); d(); }`,
    });
    expect(calls("web/src/app.ts::run")).toEqual([
      "call packages/ui/src/index.ts::a",
      "call packages/ui/src/more.ts::b",
      "call web/src/c.ts::c",
    ]);
  });

  it("get past config files that are malformed or extend themselves", async () => {
    const { calls } = await resolveProject({
      "package.json": "{{{",
      "tsconfig.json": '{ "extends": "./tsconfig.json", "compilerOptions": { "baseUrl": ".", "paths": 3 } }',
      "a.ts": "export function a() {}",
      "b.ts": 'import { a } from "a"; import { z } from "../../a"; function b() { a(); z(); }',
    });
    expect(calls("b.ts::b")).toEqual(["call a.ts::a"]);
  });
});

it("follows Go's packages, embedding, results and shadowing", async () => {
  const { uses, calls } = await resolveProject({
    "go.mod": "module example.com/app // ours\n",
    "store/store.go":
      "package store\ntype Base struct{}\ntype DB struct{ *Base }\nfunc Open() (int, *DB) { return 0, connect() }\n",
    "store/close.go": "package store\nfunc (b *Base) Close() {}\n",
    "store/net_linux.go": "package store\nfunc connect() *DB { return nil }\n",
    "store/net_darwin.go": "package store\nfunc connect() *DB { return nil }\n",
    "other/other.go": "package other\nfunc Open() {}\n",
    "main.go": `
      package main
      import "example.com/app/store"
      func main() {
        _, store := store.Open()
        defer store.Close()
        _ = Options{main: 1}
      }`,
  });
  expect(uses("main.go::import example.com/app/store")).toEqual(["import store/store.go"]);
  expect(uses("main.go::main")).toEqual(["call store/close.go::Base.Close", "call store/store.go::Open"]);
  expect(calls("store/store.go::Open")).toEqual([
    "call store/net_darwin.go::connect",
    "call store/net_linux.go::connect",
  ]);
});

it("follows Rust's modules, crates, impls and traits, also inside macros", async () => {
  const { calls } = await resolveProject({
    "Cargo.toml": '[workspace]\n[workspace.dependencies]\nmy-core = { path = "core" }',
    "core/Cargo.toml": '[package]\nname = "my-core"',
    "core/src/lib.rs": `
      mod parse;
      pub mod shape;
      pub use parse::parse;
      pub trait Named { fn name(&self) {} }`,
    "core/src/parse.rs": `
      use crate::shape::{self, Shape as S};
      pub fn parse() -> Result<S, ()> { let shape = shape::area::unit(); Ok(S::new()) }
      mod tests {
          use super::*;
          fn works() { assert_eq!(parse().unwrap().len(), 1); }
      }`,
    "core/src/shape.rs": `
      pub mod area;
      pub struct Shape { len: u8, inner: Box<Shape> }
      impl Shape { pub fn new() -> Self { todo!() } pub fn len(&self) -> u8 { self.inner.grow(); self.len } }
      impl super::Named for Shape {}`,
    "core/src/shape/area.rs": "use super::Shape;\npub fn unit() {}\nimpl Shape { pub fn grow(&self) {} }",
    "cli/Cargo.toml": '[package]\nname = "cli"\n[dependencies]\nmy-core.workspace = true',
    "cli/src/main.rs": "fn main() { if let Ok(shape) = my_core::parse() { shape.name(); } std::fs::parse(); }",
  });
  expect(calls("core/src/parse.rs::parse")).toEqual([
    "call core/src/shape.rs::Shape.new",
    "call core/src/shape/area.rs::unit",
  ]);
  expect(calls("core/src/parse.rs::tests.works")).toEqual([
    "call core/src/parse.rs::parse",
    "call core/src/shape.rs::Shape.len",
  ]);
  expect(calls("core/src/shape.rs::Shape.len")).toEqual(["call core/src/shape/area.rs::Shape.grow"]);
  expect(calls("cli/src/main.rs::main")).toEqual(["call core/src/lib.rs::Named.name", "call core/src/parse.rs::parse"]);
});

it("follows Lua's modules, metatables and forward declarations", async () => {
  const { calls } = await resolveProject({
    "lua/app/util.lua": "local function trim() end\nreturn { trim = trim, pad = function() end }",
    "lua/app/base.lua": "local Base = class()\nfunction Base:close() end\nreturn Base",
    "lua/app/init.lua": `
      local Base = require("app.base")
      local trim = require "app.util".trim
      local M = {}
      setmetatable(M, { __index = Base })
      local later
      function M.new() return setmetatable({}, M) end
      function M:run() trim(); later(); self:close(); require("app.util").pad() end
      function later() end
      return M`,
    "plugin/app.lua": 'local ok, app = pcall(require, "app")\nlocal function start(trim) app.new():run(); trim() end',
  });
  expect(calls("lua/app/init.lua::M.run")).toEqual([
    "call lua/app/base.lua::Base.close",
    "call lua/app/init.lua::later",
    "call lua/app/util.lua::pad",
    "call lua/app/util.lua::trim",
  ]);
  expect(calls("plugin/app.lua::start")).toEqual(["call lua/app/init.lua::M.new", "call lua/app/init.lua::M.run"]);
});
