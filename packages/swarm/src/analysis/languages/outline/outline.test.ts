import { expect, it } from "vitest";
import { openParser } from "../../../files/open-parser.ts";
import { applyReply, insertInto, rewriteConstruct } from "../../rewrite/index.ts";
import { editingOf } from "../index.ts";

const parser = await openParser();
const outlineOf = async (path, text) =>
  (await parser.parse(path, text)).constructs
    .slice(1)
    .map((each) => `${each.type} ${each.qualifiedName}: ${each.signature}`);

async function edit(how, path, text, name, more) {
  const parsed = await parser.parse(path, text);
  const index = parsed.constructs.findIndex(({ qualifiedName }) => qualifiedName === name);
  return how({ parser, editing: await editingOf(path, text), path, text, parsed, index, ...more });
}

const RUBY =
  "module Shop\n  class Cart < Base\n    # Sums up.\n    def total(tax)\n      1\n    end\n\n    def self.empty? = true\n  end\nend\n";
const PHP =
  "<?php\n\nclass Cart\n{\n    /** Sums up. */\n    #[Pure]\n    public function total($tax): int\n    {\n        return 1;\n    }\n}\n";
const CSHARP =
  "namespace Shop;\n\nclass Cart\n{\n    [Obsolete]\n    public int Add(int n)\n    {\n        return n;\n    }\n\n    public int Add(List<string> all) => 2;\n}\n";

it("outlines each language, and names overloads by their types", async () => {
  expect(await outlineOf("a.rb", RUBY)).toEqual([
    "class Shop: module Shop",
    "class Shop.Cart: class Cart < Base",
    "method Shop.Cart.total: def total(tax)",
    "method Shop.Cart.empty?: def self.empty?",
  ]);
  expect(await outlineOf("a.php", PHP)).toEqual([
    "class Cart: class Cart",
    "method Cart.total: public function total($tax): int",
  ]);
  expect(await outlineOf("a.cs", CSHARP)).toEqual([
    "class Cart: class Cart",
    "method Cart.Add(int): public int Add(int n)",
    "method Cart.Add(List): public int Add(List<string> all)",
  ]);
});

it.each([
  ["#!/bin/sh", 1],
  ["#! /usr/bin/env -S LC_ALL=C bash -eu", 1],
  ["#!/usr/bin/env fish", 0],
  ["# bash", 0],
])("knows a script by %s", async (line, count) => {
  expect(await outlineOf("bin/deploy", `${line}\nup() { :; }\n`)).toHaveLength(count);
});

it.each([
  ["a.rb", "def f(a)\n  (a + 1) * 2\nend", "def f( a )\n\n    (a+1) * 2\nend", "def f(a)\n  a + 1 * 2\nend"],
  ["a.sh", 'f() { echo "$a"; }', 'f() {\n  echo "$a"\n}', "f() { echo '$a'; }"],
  ["a.sh", "f() { a; b; }", "f() {\n a\n b\n}", "f() { a b; }"],
])("tells formatting from a change in %s", async (path, ...texts) => {
  const [first, formatted, changed] = await Promise.all(
    texts.map(async (text) => (await parser.parse(path, text)).constructs[1].bodyHash),
  );
  expect(formatted).toBe(first);
  expect(changed).not.toBe(first);
});

it.each([
  ["a.rb", "class A\n  def a\n    if x(\n  end\n\n  def b\n    1\n  end\nend\n", ["A", "A.a", "A.b"]],
  [
    "a.php",
    "<?php\nclass A\n{\n    function a()\n    {\n        if (x {\n    }\n\n    function b() {}\n}\n",
    ["A", "A.a", "A.b"],
  ],
  [
    "a.cs",
    "class A\n{\n    public void a()\n    {\n        if (x) {\n    }\n\n    public void b() {}\n}\n",
    ["A", "A.a", "A.b"],
  ],
  ["a.sh", "a() {\n  if x; then\n}\n\nb() {\n  :\n}\n", ["a", "b"]],
])("keeps a half-typed function and its neighbour in %s", async (path, text, names) => {
  expect((await parser.parse(path, text)).constructs.slice(1).map((each) => each.qualifiedName)).toEqual(names);
});

it("puts a member's new source at its depth, and keeps its attributes and a heredoc's text", async () => {
  const ruby = await edit(rewriteConstruct, "a.rb", RUBY, "Shop.Cart.total", {
    source: 'require "set"\n\ndef total(tax)\n  <<TEXT\nflush\nTEXT\nend',
  });
  expect(ruby).toMatchObject({
    text: RUBY.replace("      1\n", "      <<TEXT\nflush\nTEXT\n"),
    imports: ['require "set"'],
  });
  const php = await edit(rewriteConstruct, "a.php", PHP, "Cart.total", {
    source: "function total($tax): int\n{\n    return 2;\n}",
  });
  expect(php.text).toBe(PHP.replace("1;", "2;"));
  const reply = "```csharp\npublic int Add(int n)\n{\n    return n + 1;\n}\n```";
  expect((await edit(applyReply, "a.cs", CSHARP, "Cart.Add(int)", { reply })).text).toBe(
    CSHARP.replace("n;", "n + 1;"),
  );
});

it("adds a method inside its class, and takes a shell function from a reply", async () => {
  const added = await edit(insertInto, "a.rb", RUBY, "Shop.Cart", { source: "def size\n  0\nend" });
  expect(added.text).toContain("true\n\n    def size\n      0\n    end\n  end\nend\n");
  const reply = "```bash\nup() {\n  b\n}\n```\nRun it:\n```sh\nup now\n```";
  expect((await edit(applyReply, "run", "#!/bin/sh\nup() {\n  a\n}\n", "up", { reply })).text).toBe(
    "#!/bin/sh\nup() {\n  b\n}\n",
  );
});
