import { describe, expect, it } from "vitest";
import { openParser } from "../../files/open-parser.ts";
import { editingOf } from "../languages/index.ts";
import { applyReply, codeInReply, insertInto, replaceWithin } from "./index.ts";

const parser = await openParser();

async function edit(how, path, text, name, rest) {
  const parsed = await parser.parse(path, text);
  const index = parsed.constructs.findIndex(({ qualifiedName }) => qualifiedName === name);
  const result = await how({ parser, editing: await editingOf(path), path, text, parsed, index, ...rest });
  return result.text ?? result.refusal;
}

describe("replaceWithin", () => {
  const TEXT =
    "class A:\n    @cache\n    def m(self):\n        if x:\n            a = 1\n        return a\n\n    def n(self):\n        a = 1\n";
  const replace = (name, oldText, newText) => edit(replaceWithin, "a.py", TEXT, name, { oldText, newText });

  it.each([
    ["a = 1", "a = 2\nb = 3"],
    ["a = 1", "a = 2\n            b = 3"],
    ["        a = 1", "        a = 2\n        b = 3"],
    ["if x:\n    a = 1", "if x:\n    a = 2\n    b = 3"],
    ["if x:\n            a = 1", "if x:\n            a = 2\n            b = 3"],
    ["    if x:\n        a = 1\n", "    if x:\n        a = 2\n        b = 3\n"],
  ])("replaces %j with %j at the file's indentation", async (oldText, newText) => {
    expect(await replace("A.m", oldText, newText)).toBe(TEXT.replace("a = 1", "a = 2\n            b = 3"));
  });

  it("replaces part of a line", async () => {
    expect(await replace("A.m", "x:", "y:")).toBe(TEXT.replace("x:", "y:"));
  });

  it("removes a decorator, a method or an export", async () => {
    expect(await replace("A.m", "@cache", "")).toBe(TEXT.replace("    @cache\n", ""));
    expect(await replace("A", "def n(self):\n    a = 1", "")).toBe(TEXT.replace(/\n {4}def n[\s\S]*/, ""));
    expect(await edit(replaceWithin, "a.ts", "export function f() {}\n", "f", { oldText: "export", newText: "" })).toBe(
      "function f() {}\n",
    );
  });

  it.each([
    ["A", "a = 1", "a = 2", "2 times"],
    ["A.n", "return a", "return b", "not in n"],
    ["A.m", "return a", "return (", "does not parse"],
    ["A.m", "a = 1", "", "indentation is wrong"],
    ["A.m", "return a", "# ... rest unchanged", "Write out every line"],
    ["A.m", "def m", "def n", /already defined|def n/],
  ])("in %s refuses %j to %j", async (name, oldText, newText, reason) => {
    expect(await replace(name, oldText, newText)).toMatch(reason);
  });
});

describe("insertInto", () => {
  it.each([
    ["a.py", "import os\nimport sys\n\nx = 1\n", "import re", "import os\nimport re\nimport sys\n\nx = 1\n"],
    [
      "a.py",
      '#!/bin/python\n"""Doc."""\n\n# Why\ndef f(): ...\n',
      "import re",
      '#!/bin/python\n"""Doc."""\n\nimport re\n\n# Why\ndef f(): ...\n',
    ],
    ["a.py", "def f(): ...\n", "import re", "import re\n\n\ndef f(): ...\n"],
    ["a.py", "", "import re", "import re\n"],
    ["a.py", "from __future__ import annotations\n", "import re", "from __future__ import annotations\nimport re\n"],
    ["a.py", "from a import b\n", "from a import b, c", "from a import b, c\n"],
    ["a.py", "from a import (\n    b,\n)\n", "from a import c", "from a import (\n    b,\n    c,\n)\n"],
    ["a.py", "def f():\n    import re\n", "import re", "import re\n\n\ndef f():\n    import re\n"],
    ["a.ts", "import { a } from 'x'\n", 'import { a, b } from "x";', "import { a, b } from 'x'\n"],
    [
      "a.ts",
      "import type { A } from 'x'\n",
      'import { b } from "x";',
      "import type { A } from 'x'\nimport { b } from 'x'\n",
    ],
    ["a.tsx", '"use client";\n\nf();\n', 'import a from "a";', '"use client";\n\nimport a from "a";\n\nf();\n'],
    [
      "a.go",
      "// Package a.\npackage a\n\nfunc F() {}\n",
      'import "os"',
      '// Package a.\npackage a\n\nimport "os"\n\nfunc F() {}\n',
    ],
    [
      "a.go",
      'package a\n\nimport (\n\t"fmt"\n\n\t"a.io/b"\n)\n',
      '"os"',
      'package a\n\nimport (\n\t"fmt"\n\t"os"\n\n\t"a.io/b"\n)\n',
    ],
    ["a.go", 'package a\n\nimport "os"\n', 'import (\n"fmt"\n"os"\n)', 'package a\n\nimport "fmt"\nimport "os"\n'],
    [
      "a.rs",
      "//! Doc\n#![no_std]\n\n/// F\nfn f() {}\n",
      "use a::B;",
      "//! Doc\n#![no_std]\n\nuse a::B;\n\n/// F\nfn f() {}\n",
    ],
    [
      "a.rs",
      "use std::{fmt, io::{self, Read}};\n",
      "use std::io::{Read, Write};",
      "use std::{fmt, io::{self, Read}};\nuse std::io::Write;\n",
    ],
    [
      "a.lua",
      "local M = {}\nreturn M\n",
      'local a = require("a")',
      'local a = require("a")\n\nlocal M = {}\nreturn M\n',
    ],
  ])("adds an import to %s %j once", async (path, text, source, expected) => {
    expect(await edit(insertInto, path, text, "", { source })).toBe(expected);
    expect(await edit(insertInto, path, expected, "", { source })).toBe(expected);
  });

  it.each([
    [
      "a.py",
      "",
      'def f(): ...\n\ndef g(): ...\n\nif __name__ == "__main__":\n    f()\n',
      "def h(): pass",
      'def f(): ...\n\ndef g(): ...\n\ndef h(): pass\n\nif __name__ == "__main__":\n    f()\n',
    ],
    ["a.py", "", "import os\n\n\ndef f(): ...", "LIMIT = 3", "import os\n\nLIMIT = 3\n\n\ndef f(): ..."],
    [
      "a.py",
      "A",
      "class A:\n\tdef m(self):\n\t\tpass\n",
      "import re\ndef n(self):\n    pass",
      "import re\n\n\nclass A:\n\tdef m(self):\n\t\tpass\n\n\tdef n(self):\n\t\tpass\n",
    ],
    ["a.ts", "A", "class A {\n  m() {}\n}\n", "n() {\n  a();\n}", "class A {\n  m() {}\n\n  n() {\n    a();\n  }\n}\n"],
    ["a.ts", "A", "class A {}\n", "n() {}", "class A {\n  n() {}\n}\n"],
    [
      "a.go",
      "T",
      "package a\n\ntype T struct{}\n",
      "func (t T) M() {}",
      "package a\n\ntype T struct{}\n\nfunc (t T) M() {}\n",
    ],
    [
      "a.lua",
      "",
      "local M = {}\n\nreturn M\n",
      "function M.f() end",
      "local M = {}\n\nfunction M.f() end\n\nreturn M\n",
    ],
  ])("adds a definition to %s %j with its spacing, once", async (path, name, text, source, expected) => {
    expect(await edit(insertInto, path, text, name, { source })).toBe(expected);
    expect(await edit(insertInto, path, expected, name, { source })).toBe(expected);
  });

  it.each([
    ["def f():\n    return 2", "already defined"],
    ["from b import path", "already names something else"],
    ["def g(:", "does not parse"],
  ])("refuses %j", async (source, reason) => {
    expect(await edit(insertInto, "a.py", "from os import path\n\ndef f():\n    return 1\n", "", { source })).toContain(
      reason,
    );
  });
});

describe("codeInReply", () => {
  const construct = { name: "load", type: "function", signature: "" };

  it.each([
    "def load(path):\n    return 1",
    "export const load = async (path) => 1;",
    "  async load(path: string): Promise<void> {\n  }",
    "func (s *Store) load() {\n}",
    "pub(crate) fn load<T>(a: T) {}",
    "function M.load(path)\nend",
  ])("finds %j, and not the example after it", (code) => {
    expect(codeInReply(`Here:\n\`\`\`x\n${code}\n\`\`\`\nUse it so:\n\`\`\`\nload("a")\n\`\`\``, construct)).toBe(code);
  });

  it("takes a reply that is only code, or the last of two versions", () => {
    expect(codeInReply("def load():\n    pass\n", construct)).toBe("def load():\n    pass");
    expect(codeInReply("```\ndef load(): a\n```\nNow:\n```\ndef load(): b\n```", construct)).toBe("def load(): b");
  });

  it.each([
    "load() reads a file.",
    "```\ndef load(path):\n```",
    "```\ndef load_all():\n    load()\n```",
    "```diff\n def load():\n-  a\n```",
    "```python\ndef load():\n    cut",
  ])("finds nothing in %j", (reply) => {
    expect(codeInReply(reply, construct)).toBeUndefined();
  });
});

describe("applyReply", () => {
  const TEXT = "import os\n\n\ndef f():\n    return 1\n\n\ndef g():\n    return 5\n";
  const fence = (code) => `\`\`\`python\n${code}\n\`\`\``;

  it.each([
    ["an import", "import re", TEXT.replace("os", "os\nimport re")],
    ["one function", "def g():\n    return 6", TEXT.replace("5", "6")],
    [
      "a new version before the old",
      "def g():\n    return 6\n```\nIt was:\n```\ndef g():\n    return 5",
      TEXT.replace("5", "6"),
    ],
    ["the whole file", TEXT.replace("5", "6"), TEXT.replace("5", "6")],
    ["an example", "import a\nprint(a.f())", TEXT],
  ])("takes %s that a file's agent prints", async (_, code, expected) => {
    expect(await edit(applyReply, "a.py", TEXT, "", { reply: `Here:\n${fence(code)}` })).toBe(expected);
  });

  it("takes a function's import from a block of its own", async () => {
    const reply = `Add\n${fence("import re")}\nand then\n${fence("def f():\n    return re")}`;
    const target = {
      parser,
      editing: await editingOf("a.py"),
      path: "a.py",
      text: TEXT,
      parsed: await parser.parse("a.py", TEXT),
      index: 2,
    };
    expect(await applyReply({ ...target, reply })).toMatchObject({
      text: TEXT.replace("1", "re"),
      imports: ["import re"],
    });
  });
});
