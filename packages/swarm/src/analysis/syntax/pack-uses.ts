import {
  type CallShape,
  EDGE_KINDS,
  Head,
  isCompound,
  isName,
  LITERAL,
  Mark,
  type References,
} from "../model/facts.ts";
import type { Lines } from "../text/lines.ts";
import type { OutlinePacker } from "./pack-outline.ts";
import type { Settled, SettledTerms } from "./settle.ts";
import type { SyntaxTree } from "./syntax-tree.ts";
import type { Use } from "./walk.ts";

interface Needs {
  tree: SyntaxTree;
  lines: Lines;
  /** Maps a draft's index to its construct's. */
  order: number[];
  terms: SettledTerms;
  /** It has packed both of the file's outlines. */
  outlines: OutlinePacker;
  commonMethods: ReadonlySet<string> | undefined;
}

/** Writes a walk's uses into `references`, as rows of numbers. */
export class UsePacker {
  private readonly wordIds = new Map<string, number>();

  constructor(
    private readonly references: References,
    private readonly needs: Needs,
  ) {}

  pack(uses: Use[]): void {
    const {
      references,
      needs: { terms },
    } = this;
    const marked: number[] = [];
    uses.forEach(({ term, marks }) => {
      if (marks & Mark.assigned) terms.settle(term).isAssigned = true;
    });
    uses.forEach((use) => {
      const settled = terms.settle(use.term);
      settled.kept ??= this.keptOf(settled);
      const { kept } = settled;
      if (kept === "none" || (kept === "calls" && !use.call) || (kept === "all but reads" && use.kind === "use"))
        return;
      const marks = use.marks | (settled.isAssigned ? Mark.assigned : 0);
      if (marks) marked.push(references.uses.length, marks);
      this.addRow(use, settled);
    });
    if (marked.length > 0) references.marks = marked;
  }

  trailId(settled: Settled): number {
    if (settled.id < 0) {
      this.references.bases.push(settled.base?.base ? this.trailId(settled.base) : -1);
      settled.id = this.references.steps.push(this.wordId(settled.step)) - 1;
    }
    return settled.id;
  }

  private keptOf(settled: Settled): Settled["kept"] {
    const {
      terms: { root, unknown, outside },
      outlines,
      commonMethods,
    } = this.needs;
    const { base, step } = settled;
    if (settled === unknown || settled === outside) return "none";
    // A variable that holds an instance or a result does not refer to the class or function again.
    if (base === root ? isCompound(step) : !isName(step)) return "none";
    // Nor does `cls` or `Self`, unless it is called.
    if (base === root && step.startsWith(Head.definition)) return "calls";
    if (base === unknown) return commonMethods?.has(step) || step.startsWith(LITERAL) ? "none" : "calls";
    return outlines.isVariable(settled) ? "all but reads" : "all";
  }

  private addRow(use: Use, settled: Settled): void {
    const { tree, lines, order } = this.needs;
    const { uses } = this.references;
    const written = use.name ?? use.text?.written ?? spelling(tree, use);
    const start = use.text?.start ?? tree.start(use.node);
    const line = lines.lineAt(start);
    uses.push(order[use.from] ?? 0, this.trailId(settled), this.wordId(written), EDGE_KINDS.indexOf(use.kind));
    uses.push(line, lines.columnAt(start, line));
    if (!use.call) return;
    const keywords = keywordsOf(use.call);
    uses.push(use.call.count, use.call.hash, keywords ? this.wordId(keywords) : -1);
  }

  private wordId(word: string): number {
    let id = this.wordIds.get(word);
    if (id === undefined) {
      id = this.references.words.push(word) - 1;
      this.wordIds.set(word, id);
    }
    return id;
  }
}

/** The word that ends a call's row. */
function keywordsOf({ keywords, spread, literals, types }: CallShape): string {
  if (!keywords && !spread && !types) return literals ? `=${literals}` : "";
  const words = [...(keywords ?? [])];
  if (spread) words.push("*");
  else if (literals) words.unshift(`=${literals}`);
  if (types?.some(Boolean)) words.unshift(`~${types.join(",").replaceAll(" ", "~")}`);
  return words.join(" ");
}

function spelling(tree: SyntaxTree, { node, qualifier }: Use): string {
  if (qualifier < 0) {
    const text = tree.source(node);
    return text.startsWith('"') || text.startsWith("'") ? text.slice(1, -1) : text;
  }
  if (tree.start(node) - tree.end(qualifier) === 1) return tree.text.slice(tree.start(qualifier), tree.end(node));
  return tree.source(qualifier) + tree.source(tree.previous(node)) + tree.source(node);
}
