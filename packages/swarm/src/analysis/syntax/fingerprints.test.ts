import { describe, expect, it } from "vitest";
import { similarity } from "../model/similarity.ts";
import { parse } from "../resolve/fixtures/project.ts";

async function first(path, text) {
  const { constructs, errors } = await parse(path, path.endsWith(".go") ? `package a\n${text}\n` : text);
  expect(errors).toBe(0);
  return constructs[1];
}

describe("ownHash", () => {
  it.each([
    [
      "a.py",
      "def f(a,b):\n  return (g('it\\'s',0XFF),a)",
      'def f(\n    a,\n    b,\n):\n    return g("it\'s", 0xff), a',
    ],
    [
      "a.py",
      "def f():\n  ''' Doc\n  more '''\n  x = a + \\\n b #one two",
      'def f():\n    """Doc\n    more"""\n    x = (a + b)  # one\n    # two',
    ],
    [
      "a.ts",
      "const f = x => { return {'a': new B, c: .50} }",
      "const f = (x) => {\n  return { a: new B(), c: 0.5, };\n};",
    ],
    ["a.ts", "type A = 'a' | 'b'", 'type A =\n  | "a"\n  | "b";'],
    [
      "a.jsx",
      "const A = () => <p>one two <b/></p>",
      'const A = () => (\n  <p>\n    one\n    two{" "}\n    <b />\n  </p>\n);',
    ],
    [
      "a.go",
      "func f(a int){ if (a>1) { g(a) }; h() }",
      "func f(a int) {\n\tif a > 1 {\n\t\tg(\n\t\t\ta,\n\t\t)\n\t}\n\th()\n}",
    ],
    [
      "a.rs",
      "fn f() { g(|x| x + 1); match a { B => c(), } }",
      "fn f() {\n g(|x| {\n x + 1\n });\n match a { B => { c() } } }",
    ],
    ["a.rs", "use a::{c, b};", "use a::{\n    b,\n    c,\n};"],
    ["a.lua", "function f() g'a'; h{1,2} end", 'function f()\n  g("a")\n  h({ 1, 2, })\nend'],
  ])("is blind to a formatter in %s: %j", async (path, before, after) => {
    expect((await first(path, after)).ownHash).toBe((await first(path, before)).ownHash);
  });

  it.each([
    ["a.py", "def f():\n  if a:\n    b()\n    c()", "def f():\n  if a:\n    b()\n  c()"],
    ["a.py", "def f(): return (a + b) * c", "def f(): return a + b * c"],
    ["a.py", "def f(): return (a,)", "def f(): return (a)"],
    ["a.py", "def f(): return 'a b'", "def f(): return 'a  b'"],
    ["a.py", "def f(): return 'a'", "def f(): return a"],
    ["a.py", "def f(): return f'{a}'", "def f(): return '{a}'"],
    ["a.py", "def f(): pass # one", "def f(): pass # two"],
    ["a.py", "def f(): pass", "def g(): pass"],
    ["a.py", "def f(): return 1.0", "def f(): return 1"],
    ["a.ts", "function f() { g(a)(b) }", "function f() { g(a, b) }"],
    ["a.ts", "function f() { g('') }", "function f() { g() }"],
    ["a.ts", "function f() { new A().b }", "function f() { new A.b() }"],
    ["a.go", "func f() { g(a, -b) }", "func f() { g(a - b) }"],
  ])("sees a real change in %s: %j to %j", async (path, before, after) => {
    expect((await first(path, after)).ownHash).not.toBe((await first(path, before)).ownHash);
  });

  it.each([
    ["a.py", "class A:\n  x = 1\n", "class A:\n  x = 1\n  @d\n  def f(self): return 1\n"],
    ["a.ts", "class A { x = 1 }", "class A { x = 1; @d() f() {} g = () => 2; }"],
    ["a.rs", "impl A {}", "impl A { #[inline] fn f() {} }"],
    ["a.lua", "function f() end", "function f() local function g() end end"],
  ])("ignores children in %s, while bodyHash does not", async (path, before, after) => {
    const [old, now] = [await first(path, before), await first(path, after)];
    expect(now.ownHash).toBe(old.ownHash);
    expect(now.bodyHash).not.toBe(old.bodyHash);
  });
});

it("keeps bodyHash through a rename, with recursion, and a move into a class", async () => {
  const old = await first("a.py", "def walk(n):\n  return n.walk() + walk(n - 1)");
  const renamed = await first("b.py", "def visit(n):\n  return n.walk() + visit(n - 1)");
  expect(renamed.bodyHash).toBe(old.bodyHash);
  expect(Number.isSafeInteger(old.bodyHash) && Number.isSafeInteger(old.ownHash)).toBe(true);
  const moved = (await parse("c.py", "class A:\n  def f(self):\n    return 1")).constructs[2];
  expect(moved.bodyHash).toBe((await first("d.py", "def f(self):\n  return 1")).bodyHash);
});

it("finds an edited body more alike than another function", async () => {
  const body = "  rows = read(path)\n  for row in rows:\n    if row.size > limit:\n      yield row.name, row.size\n";
  const { sketch } = await first("a.py", `def big(path, limit):\n${body}`);
  const edited = await first("a.py", `def large(path, limit):\n${body}  log(path)\n`);
  const other = await first("a.py", "def send(mail):\n  with connect(HOST) as server:\n    server.post(mail.text)\n");
  expect(similarity(sketch, sketch)).toBe(1);
  expect(similarity(sketch, edited.sketch)).toBeGreaterThan(0.7);
  expect(similarity(sketch, other.sketch)).toBeLessThan(0.2);
});
