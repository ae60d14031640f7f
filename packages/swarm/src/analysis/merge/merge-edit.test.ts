import { describe, expect, it } from "vitest";
import { openParser } from "../../files/open-parser.ts";
import { editingOf } from "../languages/index.ts";
import { mergeEdit, reversed } from "./merge-edit.ts";

const parser = await openParser();
const mergeInto = async (edit, now) => mergeEdit({ parser, editing: await editingOf(edit.path) }, edit, now);
const body = "    with self.lock:\n        self.check()\n        self.notify_all(self.count, force=True)\n";
const def = (name, last) => `def ${name}(self):\n${body}        self.count ${last} 1\n`;
const [acquire, release] = [def("acquire", "+="), def("release", "-=")];
const logged = (text) => text.replace("self.check()\n", "self.check()\n        log()\n");
const file = (...parts) => parts.join("\n\n");
const inClass = (name, ...methods) => `class ${name}:\n${methods.join("\n").replace(/^(?=.)/gm, "    ")}`;
const merge = (base, content, now, path = "a.py") => mergeInto({ path, base, content }, now);
const clean = (text) => ({ text, conflict: undefined });

describe("an edit of acquire", () => {
  const onto = (now) => merge(file(acquire, release), file(logged(acquire), release), now);
  const renamed = acquire.replace("acquire", "take");

  it.each([
    ["is moved below a look-alike", (own) => file(release, own)],
    ["is moved and typed in", (own) => file(release, own.replace("+= 1", "+= 2"))],
    ["is renamed and moved", (own) => file(release, own.replace("acquire", "take"))],
    ["gets a copy of another name above it", (own) => file(renamed, own, release)],
    ["is below an open bracket", (own) => file("x = f(\n", own, release)],
    ["is below an open string", (own) => file('x = """\n', own, release)],
    ["is moved while a string is open", (own) => file('x = """\n', release, own)],
  ])("follows when it %s", async (_, arrange) => {
    expect(await onto(arrange(acquire))).toEqual(clean(arrange(logged(acquire))));
  });

  it.each([
    ["is deleted", release, /no longer in the file/],
    ["is there twice", file(acquire, acquire, release), /unclear/],
    ["becomes two copies with other names", file(renamed, renamed.replace("take", "grab"), release), /./],
    ["gives way to a look-alike", file(def("reset", "*="), release), /./],
    ["swaps its name with the look-alike's", file(def("release", "+="), def("acquire", "-=")), /unclear/],
    ["becomes a method", file(inClass("Pool", acquire), release), /./],
  ])("conflicts when it %s, and the markers hold both sides", async (_, now, reason) => {
    const { text, conflict } = await onto(now);
    expect(conflict).toMatch(reason);
    expect(text).toContain("log()");
    expect(text.replace(/^<{7}.*\n|^={7}\n[\s\S]*?^>{7}.*\n/gm, "")).toBe(now);
  });
});

it("tells methods of one name apart by their class, and follows one to another class", async () => {
  const [a, b] = [(own) => inClass("A", own), inClass("B", acquire)];
  const onto = (now) => merge(file(a(acquire), b), file(a(logged(acquire)), b), now);
  expect(await onto(file(b, a(acquire)))).toEqual(clean(file(b, a(logged(acquire)))));
  expect((await onto(b)).conflict).toBeDefined();
  const stub = "def size(self):\n    return 0\n";
  const before = (own) => file(inClass("A", stub, own), inClass("B", release));
  const after = (own) => file(inClass("A", stub), inClass("B", release, own));
  expect(await merge(before(acquire), before(logged(acquire)), after(acquire))).toEqual(clean(after(logged(acquire))));
});

it.each([
  [
    "a.rs",
    (owner, line) => `impl ${owner} for Id {\n    fn fmt(&self) -> Out {\n${line}        show(self.0)\n    }\n}\n`,
  ],
  ["a.go", (owner, line) => `func (r ${owner}) Close() error {\n${line}\treturn r.file.Close()\n}\n`],
  ["a.ts", (owner, line) => `const ${owner} = {\n  close() {\n${line}    return this.file.close();\n  },\n};\n`],
])("gives no edit in %s to a namesake with the same body that has taken its place", async (path, define) => {
  const [own, edited, twin] = [define("Debug", ""), define("Debug", "log();\n"), define("Display", "")];
  const { text, conflict } = await merge(file(own, twin), file(edited, twin), file(twin, own), path);
  expect(conflict ? "conflict" : text).toBeOneOf(["conflict", file(twin, edited)]);
});

it("takes a new comment and decorator along with their function", async () => {
  const dressed = `# Takes the lock.\n@traced\n${acquire}`;
  expect(await merge(file(acquire, release), file(dressed, release), file(release, acquire))).toEqual(
    clean(file(release, dressed)),
  );
});

it("adds no line at the old depth of code that was indented since", async () => {
  const base = "def f():\n    if a:\n        b()\n";
  const { conflict } = await merge(base, `${base}    c()\n`, "def f():\n  if a:\n    b()\n");
  expect(conflict).toMatch(/indented/);
});

it("does not define twice what both sides have added", async () => {
  const [ours, theirs] = ["def helper():\n    return 1\n", "def helper():\n    return 2\n"];
  expect((await merge(acquire, file(acquire, theirs), file(ours, acquire))).conflict).toBeDefined();
});

it("does not remove a function that was changed since", async () => {
  expect((await merge(file(acquire, release), release, file(logged(acquire), release))).conflict).toBeDefined();
});

it.each([
  ["a.py", "import math\n\n\n", (name, value) => `def ${name}():\n    return ${value}\n`, "math.pi", ""],
  ["a.py", "import os.path\n\n\n", (name, value) => `def ${name}():\n    return ${value}\n`, "os.path.sep", ""],
  ["a.ts", 'import { pi } from "./m";\n\n', (name, value) => `function ${name}() {\n  return ${value};\n}\n`, "pi", ""],
  [
    "a.go",
    'import "math"\n\n',
    (name, value) => `func ${name}() any {\n\treturn ${value}\n}\n`,
    "math.Pi",
    "package a\n\n",
  ],
  ["a.rs", "use m::PI;\n\n", (name, value) => `fn ${name}() -> f64 {\n    ${value}\n}\n`, "PI", ""],
])("an undo in %s keeps %j only for later code that uses it", async (path, statement, define, use, header) => {
  const text = (imports, one, two) => header + imports + file(define("one", one), define("two", two));
  const undo = reversed({ path, base: text("", 1, 2), content: text(statement, use, 2) });
  expect(await mergeInto(undo, text(statement, use, 3))).toEqual(clean(text("", 1, 3)));
  expect((await mergeInto(undo, text(statement, use, use))).text).toBe(text(statement, 1, use));
});
