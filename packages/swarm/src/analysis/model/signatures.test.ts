import { expect, it } from "vitest";
import { parse, resolveProject } from "../resolve/fixtures/project.ts";
import { callFits, isBreaking } from "./signatures.ts";

const TEMPLATES = { py: "%: pass", ts: "% {}", js: "% {}", go: "package a\n% {}\n", rs: "% {}", lua: "% end" };

async function shape(language, head) {
  const { constructs, errors } = await parse(`a.${language}`, TEMPLATES[language].replace("%", head));
  expect(errors).toBe(0);
  return JSON.parse(JSON.stringify(constructs[1].shape));
}

it.each([
  ["py", "def f(a)", "def f(a, b=1, *rest, c=2, **more)"],
  ["py", "def f(a, b=1)", "def f(a=0, b=2)"],
  ["py", "def f(a, /)", "def f(b, /)"],
  ["py", "def f(*, a, b)", "def f(b, a)"],
  ["py", "def f(a)", "def f(a: int) -> str"],
  ["py", "def f(a: Optional[List['A']])", "def f(a: list[A] | None)"],
  ["ts", "function f(a: 'x')", 'function f(b: "x", c?: number, d = 1, ...e: string[])'],
  ["ts", "function f({ a }: { a: A })", "function f({ a, b }: { a: A; b?: B })"],
  ["py", "def f(a: int)", "def f(a: int | None = None)"],
  ["py", "def f(a: Union[str, dict[str, int | None]])", "def f(a: 'dict[str, int | None] | bytes | str')"],
  ["py", "def f(a: Literal['r'])", "def f(a: Optional[Literal['r', 'w']])"],
  ["py", "def f() -> int | None", "def f() -> int"],
  ["ts", "function f(a: 'x' | 'y')", "function f(a:\n  | 'z' // new\n  | ('y' | 'x'))"],
  ["ts", "function f(a: A): B | undefined", "function f(a: A | null): B"],
  ["js", "function f(a)", "function f(b, c = 1)"],
  ["go", "func f(a, b int) error", "func f(x int, y int, rest ...string) (err error)"],
  ["rs", "fn f(a: u8)", "pub fn f(mut b: u8)"],
  ["lua", "function f(a)", "function f(b, opts) opts = opts or {}"],
  ["lua", "function f(a)", "---@param b? string\nfunction f(a, b)"],
  ["lua", "function M:f(a)", "function M.f(self, a)"],
])("in %s, `%s` to `%s` breaks nothing", async (language, before, after) => {
  expect(isBreaking(await shape(language, before), await shape(language, after))).toBe(false);
});

it.each([
  ["py", "def f(a)", "def f(a, b)"],
  ["py", "def f(a, b=1)", "def f(a)"],
  ["py", "def f(a)", "def f(b)"],
  ["py", "def f(a=1)", "def f(a)"],
  ["py", "def f(a, b)", "def f(a, *, b)"],
  ["py", "def f(a, c=1)", "def f(a, b=1, c=1)"],
  ["py", "def f(*rest)", "def f(a=1, *rest)"],
  ["py", "def f(**more)", "def f()"],
  ["py", "def f(a: int)", "def f(a: str)"],
  ["py", "def f(a: int | None)", "def f(a: int)"],
  ["py", "def f(a: list[int])", "def f(a: list[int | None])"],
  ["py", "def f(a: Optional[A] | Optional[B])", "def f(a: Optional[A])"],
  ["py", "def f(a: str)", "def f(a: Literal['str'])"],
  ["py", "def f() -> int", "def f() -> Optional[int]"],
  ["ts", "function f(a: 'x' | 'y')", "function f(a: 'x')"],
  ["ts", "function f(a: A)", "function f(a: (A | B)[])"],
  ["ts", "function f(): A", "function f(): A | undefined"],
  ["ts", "function f(a): a is A", "function f(a): a is B"],
  ["ts", "function f(a): asserts a is A", "function f(a): asserts a is B"],
  ["py", "def f()", "async def f()"],
  ["ts", "function f(a: A, b: A)", "function f(b: A, a: A)"],
  ["ts", "function f(): A", "function f(): B"],
  ["ts", "function f(p: { a: A })", "function f(p: { a: A; b: B })"],
  ["js", "function f(a)", "function* f(a)"],
  ["go", "func f()", "func f() error"],
  ["go", "func f(a int)", "func f(a int64)"],
  ["rs", "fn f(&self)", "fn f(&mut self)"],
  ["rs", "fn f()", "fn f() -> u8"],
  ["lua", "function f(a)", "function f(a, b) return b.x"],
  ["lua", "function M.f(a)", "function M:f(a)"],
])("in %s, `%s` to `%s` breaks callers", async (language, before, after) => {
  expect(isBreaking(await shape(language, before), await shape(language, after))).toBe(true);
});

const PYTHON = "class A:\n  def m(self, a, b=1, *, c=2): pass\ndef g(x: A):\n  ";
it.each([
  ["a.py", `${PYTHON}x.m(1, c=3)`, true],
  ["a.py", `${PYTHON}A.m(x, 1, 2)`, true],
  ["a.py", `${PYTHON}x.m(*args)`, true],
  ["a.py", `${PYTHON}x.m(y for y in z)`, true],
  ["a.py", `${PYTHON}x.m()`, false],
  ["a.py", `${PYTHON}x.m(1, 2, 3)`, false],
  ["a.py", `${PYTHON}x.m(1, a=1)`, false],
  ["a.py", `${PYTHON}x.m(1, d=1)`, false],
  ["a.tsx", "function M(p: P) {}\nfunction g() { return <M />; }", true],
  ["a.ts", "function m(a: A) {}\nfunction g() { m(1, 2); }", false],
  ["a.go", "package a\nfunc m(a, b int) {}\nfunc g() { m(pair()) }\n", true],
  ["a.rs", "struct A;\nimpl A { fn m(&self, a: u8) {} }\nfn g() { A::m(&x, 1); }", true],
  ["a.rs", "fn m(a: u8, b: u8) {}\nfn g() { assert!(m((1, 2))); }", false],
  ["a.lua", "local M = {}\nfunction M:m(a) end\nfunction g() M:m(1) end", true],
  ["a.lua", "local M = {}\nfunction M:m(a) end\nfunction g() M.m(1) end", false],
])("tells whether a call fits in %s: %j", async (path, text, fits) => {
  const { files, edgesOf, argumentsOf } = await resolveProject({ [path]: text });
  const { toName } = edgesOf(`${path}::g`).find(({ kind }) => kind === "call");
  const target = files.get(path).constructs.find(({ qualifiedName }) => qualifiedName === toName);
  expect(argumentsOf(`${path}::g`).map((call) => callFits(target.shape, call))).toEqual([fits]);
});

it("hashes a call's arguments, not their layout", async () => {
  const { argumentsOf } = await resolveProject({
    "a.py": "def f(a, b): pass\ndef g():\n  f(1,'a')\n  f(\n1, \"a\",\n)\n  f(2, 'a')",
  });
  expect(new Set(argumentsOf("a.py::g").map(({ hash }) => hash)).size).toBe(2);
});
