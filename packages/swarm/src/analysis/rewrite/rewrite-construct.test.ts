import { describe, expect, it } from "vitest";
import { openParser } from "../../files/open-parser.ts";
import { editingOf } from "../languages/index.ts";
import { rewriteConstruct, shownSource } from "./index.ts";

const parser = await openParser();

async function rewrite(path, text, name, source) {
  const parsed = await parser.parse(path, text);
  const index = parsed.constructs.findIndex(({ qualifiedName }) => qualifiedName === name);
  const shown = shownSource(text, parsed.constructs[index]);
  return rewriteConstruct({
    parser,
    editing: await editingOf(path),
    path,
    text,
    parsed,
    index,
    source: typeof source === "function" ? source(shown) : source,
  });
}
const textOf = async (...args) => {
  const result = await rewrite(...args);
  return result.text ?? result;
};

const PY = "import os\n\nLIMIT = 3\n\n\ndef f():\n    return 1\n\n\ndef g():\n    return 5\n";
const CLASS = "class A:\n    size = 0\n\n    def m(self):\n        return 1\n\n    def n(self):\n        return 5\n";
const two = (text) => text.replace("1", "2");

describe("refusals", () => {
  it.each([
    "# ... rest unchanged ...",
    "# rest of the function",
    "# existing code here",
    "# (same as before)",
    "...",
    "pass  # ... as before",
  ])("refuses %j in place of code", async (line) => {
    expect((await rewrite("a.py", PY, "f", `def f():\n    x = 1\n    ${line}`)).refusal).toContain(
      "Write out every line",
    );
  });

  it.each(["// ... existing code ...", "/* rest of the code remains the same */"])(
    "refuses %j in TypeScript",
    async (line) => {
      expect(
        (await rewrite("a.ts", "function f() {\n  a();\n}\n", "f", `function f() {\n  ${line}\n}`)).refusal,
      ).toContain(line);
    },
  );

  it.each([
    "# the rest of the list is sorted later",
    "# leave other lines to the caller",
    's = """\n# ... rest unchanged ...\n"""',
    "x = a[..., 0]",
  ])("takes %j for no placeholder", async (line) => {
    expect(await textOf("a.py", PY, "f", `def f():\n    ${line}\n    return 2`)).toContain(line);
  });

  it.each([
    ["def f(:\n    return 2", "does not parse"],
    ["def f():\n    if x:\n    return 2", "does not parse"],
    ["def f():\n    x = 1\n      return 2", "does not parse"],
    ["def f():", "does not parse"],
    ["def f():\nreturn 2", /outside f|does not parse/],
    ["def f():\n    return 2\n\ndef f(a):\n    return 3", "defines f twice"],
    ["return 2", "not a whole definition"],
    ["def g():\n    return 2", "already defined"],
    ["def f():\n    return 2\n\ndef g():\n    return 6", "also changes g"],
    ["LIMIT = 4\n\ndef f():\n    return 2", '"LIMIT = 4" stands outside f'],
    ["```python\n```", "empty"],
  ])("refuses %j and says why", async (source, reason) => {
    expect((await rewrite("a.py", PY, "f", source)).refusal).toMatch(reason);
  });

  it.each([
    [PY, "f", "def f():\n    x = 1\n# ... rest unchanged ..."],
    [CLASS, "A.m", "class A:\n    def m(self):\n        x = 1\n    # ... rest unchanged ..."],
  ])("refuses a placeholder that is not indented with the body", async (text, name, source) => {
    expect((await rewrite("a.py", text, name, source)).refusal).toContain("Write out every line");
  });

  it("refuses a source that swallows the next function", async () => {
    const text = "function f() {}\nfunction g() {}\n/* end */\n";
    expect(await rewrite("a.js", text, "f", "function f() {} /*")).toHaveProperty("refusal");
  });

  it("refuses a class that would lose the methods left out", async () => {
    const source = "class A:\n    def m(self):\n        return 2";
    expect((await rewrite("a.py", CLASS, "A", source)).refusal).toContain("leaves out n");
  });

  it("edits a file that is broken elsewhere", async () => {
    const text = `${PY}\n\ndef h(:\n    pass\n`;
    expect(await textOf("a.py", text, "f", two)).toBe(two(text));
  });
});

describe("what comes around the source", () => {
  it.each([
    ["a fence", "```python\ndef f():\n    return 2\n```"],
    ["a thought and CRLF", "<think>hm</think>\r\ndef f():\r\n    return 2\r\n"],
    ["line breaks escaped twice", "def f():\\n    return 2"],
    ["the whole file", two(PY)],
    ["the old version", "def f():\n    return 1\n\ndef f():\n    return 2"],
    ["an example of use", "def f():\n    return 2\n\n# Example\nprint(f())"],
  ])("drops %s", async (_, source) => {
    expect(await rewrite("a.py", PY, "f", source)).toEqual({ text: two(PY), parsed: expect.anything() });
  });

  it("keeps a fence inside a docstring", async () => {
    const source = 'def f():\n    """\n    ```\n    f()\n    ```\n    """';
    expect(await textOf("a.py", PY, "f", `\`\`\`\n${source}\n\`\`\``)).toContain(source);
  });

  it("hands over the leading imports that the file lacks", async () => {
    const result = await rewrite("a.py", PY, "f", "import os, re\nfrom a import f\n\ndef f():\n    return 2");
    expect(result).toMatchObject({ text: two(PY), imports: ["import re"] });
  });

  it("takes a Go function out of a whole program", async () => {
    const text = 'package a\n\nfunc F() string {\n\treturn ""\n}\n';
    const source =
      'package main\n\nimport (\n    "fmt"\n    "os"\n)\n\nfunc F() string {\n    return os.Args[0]\n}\n\nfunc main() {\n    fmt.Println(F())\n}';
    expect(await rewrite("a.go", text, "F", source)).toMatchObject({
      text: text.replace('""', "os.Args[0]"),
      imports: ['import "os"'],
    });
  });

  it.each([two(CLASS), "class A:\n    # ... other methods ...\n    def m(self):\n        return 2"])(
    "takes a method out of its class",
    async (source) => {
      expect(await textOf("a.py", CLASS, "A.m", source)).toBe(two(CLASS));
    },
  );

  it.each([two(CLASS).replace("5", "6"), two(CLASS).replace("0", "7"), "class A:\n    def n(self):\n        return 6"])(
    "refuses a class that changes more than the method",
    async (source) => {
      expect((await rewrite("a.py", CLASS, "A.m", source)).refusal).toContain("Send only m");
    },
  );

  it("takes a single method sent to its class for that method", async () => {
    expect(await textOf("a.py", CLASS, "A", "def m(self):\n    return 2")).toBe(two(CLASS));
  });

  it("puts a new helper and a new constant beside the function", async () => {
    const source = "STEP = 2\n\ndef f():\n    return h()\n\ndef h():\n    return STEP";
    const expected = "STEP = 2\n\n\ndef f():\n    return h()\n\n\ndef h():\n    return STEP";
    expect(await textOf("a.py", PY, "f", source)).toBe(PY.replace("def f():\n    return 1", expected));
  });

  it("renames", async () => {
    expect(await textOf("a.py", PY, "f", "def h():\n    return 1")).toBe(PY.replace("f()", "h()"));
  });

  it("rewrites a setter and leaves its getter", async () => {
    const text = "class A {\n  get x() {\n    return 0;\n  }\n  set x(v) {\n    a(1);\n  }\n}\n";
    expect(await textOf("a.ts", text, "A.x#2", two)).toBe(two(text));
  });
});

describe("what stands before the head", () => {
  const RUST = "/// A point.\n#[derive(Debug)]\n#[repr(C)]\npub struct P {\n    x: i32,\n}\n";

  it("keeps the doc comment, attributes and pub that are left out, and says so", async () => {
    const result = await rewrite("a.rs", RUST, "P", "struct P {\n    x: i64,\n}");
    expect(result.text).toBe(RUST.replace("i32", "i64"));
    expect(result.notes[0]).toContain("#[derive(Debug)] was left out, and stays");
  });

  it("replaces an attribute of the same name and keeps the other", async () => {
    const source = "#[derive(Debug, Clone)]\npub struct P {\n    x: i32,\n}";
    expect(await textOf("a.rs", RUST, "P", source)).toBe(RUST.replace("Debug", "Debug, Clone"));
  });

  it("keeps a decorator that spans lines", async () => {
    const text = 'class A:\n    @route(\n        "/a)",\n    )\n    def m(self):\n        return 1\n';
    expect(await textOf("a.py", text, "A.m", "@cache\ndef m(self):\n    return 2")).toBe(
      two(text).replace("    def", "    @cache\n    def"),
    );
  });

  it.each([
    ["a.ts", "f", "/**\n * Old.\n */\nfunction f() {}\n"],
    ["a.go", "F", "package a\n\n// F is Old.\nfunc F() {}\n"],
    ["a.lua", "f", "-- Section\n--- Old.\nlocal function f() end\n"],
  ])("shows and replaces the doc comment in %s", async (path, name, text) => {
    expect(await textOf(path, text, name, (shown) => shown.replace("Old", "New"))).toBe(text.replace("Old", "New"));
  });

  it("does not repeat the comments above and after it", async () => {
    const text = "// why\nfunction f() {\n  return 1;\n} // end\n";
    expect(await textOf("a.js", text, "f", two(text))).toBe(two(text));
  });

  it.each([
    "export const f = () => 2;",
    "export const f = () => 2",
    "export const f = () => 2;;",
    "const f = () => 2;",
    "f = () => 2",
    "() => 2",
  ])("gives one export const and one semicolon for %j", async (source) => {
    expect(await textOf("a.ts", "export const f = () => 1;\n", "f", source)).toBe("export const f = () => 2;\n");
  });
});

describe("indentation", () => {
  it.each([
    ["column 0", "def m(self):\n    return 2"],
    ["column 4", "    def m(self):\n        return 2"],
    ["column 4 but for its first line", "def m(self):\n        return 2"],
    ["column 8", "        def m(self):\n            return 2"],
    ["tabs", "def m(self):\n\treturn 2"],
  ])("gives the same file for a method at %s", async (_, source) => {
    expect(await textOf("a.py", CLASS, "A.m", source)).toBe(two(CLASS));
  });

  it("keeps a file's tabs", async () => {
    const text = CLASS.replaceAll("    ", "\t");
    expect(await textOf("a.py", text, "A.m", "def m(self):\n    return 2")).toBe(two(text));
  });

  it.each(['def m(self):\n    return """a\nb\n  c"""', '    def m(self):\n        return """a\nb\n  c"""'])(
    "leaves a multi-line string as it came",
    async (source) => {
      expect(await textOf("a.py", CLASS, "A.m", source)).toBe(CLASS.replace("1", '"""a\nb\n  c"""'));
    },
  );

  it("leaves a template literal in a method as it came", async () => {
    const text = "class A {\n  m() {\n    return 1;\n  }\n}\n";
    expect(await textOf("a.ts", text, "A.m", "m() {\n  return `a\nb`;\n}")).toBe(text.replace("1", "`a\nb`"));
  });

  it("gives a string that was moved with the code its old text", async () => {
    const text = 'class A:\n    def m(self):\n        return 1, """\n            a\n        """\n';
    expect(await textOf("a.py", text, "A.m", 'def m(self):\n    return 2, """\n        a\n    """')).toBe(two(text));
  });

  it("lines a new docstring up with its method", async () => {
    const text = await textOf("a.py", CLASS, "A.m", 'def m(self):\n    """One.\n\n    Two.\n    """');
    expect(text).toContain('        """One.\n\n        Two.\n        """\n');
  });

  it("shows a method at the margin", async () => {
    const { constructs } = await parser.parse("a.py", CLASS);
    expect(shownSource(CLASS, constructs[2])).toBe("def m(self):\n    return 1");
  });
});
