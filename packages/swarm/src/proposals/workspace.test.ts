import { expect, it } from "vitest";
import { identify } from "../analysis/identity/identify.ts";
import { rewriteConstruct } from "../analysis/rewrite/index.ts";
import { openParser } from "../files/open-parser.ts";
import { Workspace } from "./workspace.ts";

const real = await openParser();

/** Each gives a file's head, function `n` with a body, the file's end, and the indent of a function. */
const FILES = {
  "a.py": ["import lib\n", (n, body) => `def f${n}(a):\n    return ${body}`, "", ""],
  "b.py": ["class A:\n    size = 1\n", (n, body) => `@cached\ndef f${n}(self):\n    return ${body}`, "", "    "],
  "a.ts": [
    "const size = 1;\n",
    (n, body) => `/** Doc ${n}. */\nexport function f${n}() {\n  return ${body};\n}`,
    "",
    "",
  ],
  "A.java": ["class A {\n", (n, body) => `int f${n}(int a) {\n    return ${body};\n}`, "}\n", "    "],
  "a.go": ["package a\n", (n, body) => `func (t T) f${n}() int {\n\treturn ${body}\n}`, "", ""],
};

async function crowd(path: string, size: number) {
  const [head, define, tail, indent] = FILES[path];
  const textWith = (bodyOf: (n: number) => string) =>
    head + Array.from({ length: size }, (_, n) => `\n${define(n, bodyOf(n)).replace(/^/gm, indent)}\n`).join("") + tail;
  let [ids, parsedCharacters] = [0, 0];
  const parser = {
    parse(file: string, source: string) {
      parsedCharacters += source.length;
      return real.parse(file, source);
    },
  };
  const newAgentId = () => `a${ids++}`;
  const text = textWith(() => "old(1)");
  const parsed = await real.parse(path, text);
  const agents = identify(path, parsed.constructs, { known: [], newId: newAgentId, born: 0 });
  const session = { view: async () => ({ path, text, parsed, agents }) };
  const workspace = new Workspace(parser, { newAgentId, now: () => 0 }, session);
  const agent = (n: number) => agents.find(({ name }) => name === `f${n}`);
  const rewrite = async (n: number, source = define(n, `mended(${n})`)) => {
    await workspace.viewFor(agent(n));
    return workspace.edit(agent(n), (target) => rewriteConstruct({ ...target, source }));
  };
  return { workspace, agent, define, rewrite, textWith, parsedCharacters: () => parsedCharacters };
}

it.each(Object.keys(FILES))("parses in step with the number of functions that are edited in %s", async (path) => {
  const parsedFor = async (size: number) => {
    const { workspace, agent, rewrite, textWith, parsedCharacters } = await crowd(path, size);
    for (let n = size - 1; n >= 0; n--) await rewrite(n);
    const [change] = await workspace.changes();
    expect(change.content).toBe(textWith((n) => `mended(${n})`));
    expect(change.credits).toContainEqual(
      expect.objectContaining({ id: agent(7).id, qualifiedName: agent(7).qualifiedName }),
    );
    return parsedCharacters();
  };
  expect(await parsedFor(150)).toBeLessThan(6 * (await parsedFor(30)));
});

it("holds an edit among many to the whole file, and takes back one that has not been parsed in", async () => {
  const { workspace, agent, define, rewrite, textWith } = await crowd("a.py", 40);
  for (let n = 0; n < 10; n++) await rewrite(n);
  expect(await rewrite(20, define(30, "twin(1)"))).toMatchObject({ refusal: expect.stringContaining("f30") });
  expect(await rewrite(20, define(20, "unclosed("))).toMatchObject({
    refusal: expect.stringContaining("does not parse"),
  });
  await rewrite(21, `import os\n\n${define(21, "mended(21)")}`);
  await rewrite(22, define(22, "first(1)"));
  expect(await rewrite(22)).toMatchObject({ isChanged: true, source: define(22, "mended(22)") });
  await rewrite(23);
  await rewrite(24);
  await workspace.takeBack(agent(23).id);
  const expected = textWith((n) => (n < 10 || [21, 22, 24].includes(n) ? `mended(${n})` : "old(1)"));
  expect((await workspace.view("a.py")).text).toBe(expected.replace("import lib\n", "import lib\nimport os\n"));
});
