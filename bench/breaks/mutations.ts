// Lists a project's possible mutations. Sites come from ast-grep and word counts, never from Remora's graph.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { cached, npmTool } from "./cache.ts";
import type { Language, Selector } from "./language.ts";

export interface Mutation {
  /** A digest of the rest, and so the same for every seed. */
  id: string;
  path: string;
  /** The file's text around the change, and the change itself. */
  before: string;
  removed: string;
  inserted: string;
  after: string;
}

interface Match {
  ruleId: string;
  file: string;
  text: string;
  range: { byteOffset: { start: number; end: number } };
}

/** For each kind, the mutations in the order in which this seed tries them. A kind's mutators take turns. */
export async function listMutations(language: Language, root: string, seed: string): Promise<Map<string, Mutation[]>> {
  const selectors = Object.values(language.mutators).flatMap((mutators) => mutators.map(([selector]) => selector));
  const matches = await find([...new Set([...selectors, ...language.callables])], language, root);
  const paths = new Set(matches.map(({ file }) => file));
  const files = new Map([...paths].map((path) => [path, readFileSync(join(root, path))]));
  const source = [...files.values()].join("\n");
  const project = {
    mentions: counter(source.match(/\w+/g) ?? []),
    declarations: counter(matches.filter(({ ruleId }) => language.callables.includes(ruleId)).map(({ text }) => text)),
    anywhere: (pattern: RegExp) => pattern.test(source),
  };
  const sites = matches.map(({ ruleId, file, text, range: { byteOffset } }) => ({
    selector: ruleId,
    path: file,
    offset: byteOffset.start,
    text,
    before: files.get(file)?.toString("utf8", 0, byteOffset.start) ?? "",
    after: files.get(file)?.toString("utf8", byteOffset.end) ?? "",
  }));

  return new Map(
    Object.entries(language.mutators).map(([kind, mutators]) => {
      const ranked = mutators.flatMap(([selector, edit]) =>
        sites
          .filter((site) => site.selector === selector)
          .flatMap(({ path, offset, text, before, after }) => {
            const inserted = edit({ text, before, after, ...project });
            if (inserted === undefined || inserted === text) return [];
            const id = digest(path, offset, text, inserted);
            return { mutation: { id, path, before, removed: text, inserted, after }, lot: digest(seed, id) };
          })
          .sort((a, b) => a.lot.localeCompare(b.lot))
          .map((entry, turn) => ({ ...entry, turn })),
      );
      ranked.sort((a, b) => a.turn - b.turn || a.lot.localeCompare(b.lot));
      return [kind, ranked.map(({ mutation }) => mutation)];
    }),
  );
}

async function find(selectors: Selector[], { grammar: language, alsoReads }: Language, root: string): Promise<Match[]> {
  const program = join(await npmTool("@ast-grep/cli", "0.39.5"), ".bin/ast-grep");
  const ruleOf = (id: Selector) => {
    const [, other, path = id] = /^\((\w+)\) (.*)/.exec(id) ?? [];
    return JSON.stringify({ id, language: other ?? language, rule: toRule(path) });
  };
  const rules = selectors.map(ruleOf).join("\n---\n");
  const config = join(
    await cached(`configs/${digest(alsoReads)}`, async (path) => {
      mkdirSync(path);
      writeFileSync(join(path, "sgconfig.yml"), JSON.stringify({ ruleDirs: [], languageGlobs: alsoReads ?? {} }));
    }),
    "sgconfig.yml",
  );
  const { stdout } = await execa(
    program,
    ["scan", "--config", config, "--inline-rules", rules, "--json=compact", "."],
    { cwd: root },
  );
  return JSON.parse(stdout);
}

function toRule(selector: Selector): object {
  const [, ancestors, step, field, types = ""] = /^(?:(.*) (>>?) )?(?:(\w+):)?([\w|]+)$/.exec(selector) ?? [];
  const inside = ancestors ? { ...toRule(ancestors), field, stopBy: step === ">>" ? "end" : "neighbor" } : undefined;
  return { any: types.split("|").map((kind) => ({ kind })), inside };
}

function counter(words: string[]): (word: string) => number {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return (word) => counts.get(word) ?? 0;
}

const digest = (...parts: unknown[]): string =>
  createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 10);
