import { expect, test } from "vitest";
import { dedent } from "../resolve/fixtures/project.ts";
import { breaksOf } from "./fixtures/breaks.ts";

const GO_MOD = { "go.mod": "module example.com/m" };

/** `‹old|new›` marks each use that the rename must reach. Nothing else may be reported. */
const RENAMES = {
  "a Python constant": {
    "a.py": "«LIMIT|MOST» = 3\ndef f(): return ‹LIMIT|MOST› + ‹LIMIT|MOST›",
    "b.py": "import a\nfrom a import ‹LIMIT|MOST›\ndef g(): return ‹LIMIT|MOST›, a.‹LIMIT|MOST›",
    "c.py": "from a import ‹LIMIT|MOST› as L\nprint(L)",
  },
  "a Python field that __init__ sets": {
    "a.py":
      "class Box:\n  def __init__(self, size): self.«size|count» = size\n  def f(self):\n    size = self.‹size|count›\n    return size",
    "b.py":
      "from a import Box\nclass Big(Box):\n  def g(self): return self.‹size|count›\ndef h(): Box(size=1).‹size|count› += 1",
  },
  "a dataclass's field": {
    "a.py": "from dataclasses import dataclass\n@dataclass\nclass P:\n  «x|left»: int\n  y: int = 0",
    "b.py": "from a import P\ndef f(p):\n  match p:\n    case P(‹x|left›=0): return P(‹x|left›=1), P(1)",
  },
  "a Python variant": {
    "a.py": "import enum\nclass Color(enum.Enum):\n  «RED|PINK» = 1\n  BLUE = 2",
    "b.py": "from a import Color\nprint(Color.‹RED|PINK›, Color.BLUE)",
  },
  "a TypeScript constant that is not exported": {
    "a.ts": "const «LIMIT|MOST» = 3;\nexport const f = () => ({ ‹LIMIT|LIMIT: MOST›, twice: ‹LIMIT|MOST› * 2 });",
  },
  "an exported TypeScript constant": {
    "a.ts": "export const «LIMIT|MOST» = 3;",
    "b.ts":
      'import { ‹LIMIT|MOST› } from "./a";\nimport * as a from "./a";\nconsole.log(‹LIMIT|MOST›, a.‹LIMIT|MOST›);',
  },
  "an interface's field": {
    "a.ts": "export interface P { «x|left»: number; y?: number }\nexport function take(p: P) {}",
    "b.ts": `
      import { type P, take } from "./a";
      const all: P[] = [{ ‹x|left›: 1 }];
      function f({ ‹x|left: x› }: P, q: P): P { take({ ‹x|left›: q.‹x|left› }); return { ‹x|left: x› }; }
      const same = { ‹x|left›: 1 } satisfies P, other = { x: 1 };`,
  },
  "a TypeScript class's field": {
    "a.ts": "export class A { «size|count» = 0; grow() { this.‹size|count› = this.‹size|count› + 1; } }",
  },
  "a TypeScript variant": {
    "a.ts": "export enum Color { «Red|Pink», Blue }\nconst c = Color.‹Red|Pink›;",
  },
  "a JavaScript field and an object's key": {
    "a.js": "export class A { constructor() { this.«size|count» = 0; } }\nexport const SIZES = { «small|tiny»: 1 };",
    "b.js": 'import { A, SIZES } from "./a.js";\nconsole.log(new A().‹size|count›, SIZES.‹small|tiny›);',
  },
  "a Go field and constant": {
    ...GO_MOD,
    "p/a.go":
      "package p\ntype P struct { «X|Left» int }\nconst (\n  «Red|Pink» = iota\n  Blue\n)\nfunc f(p P) int { return p.‹X|Left› + ‹Red|Pink› }",
    "p/b.go": "package p\ntype Q struct { P }\nfunc g(q Q) []P { return []P{{‹X|Left›: q.‹X|Left›}, {‹Red|Pink›}} }",
    "main.go": 'package main\nimport "example.com/m/p"\nvar v = &p.P{‹X|Left›: p.‹Red|Pink›}',
  },
  "a Rust field, variant and constant": {
    "src/lib.rs": `
      mod b;
      #[derive(Debug)]
      pub struct P { pub «x|left»: i32 }
      impl P { const «MAX|MOST»: i32 = 1; fn f(&self) -> i32 { self.‹x|left› + Self::‹MAX|MOST› } }
      pub enum E { «Dot|Spot»(i32), Line { «len|length»: i32 }, «Box|Cube» { side: i32 } }`,
    "src/b.rs": `
      use crate::{E, P};
      fn g(e: E, P { ‹x|left: x› }: P, p: &P) -> P {
        assert_eq!(p.‹x|left›, x);
        match e { E::‹Dot|Spot›(_) => {}, E::Line { ‹len|length›: _ } => {}, E::‹Box|Cube› { side } => {} }
        P { ‹x|left: x› }
      }`,
  },
  "a Lua local and fields": {
    "lua/a.lua": `
      local «LIMIT|MOST» = 3
      local M = { «width|wide» = 80 }
      function M:init() self.«size|count» = ‹LIMIT|MOST› end
      function M:get() return self.‹size|count› end
      return M`,
    "lua/b.lua": 'local a = require("a")\nprint(a.‹width|wide›)',
  },
};

test.for(Object.entries(RENAMES))("follows the rename of %s to each use", async ([, files]) => {
  const spell = (text: string, which: string) => text.replace(/‹(.*?)\|(.*?)›/g, which);
  const { lines, mended } = await breaksOf(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, spell(text, "$1")])),
  );
  for (const [path, text] of Object.entries(files)) {
    expect(mended(path)).toBe(spell(dedent(text), "$2").replace(/«.*?\|(.*?)»/g, "$1"));
  }
  expect(lines).toEqual(
    Object.values(files)
      .join()
      .match(/‹/g)
      .map(() => expect.stringMatching(/\d \w+ was renamed to \w+ in /)),
  );
});

test("takes no other value for a rename", async () => {
  const { lines } = await breaksOf({ "a.py": "«LIMIT = 3|NAME = 'x'»\nprint(LIMIT)" });
  expect(lines).toEqual(["a.py:2:7 LIMIT was removed from a.py"]);
});

test.for([
  [
    {
      "a.py": "from dataclasses import dataclass\n@dataclass\nclass P:\n  x: int«|\n  y: int»",
      "b.py": "from dataclasses import dataclass\nfrom a import P\n@dataclass\nclass Q(P):\n  z: int = 0",
      "c.py": "from b import Q\nQ(1)\nQ(1, 2)",
    },
    ["c.py:2:1 Q needs the field y"],
  ],
  [
    {
      "a.ts": "export interface P { x: number«|; y: number; z?: number» }\nexport interface Q extends P {}",
      "b.ts":
        'import type { Q } from "./a";\nconst q: Q = { x: 1 }, some: Partial<Q> = { x: 1 }, copy: Q = { ...q }, cast = {} as Q;',
    },
    ["b.ts:2:14 Q needs the field y"],
  ],
  [
    {
      ...GO_MOD,
      "a.go": "package p\ntype P struct { X«|, Y» int }\n",
      "b.go": "package p\nvar a, b, c = P{1}, P{X: 1}, P{}",
    },
    ["b.go:2:16 P needs the field Y"],
  ],
  [
    {
      "src/lib.rs": "mod b;\npub struct P { x: i32«|, y: i32, #[cfg(unix)] z: i32» }\npub enum E { A(i32«|, i32») }",
      "src/b.rs": "use crate::{E, P};\nfn f(P { x, .. }: P, E::A(..): E, p: P) {\nP { x };\nP { x, ..p };\nE::A(1); }",
    },
    ["src/b.rs:3:1 P needs the field y", "src/b.rs:5:4 E.A takes 2 values, not 1"],
  ],
] as const)("a new required field breaks the literals and calls that lack it (%#)", async ([files, expected]) => {
  expect((await breaksOf(files)).lines).toEqual(expected);
});

test.for(
  Object.entries({
    "a field that moves to another method": {
      "a.py":
        "class A:\n  def f(self): «self.x = 1|pass»\n  def g(self): «pass|self.x = 1»\n  def h(self): return self.x",
    },
    "a field that moves to a base": {
      "a.ts": "class B { «|x = 1;» }\nclass A extends B { «x = 1;|» f() { return this.x; } }",
    },
    "a Go function that became built in": {
      ...GO_MOD,
      "a.go": "package p\n«func min(a, b int) int { return a }|»\nvar x = min(1, 2)",
    },
    "an import that the runtime now supplies": { "a.js": '«import fetch from "node-fetch";|»\nfetch("/");' },
    "an old name that __getattr__ keeps": {
      "a.py": '«OLD|NEW» = 1\n«|def __getattr__(name):\n  if name == "OLD": return NEW»',
      "b.py": "from a import OLD",
    },
  }),
)("sees no break in %s", async ([, files]) => {
  expect((await breaksOf(files)).lines).toEqual([]);
});
