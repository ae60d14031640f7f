// Moves, swaps and duplicates real functions during a turn. By default they are this repository's own.
// REMORA_MOVES_FOLDER names other code, and REMORA_MOVES_RUNS the number of turns.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "@remora/test-kit/sandbox";
import fc from "fast-check";
import { expect, it } from "vitest";
import { rewrite, rig } from "../../test/rig.ts";
import { similarity } from "../analysis/model/similarity.ts";
import { commentsAbove } from "../analysis/rewrite/preamble.ts";
import { openParser } from "../files/open-parser.ts";

const { REMORA_MOVES_FOLDER: folder, REMORA_MOVES_RUNS: runs = "150" } = process.env;
const FOLDERS = folder ? [folder] : [`${CHECKOUT}/packages/swarm/src`, `${CHECKOUT}/apps/nvim-host/runtime/lua`];
const COMMENTS = { py: "#", lua: "--", ts: "//", js: "//", go: "//", rs: "//" };
const MAX_FILE_CHARACTERS = 60_000;

const renamed = (lines, name) => lines.map((line) => line.replace(new RegExp(`\\b${name}\\b`, "g"), `${name}_copy`));

/** What stands in the function's place and in its partner's. `own` is the function, with or without the edit. */
const DISTURBANCES = {
  swap: ({ own, other }) => [other, own],
  "move above": ({ own, other }) => [[], [...own, "", ...other]],
  "move below": ({ own, other }) => [[], [...other, "", ...own]],
  "move the partner": ({ own, other }) => [[...other, "", ...own], []],
  "rename and swap": ({ own, other, name }) => [other, renamed(own, name)],
  "copy above, renamed": ({ own, old, other, name }) => [[...renamed(old, name), "", ...own], other],
  "copy below, renamed": ({ own, old, other, name }) => [[...own, "", ...renamed(old, name)], other],
  "copy, with the same name": ({ own, old, other }) => [own, [...old, "", ...other]],
  "replace by a copy of the partner": ({ other, otherName }) => [renamed(other, otherName), other],
};

/** The files that have functions of several lines side by side, each with those functions. */
async function readCorpus() {
  const parser = await openParser();
  const paths = FOLDERS.flatMap((root) => readdirSync(root, { recursive: true }).map((path) => join(root, path)));
  const corpus = [];
  for (const absolute of paths.sort()) {
    const extension = /\.(py|lua|ts|js|go|rs)$/.exec(absolute)?.[1];
    const text = extension ? readFileSync(absolute, "utf8") : "";
    if (!text.endsWith("\n") || text.includes("\r") || text.length > MAX_FILE_CHARACTERS) continue;
    const path = `file${corpus.length}.${extension}`;
    const { constructs, errors, strings } = await parser.parse(path, text);
    const lines = text.split("\n");
    const rowAt = (offset) => text.slice(0, offset).split("\n").length - 1;
    const quoted = strings.map((range) => range.map(rowAt));
    const functions = constructs
      .filter(({ type, name }) => ["function", "method"].includes(type) && /^\w+$/.test(name))
      .filter(({ nameLine, endLine, startLine, startColumn }) => {
        return endLine > nameLine && !lines[startLine - 1].slice(0, startColumn).trim();
      })
      .map((construct) => ({ ...construct, top: rowAt(commentsAbove(text, construct.start)) }));
    const paired = functions.filter((one) => functions.some((other) => other !== one && other.parent === one.parent));
    if (errors === 0 && paired.length > 0) corpus.push({ path, text, lines, quoted, functions: paired, extension });
  }
  return corpus;
}

/** The function's source with one more comment line, at a place that is in no string. */
function edit({ lines, quoted, extension }, { startLine, nameLine, endLine }, pick) {
  const rows = Array.from({ length: endLine - nameLine }, (_, index) => nameLine + index).filter(
    (row) =>
      lines[row].trim() && !lines[row - 1].endsWith("\\") && !quoted.some(([from, to]) => from < row && row <= to),
  );
  const row = rows[pick % rows.length];
  if (row === undefined) return undefined;
  // No function can have this name, so a rename leaves the comment alone.
  const added = `${/^\s*/.exec(lines[row])[0]}${COMMENTS[extension]} 2nd`;
  return [...lines.slice(startLine - 1, row), added, ...lines.slice(row, endLine)].join("\n");
}

it("an edit lands in its own construct, or not at all", { timeout: 600_000 }, async () => {
  const corpus = await readCorpus();
  const { project, model, chat, accept, call } = await rig({}, { config: { model: { prompt_tokens: 100_000 } } });
  const counts = { followed: 0, "waited for review": 0, "made no edit": 0 };
  const turn = fc.record({
    picks: fc.noBias(fc.array(fc.nat(), { minLength: 4, maxLength: 4 })),
    isLookalike: fc.boolean(),
    how: fc.noBias(fc.constantFrom(...Object.keys(DISTURBANCES))),
  });

  const property = fc.asyncProperty(turn, async ({ picks, isLookalike, how }) => {
    const file = corpus[picks[0] % corpus.length];
    const { path, text, lines, functions } = file;
    const target = functions[picks[1] % functions.length];
    const partners = functions
      .filter((other) => other !== target && other.parent === target.parent)
      .sort((a, b) => similarity(b.sketch, target.sketch) - similarity(a.sketch, target.sketch));
    const partner = partners[isLookalike ? 0 : picks[2] % partners.length];
    const [old, other] = [target, partner].map(({ top, endLine }) => lines.slice(top, endLine));
    const disturbed = (own) => {
      const pieces = DISTURBANCES[how]({ own, old, other, name: target.name, otherName: partner.name });
      const places = [target, partner].map((each, index) => ({ ...each, piece: pieces[index] }));
      const result = [...lines];
      for (const { top, endLine, piece } of places.sort((a, b) => b.top - a.top))
        result.splice(top, endLine - top, ...piece);
      return result.join("\n");
    };

    const source = edit(file, target, picks[3]);
    if (!source) return void counts["made no edit"]++;
    project.write({ [path]: text });
    await call("buffer.changed", { path });
    model.play(({ body }) => {
      if (body.messages.at(-1).role === "tool") return {};
      project.write({ [path]: disturbed(old) });
      return rewrite(source);
    });
    const result = await chat(`${path}::${target.qualifiedName}`);
    if (!result.proposal_id) return void counts["made no edit"]++;
    const proposed = result.changes[0].content.split("\n");
    const own = proposed.slice(target.top, target.endLine + proposed.length - lines.length);

    const refusal = await accept(result, { unseen: true }).then(
      () => undefined,
      (error) => error.code,
    );
    expect(refusal).toBeOneOf(how === "replace by a copy of the partner" ? ["conflict"] : [undefined, "conflict"]);
    expect(project.read(path), `${target.qualifiedName}: ${how}`).toBe(disturbed(refusal ? old : own));
    counts[refusal ? "waited for review" : "followed"]++;
    if (refusal) return;
    await call("proposal.undo");
    expect(project.read(path), `undo in ${target.qualifiedName}: ${how}`).toBe(disturbed(old));
  });
  await fc.assert(property, { seed: 13, numRuns: Number(runs), endOnFailure: true });

  if (folder) console.log(`${corpus.length} files`, counts);
  // Refusing everything would be safe too. Two of the nine disturbances must wait, and most of the rest must not.
  expect(counts.followed).toBeGreaterThan(Number(runs) * 0.6);
});
