// C spells a type around the name that it declares, as in `char *(*names[4])(int)`.
import { overloadOf } from "../../model/overloads.ts";
import { Primitive } from "../../model/parameter.ts";
import type { Parameter, Shape } from "../../model/signatures.ts";
import { collectionOf, instanceOf, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { hashText } from "../../syntax/tokens.ts";
import type { Walk } from "../../syntax/walk.ts";
import { BUILT_IN_TYPES, looksLikeMacro } from "./keywords.ts";

export interface Declarator {
  /** NONE for a parameter without one. */
  name: Node;
  /** What stands around the name, from the outside in. */
  layers: Node[];
  /** The layer that has the parameters, if it declares a function and not a pointer to one. */
  callable: Node;
}

const NUMBER = /^(?:(?:un)?signed|char|short|int|long|float|double|"s?size_t"|"u?int\d+_t"| )+$/;

export function readDeclarator(tree: SyntaxTree, node: Node): Declarator {
  const layers: Node[] = [];
  let name = node;
  while (tree.type(name).endsWith("_declarator") && tree.type(name) !== "structured_binding_declarator") {
    if (!/^(?:parenthesized|attributed|init)_/.test(tree.type(name))) layers.push(name);
    const isUnlabelled = /parenthesized|attributed|reference|variadic/.test(tree.type(name));
    const inner = tree.children(name).find((child) => /declarator$|identifier$|_name$/.test(tree.type(child)));
    name = isUnlabelled ? (inner ?? NONE) : tree.child(name, "declarator");
  }
  // `operator bool() const` holds its own parameters.
  let last = name;
  while (tree.type(last) === "qualified_identifier") last = tree.child(last, "name");
  if (tree.type(last) === "operator_cast")
    layers.push(readDeclarator(tree, tree.child(last, "declarator")).layers.at(-1) ?? NONE);
  const innermost = layers.at(-1) ?? NONE;
  return { name, layers, callable: tree.type(innermost).endsWith("function_declarator") ? innermost : NONE };
}

/** A pointer counts as a collection of what it points at, so `->`, `*` and `[]` all take an element. */
export function layered(tree: SyntaxTree, type: Term, layers: Node[]): Term {
  return layers.reduce((term, layer) => {
    if (term === UNKNOWN || tree.type(layer).endsWith("function_declarator")) return UNKNOWN;
    return /pointer|array/.test(tree.type(layer)) ? collectionOf(term) : term;
  }, type);
}

export function declaredValue(tree: SyntaxTree, type: Term, layers: Node[]): Term {
  return type === UNKNOWN ? UNKNOWN : layered(tree, instanceOf(type), layers);
}

/** Reads the sizes of arrays and the parameters of pointers to functions. */
export function visitLayers(walk: Walk, layers: Node[]): void {
  for (const layer of layers) {
    walk.visitField(layer, "size");
    walk.inScope("block", () => walk.visitField(layer, "parameters"));
  }
}

/** `declaration` has the result's type. C has no overloads, and its `()` leaves the parameters unsaid. */
export function shapeOf(tree: SyntaxTree, declaration: Node, { layers, callable }: Declarator, isC: boolean): Shape {
  const list = tree.child(callable, "parameters");
  const nodes = tree
    .children(list)
    .filter((node) => !tree.is(node, "void") && tree.type(node) !== "variadic_parameter");
  const types = nodes.map((node) =>
    spell(tree, node, readDeclarator(tree, tree.child(node, "declarator")).layers, true),
  );
  const parameters = nodes.map((node, at): Parameter => {
    const type = types[at] ?? "";
    const name = tree.type(node) === "identifier" ? node : readDeclarator(tree, tree.child(node, "declarator")).name;
    const primitive = NUMBER.test(type)
      ? Primitive.number
      : /^(?:const )?char\*$/.test(type)
        ? Primitive.text
        : undefined;
    return {
      name: tree.source(name),
      type: looseHash(type),
      primitive,
      ...(tree.type(node).startsWith("optional_") && { optional: true }),
      ...(tree.type(node).startsWith("variadic_") && { by: "rest" }),
    };
  });
  const isVariadic = tree.hasToken(list, "...") || tree.childOfType(list, "variadic_parameter") !== NONE;
  const isUnsaid = isC && tree.children(list).length === 0 && !isVariadic;
  if (isVariadic || isUnsaid) parameters.push({ name: "", by: "rest" });
  const result = spell(tree, declaration, layers.slice(0, -1), false);
  const isMacro = (node: Node) => looksLikeMacro(tree.source(node).replace(/\(.*/s, ""));
  const isWrapped = nodes.some(isMacro) || /^\s*#/m.test(tree.source(list));
  const isConst = tree.children(callable).some((child) => tree.is(child, "const"));
  const labels = types.map((type) => type.replaceAll('"', ""));
  const isOldStyle = nodes.some((node) => tree.type(node) === "identifier");
  return {
    parameters,
    // Nothing can have used the result of a function that had none.
    result: result === "void" ? undefined : looseHash(result),
    ...(isWrapped && { isWrapped }),
    ...(!isC && { overload: overloadOf(isVariadic ? [...labels, "..."] : labels) }),
    head: {
      result: result === "auto" ? "" : result,
      ...(!isUnsaid && !isOldStyle && !isWrapped && { parameters: isVariadic ? [...types, "..."] : types }),
      ...(isConst && { isConst }),
    },
  };
}

/** One spelling for each type, as far as one file can tell. A name's qualifiers are left out. */
function spell(tree: SyntaxTree, declaration: Node, layers: Node[], isParameter: boolean): string {
  const isConst = (node: Node) =>
    tree.children(node).some((child) => tree.type(child) === "type_qualifier" && tree.is(child, "const"));
  const written = tree
    .source(tree.child(declaration, "type"))
    .replace(/\/\*.*?\*\/|\b(?:struct|union|enum|class|typename)\b|\w*\s*::/gs, "");
  const words = written.trim().split(/\s+/);
  const sized = words.filter((word) => word !== "int" && (word !== "signed" || words.includes("char")));
  const base = words.every((word) => !word || BUILT_IN_TYPES.has(word))
    ? sized.sort().join(" ") || (written && "int")
    : `"${words.join("")}"`;
  const marks = layers.map((layer, at) => {
    const [type, isInnermost] = [tree.type(layer), at === layers.length - 1];
    if (type.includes("reference")) return tree.source(tree.firstChild(layer));
    if (type.includes("function")) return isInnermost ? "()*" : "()";
    if (type.includes("array")) return isInnermost && isParameter ? "*" : "[]";
    return isConst(layer) && !isInnermost ? "*const" : "*";
  });
  return (isConst(declaration) && layers.length > 0 ? "const " : "") + base + marks.join("");
}

/** A call converts one number to another by itself, and does not mind `const` or a reference. */
function looseHash(type: string): number | undefined {
  const loose = NUMBER.test(type) || type === "bool" ? "number" : type.replace(/\bconst ?|&/g, "");
  return loose === "" || loose === "auto" ? undefined : hashText(loose, 0, loose.length) >>> 8;
}
