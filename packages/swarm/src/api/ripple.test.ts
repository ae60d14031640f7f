import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { rewrite, rig } from "../../test/rig.ts";

/** `«old|new»` is the user's change, and `‹old|new›` what a ripple must make of it with no model. */
async function ripple(files, { turns = 0, leftovers = [] } = {}) {
  const side = (user, fixes) =>
    Object.fromEntries(
      Object.entries(files).map(([path, text]) => [
        path,
        text.replace(/«(.*?)\|(.*?)»/gs, user).replace(/‹(.*?)\|(.*?)›/gs, fixes),
      ]),
    );
  const present = (texts) => Object.fromEntries(Object.entries(texts).filter(([, text]) => text));
  const it = await rig(present(side("$1", "$1")));
  it.project.write(present(side("$2", "$1")));
  for (const [path, text] of Object.entries(side("$2", "$1"))) if (!text) rmSync(join(it.project.root, path));
  await it.call("swarm.index");
  const plan = await it.call("ripple.plan");
  const result = await it.call("ripple.run");
  const texts = {
    ...side("$2", "$1"),
    ...Object.fromEntries(result.changes.map(({ path, content }) => [path, content])),
  };
  expect(texts).toEqual(side("$2", "$2"));
  expect([plan.turns, it.model.requests.length, result.mechanical]).toEqual([turns, turns, plan.mechanical]);
  const placesIn = ({ unchecked }) => unchecked.map(({ path, reason }) => `${path}: ${reason.replace(/, and .*/, "")}`);
  expect([placesIn(plan), placesIn(result)]).toEqual([leftovers, leftovers]);
  if (turns > 0) return expect(result.broken).not.toEqual([]);
  expect(result.broken).toEqual([]);
  await it.accept(result);
  expect(await it.badges()).toEqual({});
  if (leftovers.length > 0) expect(placesIn(await it.call("ripple.plan", { look_further: true }))).toEqual(leftovers);
}

const PY = "def «load|read»(path):\n    return open(path).read().split()\n";
const BODY = {
  py: "def load(path):\n    return [open(path).read().split(), 1, 2]\n",
  ts: "export function load(path: string) {\n  return [path.trim().split('/'), 1, 2];\n}\n",
};
const GO = 'func Load(path string) []string {\n\treturn []string{path, path + "a", path + "b"}\n}\n';
const RS = "pub fn load(path: &str) -> usize {\n    path.trim().len() + path.len() + 2\n}\n";
const LUA = "function M.load(path)\n  return { path:upper(), path:lower(), 1, 2 }\nend\n";
const JAVA = "public class A {\n  public int load(int n) {\n    return n * n + 2 * n;\n  }\n}\n";
const moved = (body) => [`«${body}|»`, `«|${body}»`];

describe("a rename needs no model", () => {
  it.each(
    Object.entries({
      "Python's imports, aliases and re-exports": {
        "pkg/a.py": PY,
        "pkg/__init__.py": "from .a import ‹load|read›\n",
        "b.py":
          "import pkg.a\nfrom pkg import ‹load|read›\nfrom pkg.a import ‹load|read› as get\n\n\ndef f(x):\n    return 'é😀 load', ‹load|read›(1), get(2), pkg.a.‹load|read›(3), x.load\n\n\ndef g(load):\n    return load(1)\n",
      },
      "Java's overloads, overrides, fields and static imports": {
        "p/A.java":
          "package p;\npublic class A {\n  public static final int «LOW|MIN» = 1;\n  public int «load|read»(int n) { return n * n + 2 * n; }\n  public int load(String s) { return ‹LOW|MIN›; }\n}\n",
        "q/B.java":
          "package q;\nimport static p.A.‹LOW|MIN›;\nclass B extends p.A {\n  @Override public int ‹load|read›(int n) { return 0; }\n}\n",
        "p/C.java": 'package p;\nclass C {\n  int f(A a) { return a.‹load|read›(1) + A.‹LOW|MIN› + a.load(""); }\n}\n',
      },
      "a Java class inside another, with its constructors": {
        "p/A.java":
          "package p;\npublic class A {\n  public static class «Box|Crate» {\n    public ‹Box|Crate›() {}\n    public ‹Box|Crate›(int n) {}\n    public int twice(int n) { return n * n + 2 * n; }\n  }\n}\n",
        "q/B.java":
          "package q;\nimport p.A.‹Box|Crate›;\nclass B {\n  int f() { ‹Box|Crate› b = new ‹Box|Crate›(1); return b.twice(2); }\n}\n",
      },
      "Java's static imports and fields": {
        "p/A.java":
          "package p;\npublic class A {\n  public int «count|total»;\n  public static final int «LOW|MIN» = 1;\n  public static int «load|read»(int n) { return n * n + 2 * n; }\n  int size() { return ‹count|total›; }\n}\n",
        "q/B.java":
          "package q;\nimport static p.A.‹LOW|MIN›;\nimport static p.A.‹load|read›;\nclass B {\n  int f(p.A a) { return ‹load|read›(‹LOW|MIN›) + a.‹count|total›; }\n}\n",
      },
      "a C++ class, with its constructors and its destructor": {
        "a.h":
          "class «Box|Crate» {\n public:\n  ‹Box|Crate›(int n) : n_(n) {}\n  ‹Box|Crate›();\n  ~‹Box|Crate›() {}\n  int twice(int n) { return n * n + 2 * n_; }\n  int n_;\n};\n",
        "a.cpp":
          '#include "a.h"\n‹Box|Crate›::‹Box|Crate›() : n_(0) {}\nint main() { ‹Box|Crate› b(1); return b.twice(2); }\n',
      },
      "a keyword, a field and a constant": {
        "a.py":
          "«LIMIT|MOST» = 3\n\n\nclass Box:\n    def __init__(self):\n        self.«size|width» = 1\n\n\ndef load(path, «strict|exact»=False):\n    return path\n",
        "b.py":
          "from a import ‹LIMIT|MOST›, Box, load\n\n\ndef f():\n    return load(dict(strict=')'), ‹strict|exact›=‹LIMIT|MOST›), Box().‹size|width›\n",
      },
      "a file's own constants and fields": {
        "a.py":
          "# MOST is inclusive.\n«LIMIT|MOST» = 3\n\n\nclass Box:\n    def __init__(self):\n        self.«size|width» = 1\n\n    def fits(self, width):\n        return 'é', self.‹size|width› + width < ‹LIMIT|MOST›\n",
        "a.ts": "const «LOW|MIN» = 1;\nexport const f = () => ({ ‹LOW|LOW: MIN›, more: ‹LOW|MIN› + 1 });\n",
        "a.go": "package a\n\nconst «low|least» = 1\n\nfunc f() int { return ‹low|least› }\n",
      },
      "Python's __all__": {
        "pkg/a.py": `__all__ = ["‹load|read›"]\n\n\n${PY}`,
        "pkg/__init__.py":
          "from .a import ‹load|read›\n\n__all__ = (\n    'loads',  # (old)\n    '‹load|read›',\n)\nloads = 'load'\n",
        "b.py": "from pkg import *\n\n‹load|read›(1)\n",
      },
      "a quoted type, and a receiver that another rename hides": {
        "a.py":
          "class «Box|Crate»:\n    def size(self):\n        return [1, 2, 3, 4]\n\n\nclass Bag:\n    def «load|read»(self, path):\n        return [path, path, 1]\n\n\ndef «make|build»() -> Bag:\n    return Bag() or Bag() or Bag()\n",
        "b.py":
          'import a\nfrom a import ‹Box|Crate›\n\nbag = a.‹make|build›()\n\n\ndef f(box: "‹Box|Crate›"):\n    return box\n\n\ndef g():\n    return bag.‹load|read›(1)\n',
      },
      "overrides, and the calls of those": {
        "a.py": "class A:\n    def «load|read»(self, path):\n        return [path, path, 1]\n",
        "b.py":
          "from a import A\n\n\nclass B(A):\n    def ‹load|read›(self, path):\n        return super().‹load|read›(path)\n\n\nclass C(B):\n    def ‹load|read›(self, path):\n        return 1\n",
        "c.py": "from b import C\n\nC().‹load|read›(1)\n",
      },
      "TypeScript's shorthand and re-exports": {
        "a.ts": BODY.ts.replace("load", "«load|read»"),
        "index.ts": 'export { ‹load|read› } from "./a";\n',
        "b.ts":
          'import { ‹load|read› } from "./index";\nimport * as a from "./a";\nexport const f = () => ({ ‹load|load: read›, b: ‹load|read›("x"), c: a.‹load|read›("y") });\n',
      },
      Go: {
        "go.mod": "module x.org/m\n",
        "a/a.go": `package a\n\n${GO.replace("Load", "«Load|Read»")}`,
        "a/b.go": 'package a\n\nfunc g() { ‹Load|Read›("") }\n',
        "main.go": 'package main\n\nimport "x.org/m/a"\n\nfunc main() { a.‹Load|Read›("") }\n',
      },
      Rust: {
        "src/lib.rs": 'mod a;\nuse a::‹load|read›;\n\nfn f() -> usize {\n    ‹load|read›("") + a::‹load|read›("")\n}\n',
        "src/a.rs": RS.replace("load", "«load|read»"),
      },
      "Vue's props, in each way that a tag gives them, and its script's names in the template": {
        "src/Card.vue":
          '<script setup lang="ts">\ndefineProps<{ «title|mainTitle»: string }>();\nconst «count|total» = ref(0);\n</script>\n<template><p :‹count|count="total"›>é {{ ‹title|mainTitle› }} {{ ‹count|total› }}</p></template>\n',
        "src/App.vue":
          '<script setup>\nimport Card from "@/Card.vue";\n</script>\n<template>\n  <Card ‹title|main-title›="é" /><Card :‹title|main-title="title"› /><card v-model:‹title|main-title›="a" /><p title="a" />\n</template>\n',
      },
      "Vue's options, and a tag with its closing tag": {
        "a.ts": BODY.ts.replace("load", "«UserLink|PageLink»"),
        "A.vue":
          '<script setup>\nimport { ‹UserLink|PageLink› } from "./a";\n</script>\n<template><‹user-link|page-link›><‹UserLink|PageLink› /></‹user-link|page-link›></template>\n',
        "B.vue":
          '<template><p @click="‹save|store›">{{ ‹count|total› }}</p></template>\n<script>\nexport default {\n  data: () => ({ «count|total»: 0 }),\n  methods: {\n    «save|store»() { return [this.‹count|total›, 1, 2, 3]; },\n  },\n};\n</script>\n',
      },
      "Svelte's props, shorthands and stores": {
        "src/lib/user.js": "export const «user|person» = writable(1);\n",
        "src/lib/Card.svelte":
          "<script>\n\texport let «title|heading»;\n</script>\n<p ‹{title}|title={heading}›></p>\n",
        "src/App.svelte":
          '<script>\n\timport Card from "$lib/Card.svelte";\n\timport { ‹user|person› } from "$lib/user";\n\tlet title;\n</script>\n<Card ‹{title}|heading={title}› /><Card bind:‹title|heading={title}› /><Card ‹title|heading›={$‹user|person›} />\n',
      },
      "Lua, where a local keeps its name": {
        "lua/a.lua": `local M = {}\n${LUA.replace("load", "«load|read»")}return M\n`,
        "lua/b.lua":
          'local a = require("a")\nlocal load = require("a").‹load|read›\nlocal function f()\n  return a.‹load|read›(""), load("")\nend\nreturn f\n',
      },
    }),
  )("through %s", (_, files) => ripple(files));

  it("but for a caller in which the new name is shadowed", () =>
    ripple(
      {
        "a.py": PY,
        "b.py":
          "from a import ‹load|read›\n\n\ndef f(read):\n    return load(read)\n\n\ndef g():\n    return ‹load|read›(1)\n",
      },
      { turns: 1 },
    ));

  it("but for a caller in which the new name of its file's constant is shadowed", () =>
    ripple(
      { "a.py": "«LIMIT|most» = 3\n\n\ndef f(most):\n    return LIMIT, most\n\n\ndef g():\n    return ‹LIMIT|most›\n" },
      { turns: 1 },
    ));

  it("and says where the old name is left in code that cannot be resolved", () =>
    ripple(
      {
        "a.py": "class Box:\n    def __init__(self):\n        self.«size|width» = 1\n",
        "b.py":
          "import numpy\nfrom a import Box\n\n\ndef f(box):\n    # box.size\n    return box.size, Box().‹size|width›\n\n\nnumpy.size(1)\nnumpy.copy(Box()).size\n",
        "c.ts": "export enum Scope {\n  «TYPE|KIND» = 3,\n  ANY = TYPE | 4,\n}\n",
        "d.ts": 'import { Scope } from "./c";\nexport const f = () => Scope.‹TYPE|KIND›;\n',
      },
      { leftovers: ["b.py: size is still spelled on lines 7, 11", "c.ts: TYPE is still spelled on line 3"] },
    ));

  it("and says where C's macros still spell a field", () =>
    ripple(
      {
        "a.h": "struct item { int «size|bytes»; };\n#define SIZE(p) ((p)->size)\n",
        "a.c": '#include "a.h"\nint f(struct item *p) {\n  SORT(all, size);\n  return p->‹size|bytes›;\n}\n',
      },
      { leftovers: ["a.c: size is still spelled on line 3", "a.h: size is still spelled on line 2"] },
    ));

  it("but for a file that has the new name for something else", () =>
    ripple(
      { "a.py": PY, "b.py": "from a import load\nfrom os import read\n\n\ndef f():\n    return load(1), read(0, 1)\n" },
      { turns: 2 },
    ));

  it("in an unsaved buffer whose lines have moved", async () => {
    const caller = "from a import load\n\n\ndef f():\n    return load(1)\n";
    const { save, editor } = await rig({ "a.py": BODY.py, "b.py": caller });
    await save({ "a.py": BODY.py.replace("load", "read") });
    const [client, typed] = [editor(), `# one\n# two\n${caller.replace("return", "x = 'ü'; return")}`];
    await client.type("b.py", typed);
    expect((await client.call("ripple.run")).changes[0].content).toBe(typed.replaceAll("load", "read"));
  });

  it("and its fixes are kept when the model fails", async () => {
    const caller = "from a import load\n\n\ndef f():\n    return load(1)\n";
    const { save, call, model } = await rig({ "a.py": BODY.py, "b.py": caller });
    await save({ "a.py": BODY.py.replace("load", "read") });
    await save({ "a.py": BODY.py.replace("load(path", "read(path, mode") });
    model.play(() => ({ respond: (response) => response.writeHead(400).end() }));
    expect(await call("ripple.run")).toMatchObject({
      changes: [{ content: caller.replaceAll("load", "read") }],
      broken: [{ agent: "b.py::f" }],
      needs_review: expect.stringContaining("not done"),
    });
  });
});

describe("a move needs no model", () => {
  it.each(
    Object.entries({
      Python: {
        "p/__init__.py": "\n",
        "p/a.py": `‹|from p.b import load\n\n\n›def keep():\n    return load(1)\n\n\n${moved(BODY.py)[0]}`,
        "p/b.py": `X = 1\n${moved(BODY.py)[1]}`,
        "p/c.py": "from .a import ‹keep, load|keep\nfrom .b import load›\n\nkeep(), load(1)\n",
      },
      "Python, through an alias and a module": {
        "p/__init__.py": "\n",
        "p/a.py": `X = 1\n${moved(BODY.py)[0]}`,
        "p/b.py": `Y = 1\n${moved(BODY.py)[1]}`,
        "d.py": "from p import a‹|, b›\nfrom p.‹a|b› import load as get\n\n‹a|b›.load(1), get(1), a.X\n",
      },
      "a Java class, to another package": {
        "p/A.java": moved(`package p;\n\n${JAVA}`)[0],
        "r/A.java": moved(`package r;\n\n${JAVA}`)[1],
        "p/B.java": "package p;\n\n‹|import r.A;\n\n›class B {\n  A a = new A();\n}\n",
        "q/C.java": "package q;\n\nimport ‹p|r›.A;\n\nclass C {\n  int n = new A().load(1);\n}\n",
      },
      "a renamed Python file": {
        "a.py": moved(`X = 1\n${BODY.py}`)[0],
        "b.py": moved(`X = 1\n${BODY.py}`)[1],
        "c.py": "import ‹a|b as a›\nfrom ‹a|b› import X\n\na.load(X)\n",
      },
      TypeScript: {
        "src/a.ts": `export const keep = 1;\n${moved(BODY.ts)[0]}`,
        "lib/b.ts": `export const other = 1;\n${moved(BODY.ts)[1]}`,
        "src/index.ts":
          "export { ‹load, keep } from './a.js'|keep } from './a.js';\nexport { load } from '../lib/b.js'›;\n",
        "c.ts": "import { load } from './src/index.js';\nload('');\n",
      },
      "a default import": {
        "a.ts": moved(BODY.ts.replace("export", "export default"))[0],
        "lib/a.ts": moved(BODY.ts.replace("export", "export default"))[1],
        "c.ts": 'import get from "./‹|lib/›a.js";\nget("");\n',
      },
      "a component, by its alias": {
        "src/Card.vue": "«<script setup>\nconst f = () => [1, 2, 3, 4, 5];\n</script>\n|»",
        "src/ui/Card.vue": "«|<script setup>\nconst f = () => [1, 2, 3, 4, 5];\n</script>\n»",
        "src/App.vue":
          '<script setup>\nimport Card from "@/‹|ui/›Card.vue";\n</script>\n<template><Card /></template>\n',
      },
      "a whole file": {
        "a.ts": moved(`${BODY.ts}export const keep = 1;\n`)[0],
        "lib/a.ts": moved(`${BODY.ts}export const keep = 1;\n`)[1],
        "c.ts":
          'import { keep, load } from "./‹|lib/›a";\nimport * as a from "./‹|lib/›a";\nload(a.load("") + keep);\n',
      },
      Go: {
        "go.mod": "module x.org/m\n",
        "a/a.go": `package a\n\nvar X = 1\n\n${moved(GO)[0]}`,
        "b/b.go": `package b\n\nvar Y = 1\n\n${moved(GO)[1]}`,
        "main.go": 'package main\n\nimport (\n\t"x.org/m/‹a|b›"\n)\n\nfunc main() { ‹a|b›.Load("") }\n',
      },
      Rust: {
        "src/lib.rs":
          'mod a;\nmod b;\nuse crate::a::{keep‹, load};|};\nuse crate::b::load;›\n\nfn f() -> usize {\n    keep();\n    load("") + ‹a|crate::b›::load("")\n}\n',
        "src/a.rs": `pub fn keep() {}\n${moved(RS)[0]}`,
        "src/b.rs": `pub struct B;\n${moved(RS)[1]}`,
      },
      Lua: {
        "lua/a.lua": `local M = {}\n${moved(LUA)[0]}return M\n`,
        "lua/b.lua": `local M = {}\n${moved(LUA)[1]}return M\n`,
        "lua/c.lua": 'local a = require("a")\n‹|local b = require("b")\n›\nreturn ‹a|b›.load("")\n',
      },
    }),
  )("in %s", (_, files) => ripple(files));
});

describe("one refactor", () => {
  const files = { "a.py": BODY.py, "b.py": "from a import load\n\n\ndef f():\n    return load(1)\n" };
  const NEW = BODY.py.replace("load(path", "read(path, mode");
  const FIXED = "from a import read\n\n\ndef f():\n    return read(1, 'rb')\n";
  async function chatted() {
    const it = await rig(files);
    const client = it.editor();
    await client.open("a.py");
    it.model.play([rewrite(NEW)]);
    const { proposal_id } = await client.call("agent.chat", {
      agent_id: "a.py::load",
      message: "archives need mode rb",
    });
    it.model.play([rewrite("def f():\n    return read(1, 'rb')")]);
    return { ...it, client, proposal_id };
  }

  it.each(["pending", "accepted"])("is one proposal with one undo, if its chat's edit was %s", async (status) => {
    const { client, proposal_id, model, project } = await chatted();
    if (status === "accepted") await client.call("proposal.accept", { proposal_id });
    expect(await client.call("ripple.plan", { proposal_id })).toMatchObject({ mechanical: 2, turns: 1 });
    expect(await client.call("ripple.run", { proposal_id })).toMatchObject({ proposal_id, broken: [] });
    expect(model.requests.at(-1).prompt).toMatch(/is now def read\(path, mode\)[\s\S]*archives need mode rb/);
    expect(client.text("a.py")).toBe(files["a.py"]);
    await client.call("proposal.accept", { proposal_id });
    expect([client.text("a.py"), project.read("b.py")]).toEqual([NEW, FIXED]);
    await client.call("proposal.undo");
    expect([client.text("a.py"), project.read("b.py")]).toEqual(Object.values(files));
  });

  it("tells each caller why, after the save, in the chat's words and in the ripple's own", async () => {
    const { accept, call, client, proposal_id, model } = await chatted();
    client.session.close();
    await accept({ proposal_id });
    await call("ripple.run", { message: "never text mode" });
    expect(model.requests.at(-1).prompt).toContain("> archives need mode rb\n> never text mode");
  });
});
