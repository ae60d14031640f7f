// Where Python code says that what we read is not all there is, or that it expects a use to fail.
import { guardLines } from "../../syntax/mark-uses.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import type { Walk } from "../../syntax/walk.ts";

const MAKES_GLOBALS =
  /\bglobals\(\)|\bmodules\[__name__|\b(?:__path__|global_enum|_convert_)\b|^(?:def )?__getattr__\b|^ {0,4}(?:exec\(|(?:locals|vars)\(\)[.[])/m;
const MAKES_MEMBERS = /\b__getattr(ibute)?__\b|\b(setattr|__setattr__|vars)\((self|cls)\b|\.__dict__\b/;
const SILENCED = /# *(?:type|pyright|ty): *ignore/g;
const WRONG_USE = /\b(TypeError|AttributeError|NameError)\b/;
const WRONG_IMPORT = /\b(ImportError|ModuleNotFoundError|(Base)?Exception)\b|^except\s*$/;

/** The decorators that leave a function's parameters as they are. */
const TRANSPARENT =
  /^(staticmethod|classmethod|abstract\w+|\w*property|[gs]etter|deleter|overload|override|final|deprecated|(lru_)?cache|(async)?contextmanager|no_type_check)$/;

export function readModule(walk: Walk, node: Node): undefined {
  if (MAKES_GLOBALS.test(walk.tree.text)) walk.outline.dynamic.add("");
  guardLines(walk, SILENCED, 0);
  walk.visitChildren(node);
}

export function makesMembers(tree: SyntaxTree, body: Node): boolean {
  return MAKES_MEMBERS.test(tree.source(body));
}

export function isWrapped(decoratorNames: string[]): true | undefined {
  return decoratorNames.some((name) => !TRANSPARENT.test(name)) || undefined;
}

/** Whether a definition lies in an `except`, where it stands in for a library's, whose parameters we do not know. */
export function isFallback(tree: SyntaxTree, node: Node): true | undefined {
  for (let at = node; at !== NONE; at = tree.parent(at)) if (tree.type(at) === "except_clause") return true;
  return undefined;
}

/** Whether it is the `__new__` of an enum or a metaclass, which a call of the class does not come to. */
export function makesMembersOrClasses(tree: SyntaxTree, name: string, definition: Node): true | undefined {
  if (name !== "__new__") return undefined;
  const bases = tree.child(tree.parent(tree.parent(definition)), "superclasses");
  return (
    /(Enum|Flag|Meta|\btype)\b/.test(tree.source(bases)) ||
    /@_?\w*enum\b/.test(decoratorsOfClass(tree, definition)) ||
    undefined
  );
}

function decoratorsOfClass(tree: SyntaxTree, method: Node): string {
  const owner = tree.parent(tree.parent(method));
  const whole = tree.parent(owner);
  return tree.type(whole) === "decorated_definition" ? tree.text.slice(tree.start(whole), tree.start(owner)) : "";
}

/** Whether a method's body only says that another class supplies it. */
export function isPlaceholder(tree: SyntaxTree, body: Node): true | undefined {
  return /^(\.\.\.$|raise NotImplementedError\b)/.test(tree.source(tree.children(body).at(-1) ?? NONE)) || undefined;
}

export function tryStatement(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  for (const clause of tree.children(node)) {
    if (!tree.type(clause).startsWith("except")) continue;
    const [caught = ""] = tree.source(clause).split(":", 1);
    guardAgainst(walk, caught, tree.child(node, "body"));
    // The handler is there for when the project is not as we see it.
    if (/ImportError|ModuleNotFoundError/.test(caught)) walk.guard(clause, true);
  }
  walk.visitChildren(node);
}

export function withStatement(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const clause = tree.source(tree.first(node));
  if (/raises|suppress/i.test(clause)) guardAgainst(walk, clause, tree.child(node, "body"));
  walk.visitChildren(node);
}

export function ifStatement(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  if (/\bhasattr\(/.test(tree.source(tree.first(node)))) walk.guard(node);
  walk.visitChildren(node);
}

/** `assertRaises(TypeError, lambda: f())` */
export function guardArguments(walk: Walk, calleeName: string, list: Node): void {
  const { tree } = walk;
  if (calleeName.startsWith("assertRaises") || calleeName === "raises")
    guardAgainst(walk, tree.source(tree.first(list)), list);
}

function guardAgainst(walk: Walk, errors: string, node: Node): void {
  if (WRONG_USE.test(errors)) walk.guard(node);
  else if (WRONG_IMPORT.test(errors)) walk.guard(node, true);
}
