// What the handlers share while they read one file.
import type { Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";

interface FileState {
  isCpp: boolean;
  /** Prototypes are read last, so that a definition in the same file gets the plain name, and its prototype `#2`. */
  prototypes: (() => void)[];
}

const STATES = new WeakMap<Walk, FileState>();
const ONLY_IN_CPP = /^\s*(?:class|namespace)\s+\w|\btemplate\s*<|\w::\w|^\s*(?:public|private):|^#include <\w+>/m;

export function fileOf(walk: Walk): FileState {
  const known = STATES.get(walk);
  if (known) return known;
  const { path, tree } = walk;
  const state = {
    isCpp: path.endsWith(".h") ? ONLY_IN_CPP.test(tree.mask?.text ?? tree.text) : !path.endsWith(".c"),
    prototypes: [],
  };
  STATES.set(walk, state);
  return state;
}

/** Runs `read` at the end of the file, in the place where the walk is now. */
export function later(walk: Walk, read: () => void): void {
  const { current, owner, scope, table } = walk;
  fileOf(walk).prototypes.push(() => {
    const end = { current: walk.current, owner: walk.owner, scope: walk.scope, table: walk.table };
    Object.assign(walk, { current, owner, scope, table });
    read();
    Object.assign(walk, end);
  });
}

/** A declaration with its `template` line. It is stretched over the macros before it, which the grammar did not see. */
export function wholeOf({ tree }: Walk, node: Node): Node {
  let whole = node;
  const isWrapper = (parent: Node) =>
    /^(?:(?:template|friend)_declaration|linkage_specification)$/.test(tree.type(parent));
  while (isWrapper(tree.parent(whole))) whole = tree.parent(whole);
  const previous = tree.previous(whole);
  const from = previous >= 0 ? tree.end(previous) : tree.parent(whole) === 0 ? 0 : tree.start(whole);
  const lines = tree.text.slice(from, tree.start(whole)).split("\n");
  const isApart = (line: string, at: number) =>
    at < lines.length - 1 &&
    (/^\s*(?:#|$)|_(?:BEGIN|END)|\\$|[,:]/.test(line) ||
      lines[at - 1]?.endsWith("\\") === true ||
      (/^\s*[A-Z_]+\(\w+\)\s*$/.test(line) && /DECLARE|DEFINE/.test(line)));
  const lead = lines
    .slice(lines.findLastIndex(isApart) + 1)
    .join("\n")
    .trimStart();
  tree.stretch(whole, tree.start(whole) - lead.length);
  return whole;
}
