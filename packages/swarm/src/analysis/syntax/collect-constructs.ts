import type { Construct } from "../model/construct.ts";
import type { Lines } from "../text/lines.ts";
import { Fingerprints } from "./fingerprints.ts";
import type { SyntaxTree } from "./syntax-tree.ts";
import type { Draft, Walk } from "./walk.ts";

const MAX_SIGNATURE = 400;

/** Finishes a walk's drafts. `order` maps a draft's index to its construct's, since rules may read out of order. */
export function collectConstructs(walk: Walk, lines: Lines): { constructs: Construct[]; order: number[] } {
  const { tree, drafts } = walk;
  for (const { children } of drafts) if (children.length > 1) children.sort((a, b) => a.first - b.first);
  const prints = new Fingerprints(drafts, walk.tokens);
  const order = new Array<number>(drafts.length);
  const constructs: Construct[] = [];

  for (const draft of drafts.toSorted((a, b) => a.first - b.first)) {
    const isFile = !draft.parent;
    const start = isFile ? 0 : tree.start(draft.first);
    const end = isFile ? tree.text.length : endOf(tree, draft);
    // A file's last line is the one that its final line end closes.
    const last = isFile && tree.text.endsWith("\n") ? end - 1 : end;
    const startLine = lines.lineAt(start);
    const endLine = lines.lineAt(last);
    const headStart = isFile ? 0 : tree.start(draft.head);
    const print = prints.of(draft);
    order[draft.index] = constructs.length;
    constructs.push({
      name: draft.name,
      qualifiedName: draft.qualifiedName,
      type: draft.type,
      parent: draft.parent ? (order[draft.parent.index] ?? 0) : -1,
      start,
      end,
      headStart,
      startLine,
      endLine,
      nameLine: lines.lineAt(draft.nameNode < 0 ? headStart : tree.start(draft.nameNode)),
      startColumn: lines.columnAt(start, startLine),
      endColumn: lines.columnAt(last, endLine),
      ownHash: print.ownHash,
      bodyHash: print.bodyHash,
      size: print.size,
      sketch: print.sketch,
      signature: isFile ? "" : signatureOf(tree, draft, end),
      shape: draft.shape,
      isTest: draft.isTest,
    });
  }
  return { constructs, order };
}

function endOf(tree: SyntaxTree, draft: Draft): number {
  const start = tree.start(draft.first);
  let end = tree.end(draft.last);
  while (end > start && tree.text.charCodeAt(end - 1) <= 32) end--;
  return end;
}

/** The head without its comments, on one line. */
function signatureOf(tree: SyntaxTree, draft: Draft, end: number): string {
  const stop = draft.body < 0 ? end : tree.start(draft.body);
  let from = tree.start(draft.head);
  let text = "";
  for (let node = draft.head; node < tree.size && tree.start(node) < stop && text.length < MAX_SIGNATURE; node++) {
    if (!tree.isComment(node)) continue;
    text += tree.text.slice(from, tree.start(node));
    from = tree.end(node);
  }
  text += tree.text.slice(from, Math.max(from, Math.min(stop, from + 8 * MAX_SIGNATURE)));
  text = text.trimEnd();
  if (text.includes("\n")) text = text.replace(/\s+/g, " ").replace(/([([<]) |,? ([)\]])|, (>)|,( })/g, "$1$2$3$4");
  text = text.replace(/ ?(?:=>|[:;={,])$/, "");
  return text.length > MAX_SIGNATURE ? `${text.slice(0, MAX_SIGNATURE - 1)}…` : text;
}
