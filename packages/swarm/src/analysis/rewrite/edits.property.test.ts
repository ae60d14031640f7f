import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { openParser } from "../../files/open-parser.ts";
import { editingOf } from "../languages/index.ts";
import { replaceWithin, rewriteConstruct, shownSource } from "./index.ts";
import { docStart } from "./preamble.ts";

const parser = await openParser();
const NAMES = ["sample.py", "sample.ts", "sample.go", "sample.rs", "sample.lua"];
const targets = [];
for (const path of NAMES) {
  const original = readFileSync(new URL(`fixtures/${path}`, import.meta.url), "utf8");
  for (const text of [
    original,
    original.trimEnd(),
    original.replace(/^ +/gm, (spaces) => spaces.replaceAll("    ", "\t")),
  ]) {
    const parsed = await parser.parse(path, text);
    for (const [index, construct] of parsed.constructs.entries()) {
      if (index > 0)
        targets.push({ target: { parser, editing: await editingOf(path), path, text, parsed, index }, construct });
    }
  }
}
const pick = fc.nat({ max: targets.length - 1 });

const DRESSINGS = [
  (source) => source,
  (source) => source.trim(),
  (source) => `\n\n${source}\n`,
  (source) => `\`\`\`\`code\n${source}\n\`\`\`\``,
  (source) => `<think>so</think>\n${source.replaceAll("\n", "\r\n")}`,
];

it("changes just what the model changed, however the source is dressed", async () => {
  const property = fc.asyncProperty(pick, fc.constantFrom(...DRESSINGS), async (at, dress) => {
    const { target, construct } = targets[at];
    const { text } = target;
    const source = dress(shownSource(text, construct).replaceAll("111", "222"));
    const expected = text.replace(/111/g, (old, offset) =>
      offset >= construct.start && offset < construct.end ? "222" : old,
    );
    const result = await rewriteConstruct({ ...target, source });
    expect(result.text ?? result.refusal).toBe(expected);
  });
  await fc.assert(property, { seed: 4, numRuns: 1000 });
});

const JUNK = [
  "",
  "\n",
  "    ",
  "}",
  "{",
  "(",
  ")",
  '"',
  '"""',
  "`",
  "/*",
  "# a\n",
  "// a\n",
  "@a\n",
  "é😀",
  ";",
  "end",
  "import a\n",
  "x = 1\n",
];
const mutation = fc.tuple(fc.nat(), fc.nat({ max: 12 }), fc.constantFrom(...JUNK));

it("changes no byte outside the construct and adds no syntax error, whatever the model sends", async () => {
  const property = fc.asyncProperty(
    pick,
    fc.array(mutation, { maxLength: 3 }),
    fc.nat({ max: 3 }),
    async (at, mutations, way) => {
      const { target, construct } = targets[at];
      const { text } = target;
      const shown = shownSource(text, construct);
      const mutate = (code) =>
        mutations.reduce(
          (all, [place, length, junk]) =>
            all.slice(0, place % (all.length + 1)) + junk + all.slice((place % (all.length + 1)) + length),
          code,
        );
      const line = shown.split("\n")[at % shown.split("\n").length];
      const result = await (way === 0
        ? replaceWithin({ ...target, oldText: line, newText: mutate(line) })
        : rewriteConstruct({ ...target, source: mutate(way === 1 ? text : shown) }));
      if ("refusal" in result) return void expect(result.refusal).toMatch(/\w/);
      const [before, after] = [text.slice(0, docStart(text, construct)), text.slice(construct.end)];
      expect([result.text.slice(0, before.length), result.text.slice(result.text.length - after.length)]).toEqual([
        before,
        after,
      ]);
      expect(result.parsed.errors).toBe(0);
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 2000 });
}, 300_000);
