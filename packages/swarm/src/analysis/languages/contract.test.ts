// What every language in the list must do. Each brings a `Sample`, exported under the language's name.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Parser } from "web-tree-sitter";
import { openParser, SUPPLIES } from "../../files/open-parser.ts";
import { resolveProject } from "../resolve/fixtures/project.ts";
import { changedLookups } from "../resolve/lookups.ts";
import { applyReply, insertInto, rewriteConstruct, shownSource } from "../rewrite/index.ts";
import { byCursor, byMemory } from "../syntax/fixtures/list-nodes.ts";
import { loadGrammar } from "../syntax/grammar.ts";
import { createParser } from "../syntax/parser.ts";
import { LANGUAGES } from "./index.ts";

const SAMPLES = Object.assign({}, ...Object.values(import.meta.glob("./*/fixtures/sample.ts", { eager: true })));
const parser = await openParser();

it("has one sample for each language, and no name or extension twice", () => {
  expect(Object.keys(SAMPLES).sort()).toEqual(LANGUAGES.all.map(({ name }) => name).sort());
  const extensions = LANGUAGES.all.flatMap((language) => language.extensions);
  expect(extensions).toEqual([...new Set(extensions)]);
});

describe.each(LANGUAGES.all.filter(({ name }) => name in SAMPLES))("$name", (language) => {
  const sample = SAMPLES[language.name];
  const [path, qualifiedName] = sample.callee.split("::");
  const text = sample.files[path];
  const find = ({ constructs }, name = qualifiedName) => constructs.find((each) => each.qualifiedName === name);

  async function target(name, source = text) {
    const parsed = await parser.parse(path, source);
    const index = parsed.constructs.indexOf(find(parsed, name));
    return { parser, editing: await language.editing(), path, text: source, parsed, index };
  }

  it("is parsed with the grammar that the build copied, and with no other", async () => {
    const read = [];
    const readWasm = (name) => {
      read.push(name);
      return SUPPLIES.readWasm(name);
    };
    const own = await createParser(LANGUAGES, { ...SUPPLIES, readWasm });
    expect(read).toEqual([]);
    expect(LANGUAGES.of(path)).toBe(language);
    for (const source of [text, sample.odd]) expect((await own.parse(path, source)).errors).toBe(0);
    expect(read).toEqual([language.grammar.file]);
  });

  it("finds a function, whose hash changes with its code and not with its place", async () => {
    const { start, end, bodyHash, type } = find(await parser.parse(path, text));
    const hashIn = async (source) => find(await parser.parse(path, source)).bodyHash;
    expect(["function", "method"]).toContain(type);
    expect(await hashIn(`\n\n${text}`)).toBe(bodyHash);
    expect(await hashIn(text.slice(0, start) + sample.rewritten + text.slice(end))).not.toBe(bodyHash);
  });

  it("has the same comments for the parser and for edits", async () => {
    const { lineComment } = await language.editing();
    const grammar = await loadGrammar(language.grammar.file, SUPPLIES, (await language.rules()).comments);
    const tree = grammar.parse(`${text}${lineComment} a remark\n`);
    const comments = Array.from({ length: tree.size }, (_, node) => node).filter((node) => tree.isComment(node));
    expect(comments.map((node) => tree.source(node).trim())).toContain(`${lineComment} a remark`);
  });

  it("has a caller and an import in its sample, if it can resolve and add them", async () => {
    expect("caller" in sample).toBe("modules" in language);
    expect("newImport" in sample).toBe("imports" in (await language.editing()));
  });

  if (sample.caller) {
    const [callerPath] = sample.caller.split("::");
    const lookupsIn = async (files) => (await resolveProject(files)).results.get(callerPath).lookups;

    it("links a call in another file, with the arguments and parameters that tell a break", async () => {
      const { calls, argumentsOf, files } = await resolveProject(sample.files);
      expect(calls(sample.caller)).toEqual([`call ${sample.callee}`]);
      expect(argumentsOf(sample.caller)).toMatchObject([{ count: 1 }]);
      expect(find(files.get(path)).shape.parameters).toHaveLength(1);
    });

    it("links the caller again when the callee's file comes or goes, or a config file changes", async () => {
      const { outline } = await parser.parse(path, text);
      const { [path]: _, ...without } = sample.files;
      const isStale = (lookups, ...change) => changedLookups(LANGUAGES, ...change).some((key) => lookups.includes(key));
      expect(isStale(await lookupsIn(without), path, undefined, outline)).toBe(true);
      const lookups = await lookupsIn(sample.files);
      expect(isStale(lookups, path, outline, undefined)).toBe(true);
      const configs = Object.keys(sample.files).filter((file) => !LANGUAGES.of(file));
      expect(configs.filter((file) => !isStale(lookups, file))).toEqual([]);
    });
  }

  it("takes back its own source unchanged, and a new one from a tool call or a reply", async () => {
    const before = await target(qualifiedName);
    const construct = find(before.parsed);
    const expected = text.slice(0, construct.start) + sample.rewritten + text.slice(construct.end);
    expect(await rewriteConstruct({ ...before, source: shownSource(text, construct) })).toMatchObject({ text });
    expect(await rewriteConstruct({ ...before, source: sample.rewritten })).toMatchObject({ text: expected });
    const reply = `Here it is:\n\`\`\`\n${sample.rewritten}\n\`\`\``;
    expect(await applyReply({ ...before, reply })).toMatchObject({ text: expected });
  });

  it("refuses a source that does not parse", async () => {
    const source = sample.rewritten.replace("(", "((");
    expect(await rewriteConstruct({ ...(await target(qualifiedName)), source })).toHaveProperty("refusal");
  });

  it("adds a definition and an import, once", async () => {
    const parts = [sample.newImport ?? [], sample.definition].flat();
    const source = parts.join("\n");
    const added = await insertInto({ ...(await target("")), source });
    expect(added).toMatchObject({ parsed: { errors: 0 } });
    expect(added.parsed.constructs.map(({ name }) => name)).toContain("extra");
    for (const part of parts) expect(added.text).toContain(part);
    expect(await insertInto({ ...(await target("", added.text)), source })).toMatchObject({ text: added.text });
  });

  it("has in memory the nodes that the public cursor gives, in whole and in damaged text", async () => {
    const { odd } = sample;
    const grammar = await loadGrammar(language.grammar.file, SUPPLIES);
    const plain = new Parser().setLanguage(grammar.language);
    const compare = (source) => void expect(byMemory(grammar.parse(source))).toEqual(byCursor(plain, source));
    for (const source of ["", odd, `${" ".repeat(300)}\n${odd.repeat(3)}`]) compare(source);
    const offset = fc.nat(odd.length);
    fc.assert(
      fc.property(offset, offset, (from, to) => compare(odd.slice(0, from) + odd.slice(to))),
      { seed: 4, numRuns: 60 },
    );
  });

  it("has the same tree with its parse table spread out, in whole and in damaged text", async () => {
    const { odd } = sample;
    const [packed, spread] = [
      await loadGrammar(language.grammar.file, SUPPLIES),
      await loadGrammar(language.grammar.file, SUPPLIES),
    ];
    spread.prepareForMany();
    const compare = (source) => void expect(byMemory(spread.parse(source))).toEqual(byMemory(packed.parse(source)));
    compare(odd);
    const offset = fc.nat(odd.length);
    fc.assert(
      fc.property(offset, offset, (from, to) => compare(odd.slice(0, from) + odd.slice(to))),
      { seed: 5, numRuns: 30 },
    );
  });

  it("has the same tree after a run of edits as when parsed afresh", async () => {
    const grammar = await loadGrammar(language.grammar.file, SUPPLIES);
    const long = sample.odd.repeat(Math.ceil(9000 / sample.odd.length));
    const insertion = fc.constantFrom("", "x", " ", "\n", "😀", "(", sample.odd);
    const summary = ({ symbols, starts, ends, after }) => [symbols, starts, ends, after].join(" ");
    fc.assert(
      fc.property(fc.nat(long.length), fc.nat(2), insertion, (at, removed, added) => {
        for (const version of [long, long.slice(0, at) + added + long.slice(at + removed)]) {
          expect(summary(grammar.parse(version, "file"))).toBe(summary(grammar.parse(version)));
        }
      }),
      { seed: 4, numRuns: 25 },
    );
  });
});
