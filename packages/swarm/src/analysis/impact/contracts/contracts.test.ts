import { describe, expect, it } from "vitest";
import { openParser } from "../../../files/open-parser.ts";
import { LANGUAGES } from "../../languages/index.ts";
import { dedent } from "../../resolve/fixtures/project.ts";
import { compare } from "../compare.ts";
import { impact } from "../impact.ts";
import { compareTexts } from "../text-comparison.ts";

const parser = await openParser();

/** Replaces text in some files, and lists what that broke as `path:line:column`, with a `?` after a guess. */
async function check(files, ...edits) {
  const before = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, dedent(text)]));
  const after = { ...before };
  for (const [path, from, to] of edits) {
    expect(after[path]).toContain(from);
    after[path] = after[path].replace(from, to);
  }
  const textsOf = (texts) => ({
    rootName: "project",
    paths: Object.keys(texts),
    read: async (paths) => paths.map((path) => (path in texts ? { text: texts[path] } : undefined)),
  });
  const pair = { before: textsOf(before), after: textsOf(after), touched: edits.map(([path]) => path) };
  const comparison = await compareTexts(pair, { languages: LANGUAGES, parser });
  let searches = 0;
  const { search } = comparison.after;
  comparison.after.search = (wanted) => {
    searches++;
    return search(wanted);
  };
  const { broken } = await impact(compare(comparison), comparison);
  const places = broken.map(({ user, line, column, certain }) => `${user.path}:${line}:${column}${certain ? "" : "?"}`);
  return { broken, places, searches };
}

const places = async (...args) => (await check(...args)).places;

describe("Python", () => {
  const files = {
    "base.py": `
      from abc import ABC, abstractmethod
      class Kind(ABC):
          @abstractmethod
          def convert(self, value):
              """Gives the value as this kind has it."""
          def label(self, width):
              return "kind".ljust(width)
          def show(self):
              return self.label(8)
          def hint(self):
              return "there is no hint for this kind"`,
    "kinds.py": `
      from base import Kind as Base
      class Number(Base):
          def convert(self, value):
              return int(value, base=10)
          def label(self, width):
              return "number".ljust(width)
          def hint(self):
              return "digits, with no sign before them"`,
    "deep.py": `
      import kinds
      class Port(kinds.Number):
          def convert(self, value):
              return min(int(value), 65535)
      class Plain(kinds.Number):
          pass`,
    "app.py": "from deep import Plain\nkind = Plain()\n",
  };

  it("lists each override that a rename leaves behind, at its name", async () => {
    const { broken } = await check(files, ["base.py", "def hint", "def advice"]);
    expect(broken).toMatchObject([
      { user: { qualifiedName: "Number.hint" }, line: 7, column: 8, certain: true, isLoss: true },
    ]);
    expect(broken[0].rename).toEqual({ from: "hint", to: "advice", text: "advice" });
    expect([broken[0].knew.name, broken[0].target.name]).toEqual(["hint", "advice"]);
    const abstract = await check(files, ["base.py", "def convert", "def parse"]);
    expect(abstract.broken.filter(({ isEcho }) => !isEcho).map(({ user }) => user.qualifiedName)).toEqual([
      "Port.convert",
      "Number.convert",
    ]);
  });

  it("is content when the overrides follow, or the old name stays", async () => {
    expect(await places(files, ["base.py", "def hint", "def advice"], ["kinds.py", "def hint", "def advice"])).toEqual(
      [],
    );
    expect(await places(files, ["base.py", "    def hint", "    hint = None\n    def advice"])).toEqual([]);
  });

  it("is sure of a missing member only where the class is created", async () => {
    const required = ["base.py", "    def hint", "    @abstractmethod\n    def size(self): ...\n    def hint"];
    expect(await places(files, required)).toEqual(["app.py:2:7", "deep.py:2:6?", "deep.py:5:6", "kinds.py:2:6?"]);
    const removed = ["kinds.py", "    def convert(self, value):\n        return int(value, base=10)\n", ""];
    expect(await places(files, removed)).toEqual(["app.py:2:7", "deep.py:5:6", "kinds.py:2:6?"]);
  });

  it("is sure of a misfit if the method is abstract, or its class calls it", async () => {
    expect(await places(files, ["base.py", "self, value", "self, value, context"])).toEqual([
      "deep.py:3:8",
      "kinds.py:3:8",
    ]);
    expect(await places(files, ["kinds.py", "self, width", "self, width, fill"])).toEqual(["kinds.py:5:8"]);
    expect(await places(files, ["kinds.py", "hint(self", "hint(self, language"])).toEqual(["kinds.py:7:8?"]);
  });

  it("lets an override go, gain a default, rename a parameter or be written to differ", async () => {
    expect(
      await places(files, ["kinds.py", '    def label(self, width):\n        return "number".ljust(width)\n', ""]),
    ).toEqual([]);
    expect(await places(files, ["kinds.py", "self, width", "self, width, fill=None"])).toEqual([]);
    expect(await places(files, ["deep.py", "self, value", "self, text"])).toEqual([]);
    expect(await places(files, ["deep.py", "pass", "def hint(self, language): ..."])).toEqual([]);
  });

  it("searches nothing for a change of a body", async () => {
    expect(await check(files, ["kinds.py", "base=10", "base=16"])).toMatchObject({ places: [], searches: 0 });
  });

  it("wants a call to fit some overload", async () => {
    const overloaded = {
      "lib.py": `
        from typing import overload
        @overload
        def get(key: str) -> str: ...
        @overload
        def get(key: str, default: int) -> int: ...
        def get(*args): return args`,
      "app.py": "from lib import get\ndef one(): get('a')\ndef two(): get('a', 1)\n",
    };
    expect(await places(overloaded, ["lib.py", "default: int", "default: int, strict: bool"])).toEqual(["app.py:3:11"]);
    const optional = {
      ...overloaded,
      "lib.py": overloaded["lib.py"].replace("key: str)", "key: str, unit: str = '')"),
    };
    expect(await places(optional, ["lib.py", "unit: str", "unit: bytes"])).toEqual([]);
  });
});

describe("TypeScript and JavaScript", () => {
  const files = {
    "shape.ts": `
      export interface Shape {
        area(scale: number): number;
        name?(): string;
      }
      export abstract class Solid {
        abstract volume(): number;
        weigh(density: number) { return density * 2 + 1; }
      }`,
    "cube.ts": `
      import { type Shape, Solid } from "./shape";
      export class Cube extends Solid implements Shape {
        area(scale: number) { return 6 * scale * scale; }
        volume() { return 1 + 2 + 3 + 4; }
        override weigh() { return 5 * 6 * 7 * 8; }
      }
      export class Die extends Cube {}
      export abstract class Hollow extends Solid {}`,
  };

  it("finds the class that lacks a new required member, and not for an optional one", async () => {
    expect(await places(files, ["shape.ts", "  name?", "  sides: number;\n  name?"])).toContain("cube.ts:2:13");
    expect(await places(files, ["shape.ts", "  weigh", "  abstract mass(): number;\n  weigh"])).toEqual([
      "cube.ts:2:13",
      "cube.ts:7:13",
    ]);
    expect(await places(files, ["shape.ts", "  name?", "  sides?: number;\n  edges?(): number;\n  name?"])).toEqual([]);
  });

  it("lets an implementation ignore a parameter, but not require one", async () => {
    expect(await places(files, ["shape.ts", "scale: number", "scale: number, unit: string"])).toEqual([]);
    expect(await places(files, ["cube.ts", "scale: number", "scale: number, unit: string"])).toEqual(["cube.ts:3:2"]);
  });

  it("holds `override` to its word", async () => {
    expect(await places(files, ["shape.ts", "  weigh(density: number) { return density * 2 + 1; }\n", ""])).toEqual([
      "cube.ts:5:11",
    ]);
    expect(await places(files, ["cube.ts", "override weigh", "override heft"])).toEqual(["cube.ts:5:11"]);
  });

  it("takes a field, or a library's base class, for the member", async () => {
    const lost = "area(scale: number) { return 6 * scale * scale; }";
    expect(await places(files, ["cube.ts", lost, ""])).toContain("cube.ts:2:13");
    expect(await places(files, ["cube.ts", lost, "area = makeArea();"])).toEqual([]);
    const open =
      'import { Base } from "lib";\nimport type { Shape } from "./shape";\nclass A extends Base implements Shape { area() { return 1; } }';
    expect(await places({ ...files, "open.ts": open }, ["open.ts", "area() { return 1; }", ""])).toEqual([]);
  });

  it("is not sure of a missing member beside a syntax error, and knows what every object has", async () => {
    const damaged = await places(files, ["cube.ts", "area(scale: number) {", "(((scale: number) {"]);
    expect(damaged.filter((place) => !place.endsWith("?"))).toEqual([]);
    expect(await places(files, ["shape.ts", "  name?", "  toString(): string;\n  name?"])).toEqual([]);
  });

  it("only guesses at a misfit in JavaScript", async () => {
    const loose = { "a.js": "class A { run(x) {} }\nclass B extends A { run(x) {} }" };
    expect(
      await places(loose, [
        "a.js",
        "A { run(x) {} }\nclass B extends A { run(x",
        "A { run(x) {} }\nclass B extends A { run(x, y",
      ]),
    ).toEqual(["a.js:2:20?"]);
  });

  it("wants a call to fit some overload", async () => {
    const overloaded = {
      "lib.ts":
        "export function at(a: number): number;\nexport function at(a: number, b: number): number;\nexport function at(...all: number[]) { return 1; }",
      "app.ts": 'import { at } from "./lib";\nconst one = () => at(1);\nconst two = () => at(1, 2);',
    };
    expect(await places(overloaded, ["lib.ts", "b: number", "b: number, c: number"])).toEqual(["app.ts:3:18"]);
    expect(await places(overloaded, ["lib.ts", "...all: number[]", "a: number, b?: number"])).toEqual([]);
    expect(await places(overloaded, ["lib.ts", "at(...all", "pick(...all"])).toEqual(["lib.ts:2:16"]);
    expect(await places(overloaded, ["lib.ts", "export", "declare function seen(): void;\nexport"])).toEqual([]);
  });
});

describe("Rust", () => {
  const files = {
    "Cargo.toml": '[package]\nname = "it"\n',
    "src/lib.rs": `
      mod disk;
      pub trait Store {
          fn get(&self, key: u8) -> u8;
          fn size(&self) -> usize { 1 + 2 + 3 }
      }`,
    "src/disk.rs": `
      use crate::Store;
      pub struct Disk;
      impl Store for Disk {
          fn get(&self, key: u8) -> u8 { key + 1 }
          fn size(&self) -> usize { 4 + 5 + 6 }
      }`,
  };

  it("holds an impl to its trait, whichever changes", async () => {
    expect(await places(files, ["src/lib.rs", "key: u8", "key: u8, fresh: bool"])).toEqual(["src/disk.rs:4:7"]);
    expect(await places(files, ["src/lib.rs", "fn size", "fn length"])).toEqual(["src/disk.rs:5:7"]);
    expect(await places(files, ["src/lib.rs", "    fn size", "    type Key;\n    fn size"])).toEqual([
      "src/disk.rs:3:0",
    ]);
    expect(await places(files, ["src/disk.rs", "get(&self", "get(&mut self"])).toEqual(["src/disk.rs:4:7"]);
    expect(await places(files, ["src/disk.rs", "fn get", "fn fetch"])).toEqual(["src/disk.rs:3:0", "src/disk.rs:4:7"]);
  });

  it("lets a default be added or taken up, and a macro write methods", async () => {
    expect(await places(files, ["src/lib.rs", "    fn size", "    fn flush(&self) {}\n    fn size"])).toEqual([]);
    expect(await places(files, ["src/disk.rs", "fn size(&self) -> usize { 4 + 5 + 6 }", ""])).toEqual([]);
    expect(await places(files, ["src/disk.rs", "fn get(&self, key: u8) -> u8 { key + 1 }", "getter!();"])).toEqual([]);
  });
});

describe("Go", () => {
  const files = (use) => ({
    "go.mod": "module it\n",
    "job/job.go":
      "package job\ntype Job interface {\n\tRun(times int) error\n}\ntype Plan struct{ First Job }\nfunc Start(name string, jobs ...Job) {}\n",
    "mail/send.go": "package mail\ntype Send struct{}\nfunc New() *Send { return nil }\n",
    "mail/run.go": "package mail\nfunc (s *Send) Run(times int) error { return s.check(times + 1) }\n",
    "main.go": `package main\nimport ("it/job"; "it/mail")\n${use}\n`,
  });
  const renamed = ["mail/run.go", "Run(", "Go("];

  it.each([
    "var _ job.Job = &mail.Send{}",
    "func f() job.Job { return mail.New() }",
    'func f() { job.Start("a", nil, mail.New()) }',
    "func f() { _ = job.Plan{First: mail.New()} }",
    "func f() { _ = []job.Job{mail.New()} }",
    "func f(p job.Plan) { p.First = mail.New() }",
  ])("points at the use in %s", async (use) => {
    expect(await places(files(use), renamed)).toEqual(["mail/send.go:2:5", expect.stringMatching(/^main.go:3:\d+$/)]);
  });

  it("finds the implementations when the interface changes", async () => {
    const used = files("var _ job.Job = &mail.Send{}");
    expect(await places(used, ["job/job.go", "times int", "times, gap int"])).toEqual([
      "mail/run.go:2:15",
      "main.go:3:4",
    ]);
    expect(await places(used, ["job/job.go", "error\n", "error\n\tStop()\n"])).toEqual([
      "mail/send.go:2:5",
      "main.go:3:4",
    ]);
    const { broken } = await check(used, ["job/job.go", "Run(", "Do("]);
    expect(broken.filter(({ isEcho }) => !isEcho)).toMatchObject([{ line: 2, column: 15, isLoss: true }]);
  });

  it("knows that a type made of a built-in one has only its own methods", async () => {
    const counted = { ...files("var _ job.Job = mail.New()"), "mail/count.go": "package mail\ntype count int\n" };
    counted["mail/send.go"] = counted["mail/send.go"].replace("struct{}", "struct{ count }");
    expect(await places(counted, renamed)).toEqual(["mail/send.go:2:5", "main.go:3:4"]);
  });

  it("asks nothing of a type that is not used as the interface", async () => {
    expect(await places(files("var _ = mail.New()"), renamed)).toEqual([]);
  });
});

it("follows Lua's metatables", async () => {
  const files = {
    "base.lua": "local M = {}\nM.__index = M\nfunction M:draw(x)\n  return x + self.left + 1\nend\nreturn M\n",
    "box.lua":
      'local Base = require("base")\nlocal Box = setmetatable({}, { __index = Base })\nfunction Box:draw(x)\n  return x\nend\nreturn Box\n',
  };
  expect(await places(files, ["base.lua", "M:draw", "M:paint"])).toEqual(["box.lua:3:13"]);
  expect(await places(files, ["box.lua", "draw(x)", "draw(x, y)"])).toEqual(["box.lua:3:13?"]);
});
