// The types that LuaCATS comments give: `---@class`, `---@field`, `---@param`, `---@return` and `---@type`.
import { EXPORTS, Head } from "../../model/facts.ts";
import { documentedAs, firstOf, functionType } from "../../syntax/compound-terms.ts";
import { collectionOf, head, moduleNamed, qualify, step, type Term, UNKNOWN } from "../../syntax/scope.ts";
import type { Node } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";
import { readCommentType } from "../comment-types.ts";

/** A type ends at a space that is not in brackets, nor beside a bar. */
const TYPE = String.raw`((?:<[^<>]*(?:<[^<>]*>)?[^<>]*>|\([^()]*\)| ?\| ?|[^\s,<(|])+)`;
const CLASS = /^---\s?@class\s+(?:\(\w+\)\s*)?([\w.-]+)(?:\s*:\s*([\w.-]+))?/;
const FIELD = new RegExp(String.raw`^---\s?@field\s+(?:(?:public|protected|private|package)\s+)?(\w+)\??\s+${TYPE}`);
const PARAMETER = new RegExp(String.raw`^---\s?@param\s+(\w+)\??\s+${TYPE}`);
const TAGS = {
  return: new RegExp(String.raw`^---\s?@return\s+${TYPE}`),
  type: new RegExp(String.raw`^---\s?@type\s+${TYPE}`),
};

/** The lines with a tag among the comments right above a statement. */
export function annotationsOn({ tree }: Walk, statement: Node): string[] {
  const lines: string[] = [];
  let node = statement;
  // A block starts at its first statement, after that statement's comments.
  if (tree.type(tree.parent(node)) === "block" && tree.firstChild(tree.parent(node)) === node) node = tree.parent(node);
  for (let above = tree.previous(node); tree.isComment(above); above = tree.previous(node)) {
    if (!/^\n[ \t]*$/.test(tree.text.slice(tree.end(above), tree.start(node)))) break;
    const line = tree.source(above);
    if (line.includes("@")) lines.unshift(line);
    node = above;
  }
  return lines;
}

export function annotatedType(walk: Walk, lines: string[], tag: keyof typeof TAGS): Term {
  const [text] = lines.flatMap((line) => TAGS[tag].exec(line)?.[1] ?? []);
  return text ? instanceNamed(walk, text) : UNKNOWN;
}

export function annotatedParameters(walk: Walk, lines: string[]): Map<string, Term> {
  const tags = lines.map((line) => PARAMETER.exec(line)).filter((tag) => tag !== null);
  return new Map(tags.map(([, name = "", text = ""]) => [name, instanceNamed(walk, text)]));
}

/** Makes a table that is declared under `---@class` that class. */
export function nameTable(walk: Walk, lines: string[], table: Term): void {
  const name = lines.map((line) => CLASS.exec(line)?.[1]).findLast(Boolean);
  if (!name || !table.step.startsWith(Head.entry)) return;
  walk.addType(table.step.slice(Head.entry.length), head(Head.entry + classKey(name)));
  walk.outline.aliases.set(qualify(EXPORTS, classKey(name)), [table]);
}

/** Reads a comment at the top level. A `---@class` there holds the `---@field` lines below it. */
export function declareClass(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const [, name, base] = (tree.parent(node) === 0 && CLASS.exec(tree.source(node))) || [];
  if (!name) return;
  const key = classKey(name);
  walk.alias(
    qualify(EXPORTS, key),
    walk.inNamespace(key, () => undefined),
  );
  if (base) walk.addType(key, classNamed(walk, base));
  for (let line = tree.next(node); tree.isComment(line) && !CLASS.test(tree.source(line)); line = tree.next(line)) {
    const [, field, text = ""] = FIELD.exec(tree.source(line)) ?? [];
    const type = field && !text.startsWith("fun(") ? instanceNamed(walk, text) : UNKNOWN;
    if (field && type !== UNKNOWN) walk.alias(qualify(key, field), type);
  }
}

/** A class's name as one word that no source can spell. */
const classKey = (name: string): string => `@${name.replaceAll(".", "/")}`;

function instanceNamed(walk: Walk, text: string): Term {
  const list = /^fun\(([^()]*)\)/.exec(text)?.[1];
  if (list !== undefined) {
    const parameters = list
      .split(/,\s*(?=\w+\??:)/)
      .map((each) => instanceNamed(walk, each.replace(/^[^:]*:?\s*/, "")));
    return functionType(parameters, UNKNOWN);
  }
  const type = readCommentType(text, (name, items) => {
    if (name === "table") return items.length > 0 ? collectionOf(items.at(-1) ?? UNKNOWN) : UNKNOWN;
    return /[A-Z.]/.test(name) ? classNamed(walk, name) : UNKNOWN;
  });
  return type === UNKNOWN ? UNKNOWN : documentedAs(type);
}

/**
 * Classes are global, but we look for one only where it is likely: in this file, in the module that its name suggests,
 * and in those that the top level has required so far.
 */
function classNamed(walk: Walk, name: string): Term {
  const key = classKey(name);
  const found = `${key}?`;
  if (!walk.table.aliases.has(found) && !walk.outline.aliases.has(found)) {
    const required = walk.drafts[0]?.children.filter(({ type }) => type === "import").map((each) => each.name) ?? [];
    const suggested = [name.toLowerCase(), name.slice(0, Math.max(0, name.lastIndexOf(".")))].filter(Boolean);
    const elsewhere = [...new Set([...suggested, ...required])].map((module) => step(moduleNamed(module), key));
    walk.alias(found, firstOf([head(Head.entry + qualify(EXPORTS, key)), ...elsewhere]));
  }
  return head(Head.entry + found);
}
