import { type DefinitionKind, EXPORTS, Head, Mark } from "../../model/facts.ts";
import { each, type Handler } from "../../syntax/rules.ts";
import { head, instanceOf, OUTSIDE, qualify, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { declareVariable, MAX_KEYS } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { noteClass, noteFunction, noteMember, noteType, overloadedShape } from "./contracts.ts";
import { bindPattern, CLASS, enterClass, isFunction, readFunction, shapeOf, THIS } from "./functions.ts";
import { castByComment } from "./jsdoc.ts";
import { keyName } from "./keys.ts";
import { isTypeScript, recordOf, useTypedLiteral } from "./literals.ts";
import { declare, exportName, requiredBy } from "./modules.ts";
import { nameOf, overloadsOf, type Place, placeOf, readDecorators } from "./places.ts";
import { readValue } from "./values.ts";

/** Calls that give back, in effect, the function that they are given. */
const FUNCTION_WRAPPERS = /^(React\.)?(memo|forwardRef|useCallback|observer)$/;

export const declarationHandlers: Record<string, Handler> = {
  ...each("arrow_function function_expression generator_function class object", (walk, node) => {
    const { tree } = walk;
    const parent = tree.parent(node);
    if (tree.type(parent) === "export_statement") {
      const nameNode = tree.child(node, "name");
      return namedValue(walk, node, { ...placeOf(tree, node), name: tree.source(nameNode) || "default", nameNode });
    }
    // The methods of an object that a function returns are named after that function.
    if (tree.type(node) === "object" && tree.type(parent) === "return_statement" && walk.current.shape) {
      return returnedObject(walk, node);
    }
    if (tree.type(node) === "class") return walk.inScope("function", () => unnamedClass(walk, node));
    return tree.type(node) === "object" ? walk.visitChildren(node) : readFunction(walk, node);
  }),
  method_definition: (walk, node) => readFunction(walk, node),
  ...each("method_signature abstract_method_signature", (walk, node) => readFunction(walk, node)),

  ...each("function_declaration generator_function_declaration function_signature", (walk, node) => {
    const overloads = overloadsOf(walk.tree, node);
    if (overloads) declare(walk, node, nameOf(walk.tree, node), defineFunction(walk, node, overloads));
  }),
  ...each("class_declaration abstract_class_declaration", (walk, node) => {
    declare(walk, node, nameOf(walk.tree, node), defineClass(walk, node, placeOf(walk.tree, node)));
  }),
  interface_declaration: (walk, node) => defineType(walk, node, "interface"),
  type_alias_declaration: (walk, node) => defineType(walk, node, "type"),
  enum_declaration(walk, node) {
    const body = walk.tree.child(node, "body");
    const declaration = { type: "enum", kind: "class", body, ...placeOf(walk.tree, node) } as const;
    declare(
      walk,
      node,
      declaration.name,
      walk.define(declaration, (own) => readVariants(walk, body, own)),
    );
  },
  ...each("internal_module module", (walk, node) => {
    const name = keyName(walk.tree, walk.tree.child(node, "name"));
    const qualifiedName = qualify(walk.owner, name);
    walk.inNamespace(qualifiedName, () => walk.visitField(node, "body"));
    declare(walk, node, name, head(Head.entry + qualifiedName));
  }),
  variable_declarator: variable,
  assignment_expression: assignment,
};

function readVariants(walk: Walk, body: Node, own: string): void {
  const { tree } = walk;
  for (const variant of tree.children(body)) {
    const name = tree.type(variant) === "enum_assignment" ? nameOf(tree, variant) : keyName(tree, variant);
    walk.alias(qualify(own, name), OUTSIDE);
    declareVariable(walk, own, name, tree.child(variant, "value"));
    walk.visitField(variant, "value");
  }
}

function variable(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const list = tree.parent(node);
  const target = tree.firstChild(node);
  const value = tree.child(node, "value");
  const type = tree.child(node, "type");
  const scope = tree.type(list) === "variable_declaration" ? walk.scope.nearest("function") : walk.scope;
  const isAlone = tree.children(list).length === 1 && !tree.type(tree.parent(list)).startsWith("for");
  const place = { ...placeOf(tree, isAlone ? list : node), name: tree.source(target), nameNode: target };

  function read(): void {
    const isName = tree.type(target) === "identifier";
    const named = isName ? namedValue(walk, value, place, type) : undefined;
    const term = named ?? castByComment(walk, place.first, readValue(walk, value));
    const isConstruct = named !== undefined && tree.type(unwrap(tree, value)) !== "object";
    const declared = type === NONE || isConstruct ? undefined : walk.visitType(type);
    if (declared) useTypedLiteral(walk, value, declared, type);
    // What is only declared may be declared anywhere else as well.
    const isTopLevel = !scope.parent && !isConstruct && tree.type(tree.parent(list)) !== "ambient_declaration";
    for (const [name, bound] of bindPattern(walk, target, declared ?? term, scope)) {
      exportName(walk, list, name, bound);
      if (isTopLevel) declareVariable(walk, "", name, ...(isName ? [type, value] : []));
    }
  }

  const specifier = requiredBy(tree, value);
  if (specifier === undefined) read();
  else walk.defineImport(place.last, specifier, read);
}

/** Reads `module.exports = …`, `exports.name = …`, `Class.prototype.name = …` and the like. */
function assignment(walk: Walk, node: Node): Term | undefined {
  const { tree } = walk;
  const left = tree.firstChild(node);
  const right = tree.child(node, "right");
  const path = /^(module\.exports|[\w$]+)(?:\.prototype)?(?:\.([\w$#]+))?$/.exec(tree.source(left));
  const [, object = "", member] = path ?? [];
  const isExport = object === "module.exports" || (object === "exports" && member !== undefined);
  const isTop = walk.current.index === 0 && (isExport || member !== undefined) && object !== "this";

  let statement = node;
  while (tree.type(tree.parent(statement)) === "assignment_expression") statement = tree.parent(statement);
  statement = tree.parent(statement);
  let term: Term | undefined;
  if (isTop && tree.type(statement) === "expression_statement") {
    const nameNode = member === undefined ? tree.child(right, "name") : tree.lastLeaf(left);
    const name = tree.source(nameNode) || (tree.type(right) === "object" ? "exports" : "default");
    const owner = isExport ? undefined : qualify(walk.owner, object);
    term = namedValue(walk, right, { name, nameNode, owner, first: statement, last: statement, head: statement });
  }
  if (!term && tree.type(left) === "member_expression") walk.mark(walk.visit(left), Mark.assigned);
  else if (!term) walk.visit(left);
  term ??= castByComment(walk, statement, readValue(walk, right));
  if (tree.type(left) === "identifier") walk.narrowings.forget(object);

  if (isExport) {
    walk.alias(member === undefined ? EXPORTS : qualify(EXPORTS, member), term, walk.outline);
    if (member) declareVariable(walk, EXPORTS, member, right);
  } else if (tree.type(left) === "identifier") walk.scope.holderOf(object)?.hoist(object, term);
  else if (object === "this" && member && walk.scope.find(THIS) !== UNKNOWN) setField(walk, member, term, right);
  else if (member && !isTypeScript(walk)) {
    // `Parser.defaults = …` adds to a class or an object of this file.
    const holder = walk.scope.holderOf(object)?.hoisted?.get(object);
    const isNew = holder?.length === 1 && holder.step.startsWith(Head.entry) && !term.step.startsWith(Head.entry);
    if (isNew) walk.addField(holder.step.slice(Head.entry.length), member, UNKNOWN);
  }
  return term;
}

/** In JavaScript, `this.name = …` makes a field. In TypeScript it can only say more of one that is declared. */
function setField(walk: Walk, name: string, term: Term, value: Node): void {
  const type = walk.scope.find(CLASS).step;
  if (!type.startsWith(Head.entry)) return;
  const owner = type.slice(Head.entry.length);
  if (!isTypeScript(walk)) {
    walk.addField(owner, name, term);
    declareVariable(walk, owner, name, value);
  } else if (walk.variables.has(qualify(owner, name))) walk.alias(qualify(owner, name), term);
}

/** Reads a value that is given a name, if it is a function, a class or an object. */
export function namedValue(walk: Walk, wrapped: Node, place: Place, annotation = NONE): Term | undefined {
  const { tree } = walk;
  const node = unwrap(tree, wrapped);
  // Whatever wraps the value, such as `satisfies Options`.
  const around = () => node !== wrapped && walk.visitChildren(wrapped, ancestorBelow(tree, node, wrapped));
  if (tree.type(node) === "class") return defineClass(walk, node, place);
  if (tree.type(node) === "object") {
    const cast = tree.parent(node);
    const [, type] = /^(as|satisfies)_expression$/.test(tree.type(cast)) && cast === wrapped ? tree.children(cast) : [];
    if (type === undefined) around();
    else useTypedLiteral(walk, node, walk.visitType(type), tree.type(cast) === "as_expression" ? NONE : type);
    return readMembers(walk, node, qualify(place.owner ?? walk.owner, place.name));
  }
  if (!isFunction(tree, node)) return undefined;
  const type = place.owner === undefined ? "function" : "method";
  const declaration = { type, kind: "function", body: tree.child(node, "body"), shape: shapeOf(walk, node) } as const;
  // Its callers go by the type that it is given, not by its own parameters.
  if (annotation !== NONE || tree.type(wrapped) === "as_expression") declaration.shape.isWrapped = true;
  return walk.define({ ...declaration, ...place }, (own) => {
    if (annotation !== NONE) walk.expected.set(node, walk.visitType(annotation));
    around();
    readFunction(walk, node, { own, holder: place.owner });
  });
}

/** Reads the object in `return { … }`. Whoever can call the function can reach its members. */
function returnedObject(walk: Walk, node: Node): Term {
  const { tree, owner } = walk;
  for (const member of walk.outline.definitions.has(owner) ? tree.children(node) : []) {
    const isShorthand = tree.type(member) === "shorthand_property_identifier";
    walk.escaping.add(qualify(owner, isShorthand ? tree.source(member) : nameOf(tree, member)));
  }
  return instanceOf(readMembers(walk, node, owner));
}

export function unwrap(tree: SyntaxTree, wrapped: Node): Node {
  for (let node = wrapped; ; ) {
    const type = tree.type(node);
    if (/^(parenthesized|as|satisfies)_expression$/.test(type)) node = tree.first(node);
    else if (type === "call_expression" && FUNCTION_WRAPPERS.test(tree.source(tree.firstChild(node)))) {
      node = tree.first(tree.child(node, "arguments"));
    } else return node;
  }
}

function ancestorBelow(tree: SyntaxTree, node: Node, top: Node): Node {
  let ancestor = node;
  while (tree.parent(ancestor) !== top) ancestor = tree.parent(ancestor);
  return ancestor;
}

function defineFunction(walk: Walk, node: Node, overloads: Node[], holder?: string): Term {
  const { tree } = walk;
  const isAccessor = tree.hasToken(node, "get") || tree.hasToken(node, "set");
  const kind: DefinitionKind = isAccessor ? "property" : "function";
  const place = placeOf(tree, node);
  const first = placeOf(tree, overloads[0] ?? node).first;
  const declaration = {
    kind,
    body: tree.child(node, "body"),
    shape: overloadedShape(walk, node, overloads),
    ...place,
    first,
  };
  return walk.define({ type: holder === undefined ? "function" : "method", ...declaration }, (own) => {
    readDecorators(walk, place.first, node);
    noteFunction(walk, node, own);
    for (const overload of overloads) readFunction(walk, overload, { holder });
    readFunction(walk, node, { own, holder, isStatic: tree.hasToken(node, "static") });
  });
}

function defineClass(walk: Walk, node: Node, place: Place): Term {
  const { tree } = walk;
  const body = tree.child(node, "body");
  return walk.define({ type: "class", kind: "class", body, ...place }, (own) => {
    readDecorators(walk, place.first, node);
    noteClass(walk, node, own);
    walk.inScope("block", () => {
      if (tree.type(node) === "class") walk.scope.hoist(nameOf(tree, node), head(Head.entry + own));
      walk.visitField(node, "type_parameters");
      for (const clause of tree.children(tree.childOfType(node, "class_heritage"))) {
        for (const base of tree.type(clause).endsWith("_clause") ? tree.children(clause) : [clause]) {
          if (tree.type(base) === "type_arguments") walk.visit(base);
          else walk.visitBase(own, base);
        }
      }
      enterClass(walk, own);
      readMembers(walk, body, own);
    });
  });
}

function unnamedClass(walk: Walk, node: Node): undefined {
  walk.scope.set(CLASS, UNKNOWN);
  walk.scope.set(THIS, UNKNOWN);
  walk.scope.hoist(nameOf(walk.tree, node), UNKNOWN);
  walk.visitChildren(node);
}

function defineType(walk: Walk, node: Node, type: "interface" | "type"): undefined {
  const { tree } = walk;
  const body = tree.child(node, type === "type" ? "value" : "body");
  const place = placeOf(tree, node);
  // An alias's value is its signature, unless that is a list of members.
  const hasMembers = type === "interface" || tree.type(body) === "object_type";
  const term = walk.define({ type, kind: "type", body: hasMembers ? body : NONE, ...place }, (own) => {
    noteType(walk, node, own);
    walk.inScope("block", () => {
      enterClass(walk, own);
      walk.visitField(node, "type_parameters");
      for (const base of tree.children(tree.childOfType(node, "extends_type_clause"))) walk.visitBase(own, base);
      const record = recordOf(tree, node, body);
      if (record) walk.table.records.set(own, record);
      const parts = [body];
      for (const part of parts) {
        if (tree.type(part) === "intersection_type") parts.push(...tree.children(part));
        else if (hasMembers || tree.type(part) === "object_type") readMembers(walk, part, own);
        else walk.addType(own, walk.visitAs("type", part));
      }
    });
  });
  declare(walk, node, place.name, term);
}

/** Reads the body of a class, an interface or an object, whose qualified name is `holder`. */
function readMembers(walk: Walk, body: Node, holder: string): Term {
  const { tree } = walk;
  walk.inNamespace(holder, () => {
    const members = tree.children(body);
    if (members.length > MAX_KEYS && tree.type(body) === "object") walk.table.dynamic.add(holder);
    for (const member of members) walk.run(() => readMember(walk, member, holder), member);
  });
  return head(Head.entry + holder);
}

function readMember(walk: Walk, node: Node, holder: string): undefined {
  const { tree } = walk;
  const type = tree.type(node);
  if (type === "decorator") return;
  noteMember(walk, node, holder);
  const isComputed =
    tree.type(tree.firstChild(node)) === "computed_property_name" && !tree.source(node).startsWith("[Symbol.");
  if (isComputed || type === "index_signature" || type === "spread_element") walk.table.dynamic.add(holder);
  if (type === "method_definition" || type.endsWith("method_signature")) {
    const overloads = overloadsOf(tree, node);
    if (overloads) defineFunction(walk, node, overloads, holder);
  } else if (type === "shorthand_property_identifier") {
    walk.alias(qualify(holder, tree.source(node)), walk.visit(node));
  } else if (type === "spread_element") {
    walk.addType(holder, walk.visit(tree.first(node)));
  } else if (/^(pair|property_signature|(public_)?field_definition)$/.test(type)) {
    const place = { ...placeOf(tree, node), owner: holder };
    const annotation = tree.child(node, "type");
    const value = tree.child(node, "value");
    if (tree.type(place.nameNode) === "computed_property_name") walk.visit(place.nameNode);
    readDecorators(walk, place.first, node);
    // Data may hold thousands of objects, which are not worth a name each.
    const isData = tree.type(value) === "object" && !holdsFunction(tree, value);
    const isNamed = type !== "pair" || (walk.table === walk.outline && !walk.table.dynamic.has(holder));
    if (isNamed && !isFunction(tree, value)) declareVariable(walk, holder, place.name, annotation, value);
    if (!isData && namedValue(walk, value, place, annotation)) return;
    const assigned = castByComment(walk, node, readValue(walk, value));
    const term = annotation === NONE ? assigned : walk.visitType(annotation);
    if (annotation !== NONE) useTypedLiteral(walk, value, term, annotation);
    if (isNamed || term.base || term.scope) walk.alias(qualify(holder, place.name), term);
  } else walk.visit(node);
}

function holdsFunction(tree: SyntaxTree, object: Node): boolean {
  for (let node = object; node < tree.skip(object); node++) {
    if (isFunction(tree, node) || tree.type(node) === "method_definition") return true;
  }
  return false;
}
