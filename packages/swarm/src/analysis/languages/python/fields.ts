import type { RecordShape } from "../../model/facts.ts";
import type { Parameter } from "../../model/signatures.ts";
import { instanceOf, type Term } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { useKey } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";

const DATACLASS = /^@\s*(dataclasses\.)?dataclass\b/;
/** These take their fields as keywords too, but by rules of their own. */
const LIBRARY_DECORATOR = /^@\s*(\w+\.)*(dataclass|define|frozen|mutable|attrs?\.s)\b/;
const LIBRARY_BASE = /^(\w+\.)*(BaseModel|BaseSettings|TypedDict|Struct)$/;
const LIBRARY_IMPORT = /from (pydantic|flax)/;
const NAMED_TUPLE = /^(\w+\.)?NamedTuple$/;
const PLAIN_BASE = /^(\w+\.)?(object|ABC|Generic|Protocol|NamedTuple)(\[|$)/;

/** What a call of a class must give, if its fields are its constructor's parameters. */
export function recordOf(tree: SyntaxTree, node: Node, decorators: Node[]): RecordShape | undefined {
  const marks = decorators.map((decorator) => tree.source(decorator));
  const bases = tree.children(tree.child(node, "superclasses")).map((base) => tree.source(base));
  const dataclass = marks.find((mark) => DATACLASS.test(mark));
  if (!dataclass && !bases.some((base) => NAMED_TUPLE.test(base))) {
    return marks.some((mark) => LIBRARY_DECORATOR.test(mark)) || bases.some((base) => LIBRARY_BASE.test(base))
      ? {}
      : undefined;
  }
  const isAltered = marks.some((mark) => mark !== dataclass && !/\b(final|total_ordering)$/.test(mark));
  if (isAltered || /\binit\s*=|\*\*/.test(dataclass ?? "") || tree.mentions(LIBRARY_IMPORT)) return {};

  const fields: Parameter[] = [];
  let isByKeyword = /kw_only\s*=\s*True/.test(dataclass ?? "");
  for (const statement of tree.children(tree.child(node, "body"))) {
    if (/^(if|try)_statement$/.test(tree.type(statement))) return {};
    const assignment = tree.type(statement) === "expression_statement" ? tree.first(statement) : statement;
    const type = tree.type(assignment) === "assignment" ? tree.source(tree.child(assignment, "type")) : "";
    const value = tree.source(tree.child(assignment, "right"));
    const options = /^(\w+\.)?field\(/.test(value) ? value : undefined;
    if (/\bKW_ONLY$/.test(type)) isByKeyword = true;
    else if (type && !/\bClassVar\b/.test(type) && !/\binit\s*=\s*False/.test(options ?? "")) {
      const keywordOnly = /kw_only\s*=\s*(\w+)/.exec(options ?? "")?.[1];
      fields.push({
        name: tree.source(tree.firstChild(assignment)),
        optional: (options ? /\bdefault|\*\*/.test(options) : value !== "") || undefined,
        by: (keywordOnly ? keywordOnly === "True" : isByKeyword) ? "keyword" : "either",
      });
    }
  }
  return { fields, plainBases: bases.filter((base) => PLAIN_BASE.test(base)).length };
}

/** The keywords in a call of a class may name its fields. */
export function useKeywords(walk: Walk, callee: Node, type: Term, list: Node): void {
  const { tree } = walk;
  if (!/^(_*[A-Z]|cls$)/.test(tree.source(tree.lastLeaf(callee)))) return;
  for (const argument of tree.children(list)) {
    if (tree.type(argument) === "keyword_argument") useKey(walk, instanceOf(type), tree.firstChild(argument));
  }
}

/** `case Point(x=0)` reads the field x. */
export function classPattern(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const [name = NONE, ...patterns] = tree.children(node);
  const instance = instanceOf(walk.visit(name));
  for (const pattern of patterns) {
    const inner = tree.type(pattern) === "keyword_pattern" ? pattern : tree.first(pattern);
    if (tree.type(inner) !== "keyword_pattern") walk.visit(pattern);
    else {
      walk.useMember(instance, NONE, tree.firstChild(inner));
      walk.visitChildren(inner, tree.firstChild(inner));
    }
  }
}
