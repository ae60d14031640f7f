import { describe, expect, it } from "vitest";
import { openParser } from "../../files/open-parser.ts";
import { editingOf } from "../languages/index.ts";
import { rewriteConstruct } from "../rewrite/index.ts";

const parser = await openParser();
const named = ({ constructs }, name) => constructs.find(({ qualifiedName }) => qualifiedName === name);

/** A file with `code` in the body of `f`, between two other functions. */
const FILES = {
  tsx: (code) => `function one() {}\nfunction f(a) {\n  ${code}\n}\nfunction two() {}\n`,
  py: (code) => `def one(): pass\ndef f(a):\n    ${code}\ndef two(): pass\n`,
  go: (code) => `package a\nfunc one() {}\nfunc f(a int) {\n\t${code}\n}\nfunc two() {}\n`,
  rs: (code) => `fn one() {}\nfn f(a: u8) {\n    ${code}\n}\nfn two() {}\n`,
  lua: (code) => `function one() end\nfunction f(a)\n  ${code}\nend\nfunction two() end\n`,
};

async function rewrite(path, text, source) {
  const parsed = await parser.parse(path, text);
  const index = parsed.constructs.indexOf(named(parsed, "f"));
  return rewriteConstruct({ parser, editing: await editingOf(path), path, text, parsed, index, source });
}

const sourceOf = (text) => /^\w+ f\(.*?(?=\n\w+ two)/ms.exec(text)[0];

describe.each([
  ["tsx", "return <p>Fish & chips {one()}</p>;"],
  ["tsx", 'return <a href="/find?kind=fish&page=2&size=3">{one()}</a>;'],
  ["tsx", 'one<typeof import("./other")>();'],
  ["tsx", "one(a as { abstract: boolean });"],
  ["py", 'return f"{a:=^20}" + one()'],
  ["py", "return (a +\none())"],
  ["py", "return [a and\n  # why\n  one()]"],
  ["go", "_ = new(30 + one())"],
  ["rs", "let raw = [1]; g(&raw[..], one());"],
])("valid %s that the grammar lacks: %j", (ending, code) => {
  const path = `a.${ending}`;
  const text = FILES[ending](code);

  it("is read whole", async () => {
    const parsed = await parser.parse(path, text);
    expect(parsed).toMatchObject({ errors: 0, firstErrorLine: undefined });
    expect(parsed.gaps).not.toEqual([]);
    expect(parsed.constructs.slice(1).map(({ name }) => name)).toEqual(["one", "f", "two"]);
    const f = named(parsed, "f");
    expect([f.shape.parameters.length, text.slice(f.start, f.end)]).toEqual([1, sourceOf(text)]);
    expect(JSON.stringify(parsed.references)).toContain("one");
  });

  it("is added with a doubt, and edited without one", async () => {
    expect(await rewrite(path, FILES[ending]("one()"), sourceOf(text))).toMatchObject({
      doubt: expect.stringContaining("cannot tell"),
    });
    const edited = await rewrite(path, text, sourceOf(text).replace("f(a", "f(b"));
    expect([edited.text, edited.doubt]).toEqual([text.replace("f(a", "f(b"), undefined]);
  });

  it("does not hide an unclosed bracket", async () => {
    const source = ending === "py" ? `${sourceOf(text)}\n    g(` : sourceOf(text).slice(0, -1);
    expect((await rewrite(path, text, source)).refusal).toContain("does not parse");
  });
});

it.each([
  ["a.py", "def f[T = int](a, b): pass\n"],
  ["a.ts", "function f(a: { abstract: 1 }, b) {}\n"],
  ["a.ts", 'function f(a: import("./x").Y[], b) {}\n'],
  ["a.ts", "interface Sink<in T> {}\nfunction f(a, b) {}\n"],
])("reads a head with a gap in %s: %j", async (path, text) => {
  const parsed = await parser.parse(path, text);
  expect(named(parsed, "f").shape.parameters.map(({ name }) => name)).toEqual(["a", "b"]);
  expect([parsed.gaps.length, parsed.firstErrorLine]).toEqual([1, undefined]);
});

it.each([
  ["a.py", "def f(a, b=):\n    pass\n"],
  ["a.py", "def f(a b):\n    pass\n"],
  ["a.py", "def f(a, b) -> :\n    pass\n"],
  ["a.ts", "function f(a: string, b: ) {}\n"],
  ["a.ts", "function f(a: string b: number) {}\n"],
  ["a.ts", "function f(a: Map<string) {}\n"],
  ["a.go", "package a\nfunc f(a *) {}\n"],
  ["a.rs", "fn f(a: &mut) {}\n"],
  ["a.lua", "function f(a, ) end\n"],
])("gives a half-typed head no shape in %s: %j", async (path, text) => {
  const parsed = await parser.parse(path, text);
  expect(named(parsed, "f").shape).toBeNull();
  expect(parsed.firstErrorLine).toBeGreaterThan(0);
});

it("keeps the shape of a whole head over a half-typed body", async () => {
  const parsed = await parser.parse("a.tsx", FILES.tsx("if (a) {"));
  expect(named(parsed, "f").shape.parameters).toHaveLength(1);
  expect(parsed.firstErrorLine).toBeGreaterThan(0);
});

it("sees a change to text that it passes over", async () => {
  const hashOf = async (type) => named(await parser.parse("a.py", `def f[T = ${type}](a): pass\n`), "f").ownHash;
  expect(await hashOf("int")).not.toBe(await hashOf("str"));
});

it.each([
  ["tsx", "const b = ;"],
  ["tsx", 'g("a);'],
  ["tsx", "Then we return the result"],
  ["tsx", "<<<<<<< HEAD\n  g();"],
  ["py", "return a."],
  ["py", "if a"],
  ["py", '"""Half a'],
  ["go", "g(a + )"],
  ["rs", "g(a));"],
  ["lua", "if a then"],
  ["lua", "g() end"],
])("refuses broken %s: %j", async (ending, code) => {
  const text = FILES[ending](code);
  expect((await parser.parse(`a.${ending}`, text)).errors).toBeGreaterThan(0);
  expect(await rewrite(`a.${ending}`, FILES[ending]("one()"), sourceOf(text))).toHaveProperty("refusal");
});

describe("in a file that has a mistake", () => {
  const text = FILES.tsx("const b = ;");

  it("refuses an unclosed brace that takes the mistake's place", async () => {
    expect((await rewrite("a.tsx", text, "function f(a) {\n  if (a) {\n}")).refusal).toContain("does not parse");
  });

  it("doubts an edit that leaves the mistake in its own function", async () => {
    expect((await rewrite("a.tsx", text, "function f(c) {\n  const b = ;\n}")).doubt).toContain("cannot tell");
  });

  it("takes valid code that the grammar lacks in another function", async () => {
    const other = `function g() {\n  const b = ;\n}\n${FILES.tsx("one();")}`;
    expect((await rewrite("a.tsx", other, "function f(a) {\n  return <p>a & b</p>;\n}")).text).toContain("a & b");
  });
});

it.each(["function M.(a)\n  g()\nend\n", "function (a)\n  g()\nend\n"])(
  "reads a name that is still to come in %j",
  async (text) => {
    expect((await parser.parse("a.lua", text)).firstErrorLine).toBe(1);
  },
);
