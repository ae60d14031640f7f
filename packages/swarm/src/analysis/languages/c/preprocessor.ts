// Includes, macros, and the names in all that the mask kept from the grammar.
import { type CallShape, Head, Mark } from "../../model/facts.ts";
import type { Parameter } from "../../model/signatures.ts";
import { head, moduleNamed, step, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import { hashText } from "../../syntax/tokens.ts";
import { declareVariable } from "../../syntax/variables.ts";
import type { Draft, Walk } from "../../syntax/walk.ts";
import { isKeyword, looksLikeMacro } from "./keywords.ts";
import { closerOf, lex, partsOf, splitAtCommas, type Token } from "./lexer.ts";

/** The specifier of `<a.h>` keeps its `<`, and that of `"a.h"` is bare. */
export function include(walk: Walk, node: Node): undefined {
  const path = walk.tree.child(node, "path");
  const written = walk.tree.source(path);
  if (!/^["<]/.test(written)) return void walk.outline.dynamic.add("");
  const name = written.slice(1, -1);
  walk.defineImport(node, name, () => {
    const module = walk.use(moduleNamed(written[0] === "<" ? `<${name}` : name), path, "import");
    if (!name.startsWith(".")) walk.mark(module, Mark.searched);
    walk.alias("*", module, walk.outline);
  });
}

/** A macro with parameters is a function, and any other a constant. Neither belongs to a class or a namespace. */
export function macro(walk: Walk, node: Node): undefined {
  const { tree, table } = walk;
  const nameNode = tree.child(node, "name");
  const name = tree.source(nameNode);
  const value = tree.child(node, "value");
  const tokens =
    value === NONE ? [] : lex(tree.text, { start: tree.end(nameNode), end: tree.end(value), inDirective: true });
  const close = tree.text[tree.end(nameNode)] === "(" ? closerOf(tokens, 0) : -1;
  if (close < 0) {
    walk.alias(name, UNKNOWN, walk.outline);
    declareVariable(walk, "", name, value);
    return useNames(walk, tokens, walk.current, new Set([name]));
  }
  const parameters = splitAtCommas(tokens.slice(1, close)).map(
    (words): Parameter => ({ name: words[0]?.text ?? "", ...(words.at(-1)?.text === "..." && { by: "rest" }) }),
  );
  const place = { name, nameNode, first: node, last: node, head: node, body: value };
  walk.table = walk.outline;
  walk.define({ type: "function", kind: "function", owner: "", shape: { parameters }, ...place }, () => {
    // The signature ends where the body starts, which is after the parameters.
    tree.stretch(value, tokens[close]?.end ?? 0);
    useNames(walk, tokens.slice(close + 1), walk.current, new Set([name, ...parameters.map((each) => each.name)]));
  });
  walk.table = table;
}

/** Uses the names in code that no grammar has read. Where `own` names those that it binds, its calls count too. */
function useNames(walk: Walk, tokens: Token[], from: Draft, own?: Set<string>, marks = 0): undefined {
  const bound = new Set(own);
  for (const [at, { kind, text, start }] of tokens.entries()) {
    const [before, after] = [tokens[at - 1]?.text ?? "", tokens[at + 1]?.text ?? ""];
    if (kind !== "word" || isKeyword(text) || /^(?:\.|->|::|##?|goto)$/.test(before) || after === "##") continue;
    // As in `int count = 0;`.
    const followsType = /^[\w*]+$/.test(before) && !/^(?:return|else|do|case|struct|union|enum)$/.test(before);
    if (followsType && (after === "=" || (after === ";" && before !== "*"))) bound.add(text);
    if (bound.has(text)) continue;
    const call = own && after === "(" && !followsType ? callAt(tokens, at + 1) : undefined;
    const use = { term: step(head(Head.scope), text), node: NONE, qualifier: NONE, text: { start, written: text } };
    walk.uses.push({
      ...use,
      from: from.index,
      kind: call ? "call" : "use",
      call,
      marks: marks | (call ? Mark.expands : 0),
    });
  }
}

function callAt(tokens: Token[], open: number): CallShape | undefined {
  const close = closerOf(tokens, open);
  if (close < 0) return undefined;
  const inside = tokens.slice(open + 1, close);
  const code = inside.map(({ text }) => text).join(" ");
  const hash = hashText(code, 0, code.length) >>> 8;
  return /__VA_|##/.test(code) ? { count: 0, spread: true, hash } : { count: splitAtCommas(inside).length, hash };
}

/** Once the tree has been read: adds the uses in what was hidden, and marks those that only some builds compile. */
export function readHidden(walk: Walk): void {
  const { tree, drafts } = walk;
  const { mask } = tree;
  const tested = new Set<string>();
  for (const stretch of mask?.hidden.filter(({ isDead }) => !isDead) ?? []) {
    const around = (draft: Draft) => tree.start(draft.first) <= stretch.start && stretch.start < tree.end(draft.last);
    const from = drafts.findLast(around) ?? walk.current;
    const tokens = lex(tree.text, stretch);
    useNames(walk, tokens, from, undefined, Mark.unsure);
    for (const directive of tokens.filter(({ kind }) => kind === "directive")) {
      const [keyword, ...words] = partsOf(tree.text, directive);
      if (keyword?.text === "define" && words[0]) walk.alias(words[0].text, UNKNOWN, walk.outline);
      else if (keyword?.text !== "include") for (const { text } of words) tested.add(text);
      if (keyword?.text !== "include") useNames(walk, words, from, undefined, Mark.tested);
    }
    // A macro that stands where a declaration would may declare anything.
    const [first, second] = tokens;
    const isWhole = first && looksLikeMacro(first.text) && second?.text === "(" && !first.text.startsWith("_");
    if (isWhole && !from.shape && from.type !== "type" && tokens.at(-1)?.text === ")")
      walk.outline.dynamic.add(from.qualifiedName);
  }
  for (const use of mask?.optional.length ? walk.uses : []) {
    const at = use.text?.start ?? tree.start(use.node);
    if (!mask?.optional.some(({ start, end }) => start <= at && at < end)) continue;
    use.marks |= tested.has(use.term.step) ? Mark.tested : Mark.unsure;
  }
}
