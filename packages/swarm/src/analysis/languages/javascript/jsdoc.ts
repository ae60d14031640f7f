// The types that JSDoc comments give in JavaScript. TypeScript ignores them, and so do we.
import { documentedAs, firstOf } from "../../syntax/compound-terms.ts";
import { moduleNamed, step, type Term, UNKNOWN } from "../../syntax/scope.ts";
import type { Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { readCommentType } from "../comment-types.ts";
import { applied } from "./containers.ts";

/** What stands between a function and the comment that describes it. */
const CARRIERS =
  /^(variable_declarator|(lexical|variable)_declaration|(export|expression)_statement|assignment_expression|pair|field_definition)$/;
/** A type in braces, which may hold two more levels of them. */
const BRACED = String.raw`\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}`;
const TAGS = {
  returns: new RegExp(String.raw`@returns?\s*${BRACED}`),
  type: new RegExp(String.raw`@type\s*${BRACED}`),
};
const PARAMETER = new RegExp(String.raw`@param\s*${BRACED}\s*\[?([\w$.]+)`, "g");
const TYPEDEF = new RegExp(String.raw`@typedef\s*${BRACED}\s*([\w$]+)`, "g");
const IMPORT = /@import\s*\{([^{}]*)\}\s*from\s*["']([^"']+)/g;

/** The JSDoc comment of a function, or `""`. */
export function commentOn(walk: Walk, node: Node): string {
  let carrier = node;
  while (CARRIERS.test(walk.tree.type(walk.tree.parent(carrier)))) carrier = walk.tree.parent(carrier);
  return commentBefore(walk, carrier);
}

export function documentedType(walk: Walk, comment: string, tag: keyof typeof TAGS): Term {
  const text = comment && TAGS[tag].exec(comment)?.[1];
  return text ? documentedAs(readType(walk, text)) : UNKNOWN;
}

export function documentedParameter(walk: Walk, comment: string, parameter: Node): Term {
  if (!comment) return UNKNOWN;
  const { tree } = walk;
  const name = tree.source(tree.type(parameter) === "assignment_pattern" ? tree.firstChild(parameter) : parameter);
  for (const [, text = "", documented] of comment.matchAll(PARAMETER)) {
    if (documented === name) return documentedAs(readType(walk, text));
  }
  return UNKNOWN;
}

/** A value, or rather the `@type` in the comment before `node`, if that leads anywhere. */
export function castByComment(walk: Walk, node: Node, value: Term): Term {
  const type = documentedType(walk, commentBefore(walk, node), "type");
  return type === UNKNOWN ? value : firstOf([type, value]);
}

/** Binds the names that `@typedef` and `@import` give to types. Only comments can use them. */
export function declareTypes(walk: Walk, node: Node): undefined {
  const { tree, scope } = walk;
  if (!isJsDoc(walk, node)) return;
  const comment = tree.source(node);
  if (!comment.includes("@typedef") && !comment.includes("@import")) return;
  for (const [, text = "", name = ""] of comment.matchAll(TYPEDEF)) scope.hoist(typeKey(name), readType(walk, text));
  for (const [, list = "", specifier = ""] of comment.matchAll(IMPORT)) {
    for (const [, name = "", alias = name] of list.matchAll(/([\w$]+)(?:\s+as\s+([\w$]+))?/g)) {
      scope.hoist(typeKey(alias), step(moduleNamed(specifier), name));
    }
  }
}

const typeKey = (name: string): string => `(type ${name})`;

function commentBefore(walk: Walk, node: Node): string {
  // Nodes are numbered parents first, so those that start with this one come between it and the comment.
  let start = node;
  while (start > 0 && walk.tree.parent(start) === start - 1) start--;
  return isJsDoc(walk, start - 1) ? walk.tree.source(start - 1) : "";
}

function isJsDoc({ tree, path }: Walk, node: Node): boolean {
  return tree.isComment(node) && tree.text.startsWith("/**", tree.start(node)) && !/\.[cm]?tsx?$/.test(path);
}

function readType({ scope }: Walk, text: string): Term {
  return readCommentType(text, (name, items) => {
    const [, specifier, path = name] = /^import\(["'](.*)["']\)\.?(.*)$/.exec(name) ?? [];
    const words = path.split(".").filter(Boolean);
    if (specifier !== undefined) return words.reduce(step, moduleNamed(specifier));
    const [first = "", ...rest] = words;
    const declared = scope.holderOf(typeKey(first))?.hoisted?.get(typeKey(first));
    if (!declared && !/^[A-Z]/.test(words.at(-1) ?? "")) return UNKNOWN;
    return applied(first, rest.reduce(step, declared ?? scope.findHoisted(first)), items);
  });
}
