import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Parser } from "web-tree-sitter";
import { SUPPLIES } from "../../files/open-parser.ts";
import { loadGrammar, startRuntime } from "./grammar.ts";

const SAMPLES = {
  python: `@a.b(1)\nclass A(B):\n    """é😀"""\n    def f(self, *a, b: int = 2) -> "A":  # c\n        return f"{a!r:>{b}}" if a else [x for x in a]\n`,
  javascript:
    "import a, { b as c } from 'm';\nclass A extends B { #x = 1; static *f({ a }) { return <p q={`a`}>t</p>; } }\n",
  typescript:
    "export abstract class A<T> implements I { @d() x?: T[] = []; f(this: A): void; }\ntype U = | 1 | { a: 2 };\n",
  tsx: "const A = <T,>(p: P<T>) => <B.C {...p}>{p.x as T} /* c */</B.C>;\n",
  go: 'package p\nimport (\n\t"fmt"\n)\nfunc (s *S[T]) F(a, b int) (err error) {\n\tfor i := range a { fmt.Println(`x`, i) } // c\n}\n',
  rust: "/// d\n#[derive(Debug)]\npub struct S<'a>(&'a str);\nimpl T for S<'_> { fn f(&self) { m!(a::b(r#\"x\"#)); } }\n",
  lua: "local M = {}\n--[[ c ]]\nfunction M.a.b:c(x, ...)\n  return { y = x, [1] = [[s]] }\nend\n",
};

await startRuntime(SUPPLIES);

function byCursor(parser, text) {
  const tree = parser.parse(text);
  const cursor = tree.walk();
  const nodes = [];
  for (let more = true; more; ) {
    const { nodeIsNamed, nodeType, currentFieldName, startIndex, endIndex, currentDepth } = cursor;
    nodes.push([nodeIsNamed ? nodeType : "", currentFieldName ?? "", startIndex, endIndex, currentDepth]);
    if (cursor.gotoFirstChild()) continue;
    while (more && !cursor.gotoNextSibling()) more = cursor.gotoParent();
  }
  const { hasError } = tree.rootNode;
  cursor.delete();
  tree.delete();
  return { nodes, hasError };
}

function byMemory(tree) {
  const depths = [];
  const nodes = Array.from({ length: tree.size }, (_, node) => {
    depths[node] = node === 0 ? 0 : depths[tree.parent(node)] + 1;
    return [tree.type(node), tree.field(node), tree.start(node), tree.end(node), depths[node]];
  });
  const skipsSubtrees = depths.every((depth, node) => {
    const next = depths.findIndex((other, at) => at > node && other <= depth);
    return tree.skip(node) === (next < 0 ? tree.size : next);
  });
  expect(skipsSubtrees).toBe(true);
  return { nodes, hasError: tree.errors.length > 0 };
}

describe.each(Object.entries(SAMPLES))("a %s tree read from memory", (name, sample) => {
  it("has the nodes that the public cursor gives, in whole and in damaged text", async () => {
    const grammar = await loadGrammar(`tree-sitter-${name}.wasm`, SUPPLIES);
    const parser = new Parser().setLanguage(grammar.language);
    const compare = (text) => void expect(byMemory(grammar.parse(text))).toEqual(byCursor(parser, text));
    for (const text of ["", sample, `${" ".repeat(300)}\n${sample.repeat(3)}`]) compare(text);
    const offset = fc.nat(sample.length);
    fc.assert(
      fc.property(offset, offset, (from, to) => compare(sample.slice(0, from) + sample.slice(to))),
      { seed: 4, numRuns: 60 },
    );
  });

  it("is the same with the parse table spread out, in whole and in damaged text", async () => {
    const [packed, spread] = [
      await loadGrammar(`tree-sitter-${name}.wasm`, SUPPLIES),
      await loadGrammar(`tree-sitter-${name}.wasm`, SUPPLIES, { bulk: true }),
    ];
    const compare = (text) => void expect(byMemory(spread.parse(text))).toEqual(byMemory(packed.parse(text)));
    compare(sample);
    const offset = fc.nat(sample.length);
    fc.assert(
      fc.property(offset, offset, (from, to) => compare(sample.slice(0, from) + sample.slice(to))),
      { seed: 4, numRuns: 60 },
    );
  });

  it("is the same after a run of edits as when parsed afresh", async () => {
    const grammar = await loadGrammar(`tree-sitter-${name}.wasm`, SUPPLIES);
    const text = sample.repeat(Math.ceil(9000 / sample.length));
    const insertion = fc.constantFrom("", "x", " ", "\n", "😀", "(", sample);
    const summary = ({ symbols, starts, ends, after }) => [symbols, starts, ends, after].join(" ");
    fc.assert(
      fc.property(fc.nat(text.length), fc.nat(2), insertion, (at, removed, added) => {
        for (const version of [text, text.slice(0, at) + added + text.slice(at + removed)]) {
          expect(summary(grammar.parse(version, "file"))).toBe(summary(grammar.parse(version)));
        }
      }),
      { seed: 4, numRuns: 25 },
    );
  });
});

it("reads a character outside the basic plane wherever the text is cut into chunks", async () => {
  const grammar = await loadGrammar("tree-sitter-python.wasm", SUPPLIES);
  for (const lead of ["a", "ab"]) expect(grammar.parse(`${lead}${"𠮷".repeat(5000)} = 1\n`).errors).toEqual([]);
});
