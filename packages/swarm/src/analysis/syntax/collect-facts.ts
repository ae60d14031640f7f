import type { Outline, References } from "../model/facts.ts";
import type { Language } from "../model/language.ts";
import type { Lines } from "../text/lines.ts";
import { shareEscaping } from "./escaping.ts";
import { markUses } from "./mark-uses.ts";
import { OutlinePacker } from "./pack-outline.ts";
import { UsePacker } from "./pack-uses.ts";
import { SettledTerms } from "./settle.ts";
import type { Walk } from "./walk.ts";

/** Looks up the names that had to wait for the end of the file, and packs what the walk found. */
export function collectFacts(
  walk: Walk,
  lines: Lines,
  order: number[],
  { commonMethods }: Language,
): { outline: Outline; references: References } {
  const terms = new SettledTerms(walk.rules);
  shareEscaping(walk, (term) => terms.settle(term).trail());
  const outlines = new OutlinePacker(walk, terms);
  const outline = outlines.pack(walk.outline);
  const references: References = { bases: [], steps: [], words: [], uses: [], local: outlines.pack(walk.local) };
  const uses = new UsePacker(references, { tree: walk.tree, lines, order, terms, outlines, commonMethods });
  uses.pack(markUses(walk));
  if (walk.variables.size > 0) {
    // With no prototype, V8 makes no layout for each new set of names.
    const variables: Record<string, number> = Object.create(null);
    for (const [name, hash] of walk.variables) variables[name] = hash;
    references.variables = variables;
  }

  // The local outline leaves out the fields of which nothing is known.
  for (const name of walk.local.aliases.keys()) {
    const owner = name.slice(0, Math.max(0, name.lastIndexOf(".")));
    if (walk.local.definitions.get(owner) === "class") walk.contracts.mark(name, "supplied");
  }
  const contracts = walk.contracts.pack({
    trailOf(term) {
      const settled = terms.settle(term);
      return terms.isInformative(settled) ? uses.trailId(settled) : -1;
    },
    constructOf: (draft) => order[draft] ?? 0,
    placeOf(node) {
      const line = lines.lineAt(walk.tree.start(node));
      return [line, lines.columnAt(walk.tree.start(node), line)];
    },
  });
  if (contracts) references.contracts = contracts;
  return { outline, references };
}
