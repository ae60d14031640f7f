import { expect, test } from "vitest";
import { breaksOf } from "./fixtures/breaks.ts";

test.for([
  [
    { "a.ts": 'function f(n: number, s: string) {}\nf(1, «"a"|2»);' },
    "a.ts:2:1 the call does not fit function f(n: number, s: string)",
  ],
  [
    { "a.ts": "function f(n: «number|string») {}\nf(1);" },
    "a.ts:2:1 function f(n: number) is now function f(n: string)",
  ],
  [{ "a.go": 'package a\nfunc f(n int) {}\nfunc g() { f(«1|"a"») }' }, "a.go:3:12 the call does not fit func f(n int)"],
  [
    { "src/lib.rs": 'struct S;\nimpl S { fn f(&self, s: &str) {} }\nfn g() { S::f(&S, «"a"|1») }' },
    "src/lib.rs:3:13 the call does not fit fn f(&self, s: &str)",
  ],
  [{ "a.py": 'def f(n: int): pass\nf(«1|"a"»)' }, "a.py:2:1? the call does not fit def f(n: int)"],
] as const)("reports a literal of the wrong built-in type (%#)", async ([files, expected]) => {
  expect((await breaksOf(files)).lines).toEqual([expected]);
});

test("follows a constant that a Rust function keeps to itself", async () => {
  const { lines } = await breaksOf({ "src/lib.rs": "fn f() -> u8 {\n  static «A|B»: u8 = 1;\n  A\n}" });
  expect(lines).toEqual(["src/lib.rs:3:3 A was renamed to B in src/lib.rs"]);
});

test.for([
  ["$(impl From<$t> for A { fn from(_: $t) -> A { A } })*", ["src/lib.rs:2:8 src/a.rs has no B"]],
  ["impl A {} pub struct B;", []],
] as const)("knows that a macro which writes only impls declares no name (%#)", async ([body, expected]) => {
  const { lines } = await breaksOf({
    "src/lib.rs": "mod a;\n«|use a::B;»",
    "src/a.rs": `pub struct A;\nmacro_rules! m { ($($t:ty),*) => { ${body} } }\nm!(u8);`,
  });
  expect(lines).toEqual(expected);
});

test.for(
  Object.entries({
    "a literal that a union takes": { "a.ts": 'function f(n: number | string) {}\nf(«1|"a"»);' },
    "a literal after a spread": { "a.py": 'def f(a: int, b: int, c: str): pass\n«|f(*pair, "a")»' },
    "a literal that was wrong before": { "a.py": 'def f(n: int«|, m=1»): pass\nf("a")' },
    "a parameter that now takes anything": { "a.ts": "function f(n: «number|unknown») {}\nf(x);" },
    "another name of a Go type": { "a.go": "package a\nfunc f(b []«byte|uint8») {}\nfunc g() { f(nil) }" },
    "Self, and a lifetime's name": {
      "src/lib.rs": `struct S;\nimpl S { fn new(s: &«|'_ »str) -> «S|Self» { S } }\nfn g() { S::new("a"); }`,
    },
    "hints that only describe the same code better": {
      "a.py": "def f(a: «Any|int», b: «float|_NumberT») -> «Iterator|abc.Generator»[int]: pass\ndef g(): f(x, y)",
    },
    "a callback's renamed parameter": { "a.py": "def f(«a|b»): pass\ndef g(): run(f)" },
    "a removed override whose base takes its calls": {
      "a.py":
        "class A:\n  def f(self, n: int): pass\nclass B(A):\n  x = 1\n«  def f(self, n: float): return [n]|»\ndef g(): B().f(1)",
    },
  }),
)("raises no alarm over %s", async ([, files]) => {
  expect((await breaksOf(files)).lines).toEqual([]);
});
