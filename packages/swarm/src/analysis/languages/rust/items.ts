import type { Shape } from "../../model/signatures.ts";
import { primitiveOf } from "../../syntax/primitives.ts";
import { each, type Handler } from "../../syntax/rules.ts";
import {
  boundedBy,
  definitionNamed,
  instanceOf,
  moduleNamed,
  qualify,
  type Term,
  UNKNOWN,
} from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { declareVariable } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { attributesOf, isRewritten, makesItems } from "./attributes.ts";
import { noteItems } from "./contracts.ts";
import { readFields, readVariants } from "./fields.ts";
import { FILE_MODULE, PATH_MODULE } from "./module-lookup.ts";
import { bindPattern, readPath } from "./paths.ts";
import { PRIMITIVES, resultHash, typeHash } from "./types.ts";

export const itemHandlers: Record<string, Handler> = {
  ...each("source_file declaration_list", readItems),
  ...each("function_item function_signature_item", (walk, node) => {
    walk.bindDefinition(nameOf(walk.tree, node), defineFunction(walk, node));
  }),
  ...each("struct_item union_item", (walk, node) => defineType(walk, node, "struct")),
  enum_item: (walk, node) => defineType(walk, node, "enum"),
  trait_item: (walk, node) => defineType(walk, node, "trait"),
  type_item: (walk, node) => defineType(walk, node, "type"),
  impl_item: (walk, node) => defineImpl(walk, node, new Set()),
  ...each("const_item static_item", (walk, node) => {
    walk.bind(nameOf(walk.tree, node), walk.visitType(walk.tree.child(node, "type")));
    declareConstant(walk, node, walk.scope.isShared ? walk.scope.owner : walk.owner);
    walk.visitField(node, "value");
  }),
  macro_definition(walk, node) {
    // A `use` can name it. Its name hides no function, so only the outline learns of it.
    if (walk.scope.isShared) walk.alias(qualify(walk.scope.owner, nameOf(walk.tree, node)), UNKNOWN);
  },
  mod_item: module,
  use_declaration(walk, node) {
    const { tree } = walk;
    const argument = tree.child(node, "argument");
    const name = tree
      .source(argument)
      .replace(/(::)?\s*\{.*|\s+as\s.*/s, "")
      .replace(/\s+/g, "");
    walk.defineImport(node, name || "{…}", () => readUse(walk, argument), placeOf(tree, node).first);
  },
  extern_crate_declaration(walk, node) {
    const { tree } = walk;
    const name = nameOf(tree, node);
    const bind = () => {
      const term = walk.use(moduleNamed(name), tree.child(node, "name"), "import");
      walk.bind(tree.source(tree.child(node, "alias")) || name, term);
    };
    walk.defineImport(node, name, bind, placeOf(tree, node).first);
  },
};

/** Reads a module's items, having first found which methods more than one of its impls give to the same type. */
function readItems(walk: Walk, list: Node): undefined {
  const { tree } = walk;
  const items = tree.children(list);
  const seen = new Set<string>();
  const repeated = new Set<string>();
  for (const impl of items.filter((item) => tree.type(item) === "impl_item")) {
    for (const member of tree.children(tree.child(impl, "body"))) {
      const key = `${typeName(tree, tree.child(impl, "type"))}.${nameOf(tree, member)}`;
      (seen.has(key) ? repeated : seen).add(key);
    }
  }
  for (const item of items) {
    if (walk.scope.isShared && makesItems(tree, item, items)) walk.table.dynamic.add(walk.scope.owner);
    if (tree.type(item) === "impl_item") walk.run(() => defineImpl(walk, item, repeated), item);
    else walk.visit(item);
  }
}

function defineFunction(walk: Walk, node: Node, owner?: string): Term {
  const { tree, table } = walk;
  const all = tree.children(tree.child(node, "parameters")).filter((each) => tree.type(each) !== "attribute_item");
  const [first = NONE] = all;
  const hasSelf = tree.type(first) === "self_parameter" || tree.is(tree.child(first, "pattern"), "self");
  const parameters = hasSelf ? all.slice(1) : all;
  const result = tree.child(node, "return_type");
  const modifiers = tree.source(tree.childOfType(node, "function_modifiers")).match(/async|unsafe/g) ?? [];
  // Whether it borrows or takes its receiver matters to callers. Whether it changes its own copy does not.
  const receiver = hasSelf ? [tree.source(first).replace(/^mut\b|'\w+|\s/g, "")] : [];
  const shape: Shape = {
    parameters: parameters.map((parameter) => ({
      name: /^_?(\w+)$/.exec(tree.source(tree.child(parameter, "pattern")))?.[1] ?? "",
      type: typeHash(tree.source(tree.child(parameter, "type"))),
      primitive: primitiveOf(tree.source(tree.child(parameter, "type")), PRIMITIVES),
      by: tree.type(parameter) === "variadic_parameter" ? "rest" : undefined,
    })),
    result: resultHash(tree, node),
    manner: [...modifiers, ...receiver].join(" ") || undefined,
    isWrapped: isRewritten(tree, node) ?? (tree.source(tree.child(node, "parameters")).includes("#[cfg") || undefined),
  };
  const place = placeOf(tree, node);
  const isTest = /#\[\s*(\w+::)*(test|rstest|bench|test_case)\b/.test(
    tree.text.slice(tree.start(place.first), tree.start(node)),
  );
  const type = owner === undefined ? "function" : "method";

  return walk.define({ type, kind: hasSelf ? "method" : "function", owner, shape, isTest, ...place }, (own) => {
    walk.inScope("function", () => {
      readGenerics(walk, node);
      if (result !== NONE) walk.addType(own, walk.visitType(result), table);
      if (hasSelf) walk.scope.set("self", instanceOf(walk.scope.findHoisted("Self")));
      const types = parameters.map((parameter) => {
        const type = walk.visitType(tree.child(parameter, "type"));
        bindPattern(walk, tree.type(parameter) === "parameter" ? tree.child(parameter, "pattern") : parameter, type);
        return type;
      });
      // A closure can only be passed for a bound such as `Fn(&Job)`.
      if (/\bFn(Mut|Once)?\(/.test(tree.text.slice(tree.start(node), tree.start(place.body) || tree.end(node)))) {
        table.parameters.set(own, types);
      }
      walk.visit(place.body);
    });
  });
}

/** A type parameter has the methods of its first bound that may be the project's own. */
function readGenerics(walk: Walk, node: Node): void {
  const { tree } = walk;
  const declared = tree.children(tree.child(node, "type_parameters"));
  for (const parameter of declared) walk.scope.hoist(nameOf(tree, parameter), UNKNOWN);
  for (const parameter of [...declared, ...tree.children(tree.childOfType(node, "where_clause"))]) {
    const name = nameOf(tree, parameter) || tree.source(tree.child(parameter, "left"));
    walk.visitField(parameter, "default_type");
    for (const bound of tree.children(tree.child(parameter, "bounds"))) {
      const term = walk.visit(bound);
      const isUseful = term !== UNKNOWN && !walk.rules.builtins.has(typeName(tree, bound));
      if (isUseful && walk.scope.hoisted?.has(name)) walk.scope.hoist(name, boundedBy(term));
    }
  }
}

function defineType(walk: Walk, node: Node, type: "struct" | "enum" | "trait" | "type"): undefined {
  const { tree } = walk;
  const place = placeOf(tree, node);
  const { body } = place;
  const isTuple = tree.type(body) === "ordered_field_declaration_list";
  const term = walk.define({ type, kind: "class", ...place, body: isTuple ? NONE : body }, (own) => {
    walk.inScope("block", () => {
      walk.scope.hoist("Self", definitionNamed(own));
      readGenerics(walk, node);
      for (const base of tree.children(tree.child(node, "bounds"))) walk.visitBase(own, base);
      if (type === "type") walk.addType(own, walk.visitField(node, "type"));
      else if (type === "trait") readMethods(walk, body, () => own);
      else if (type === "enum") readVariants(walk, body, own);
      else readFields(walk, node, own);
    });
  });
  walk.bindDefinition(place.name, term);
}

/** A method is `Type.method`, or `Type.Trait.method` where several impls have one of that name. */
function defineImpl(walk: Walk, node: Node, repeated: Set<string>): undefined {
  const { tree } = walk;
  const type = tree.child(node, "type");
  const trait = tree.child(node, "trait");
  const target = typeName(tree, type);
  const owner = qualify(walk.owner, target);
  const traitName = tree.source(trait).replace(/\s+|\w+::/g, "");
  const name = trait === NONE ? target : `${traitName} for ${target}`;
  const place = { ...placeOf(tree, node), name, nameNode: type };
  walk.define({ type: "impl", label: `impl ${name}`, ...place }, () => {
    walk.inScope("block", () => {
      readGenerics(walk, node);
      if (trait !== NONE) walk.visitBase(owner, trait);
      walk.scope.hoist("Self", walk.visit(type));
      readMethods(walk, place.body, (method) => {
        return trait !== NONE && repeated.has(`${target}.${method}`) ? qualify(owner, traitName) : owner;
      });
    });
  });
}

function readMethods(walk: Walk, body: Node, ownerOf: (method: string) => string): void {
  const { tree } = walk;
  noteItems(walk, body);
  for (const member of tree.children(body)) {
    if (tree.type(member).startsWith("function_")) defineFunction(walk, member, ownerOf(nameOf(tree, member)));
    else if (tree.type(member) === "const_item") {
      const owner = ownerOf("");
      walk.alias(qualify(owner, nameOf(tree, member)), walk.visitType(tree.child(member, "type")));
      declareConstant(walk, member, owner);
      walk.visitField(member, "value");
    } else walk.visitChildren(member, tree.child(member, "name"));
  }
}

function declareConstant(walk: Walk, node: Node, owner: string): void {
  const { tree } = walk;
  declareVariable(walk, owner, nameOf(tree, node), tree.child(node, "type"), tree.child(node, "value"));
}

function module(walk: Walk, node: Node): undefined {
  const { tree } = walk;
  const { name, nameNode, first, body } = placeOf(tree, node);
  const qualifiedName = qualify(walk.owner, name);
  if (body !== NONE) {
    const term = walk.inNamespace(qualifiedName, () => walk.inScope("module", () => walk.visit(body)));
    walk.bindDefinition(name, term);
    return;
  }
  if (/\bcfg/.test(attributesOf(tree, node))) walk.guard(node);
  const path = /#\[path\s*=\s*"([^"]+)"/.exec(tree.text.slice(tree.start(first), tree.start(node)))?.[1];
  const term = moduleNamed(path ? PATH_MODULE + path : FILE_MODULE + qualifiedName.replaceAll(".", "/"));
  walk.defineImport(node, name, () => walk.bind(name, walk.use(term, nameNode, "import")), first);
}

function readUse(walk: Walk, node: Node, base?: Term): undefined {
  const { tree } = walk;
  const type = tree.type(node);
  if (type === "use_list") {
    for (const item of tree.children(node)) walk.run(() => readUse(walk, item, base), item);
  } else if (type === "scoped_use_list") {
    const path = tree.child(node, "path");
    readUse(walk, tree.child(node, "list"), path === NONE ? base : readPath(walk, path, undefined, base));
  } else if (type === "use_wildcard") {
    const path = tree.first(node);
    const source = path === NONE ? (base ?? UNKNOWN) : readPath(walk, path, "import", base);
    walk.alias(qualify(walk.scope.nearest("module").owner, "*"), source, walk.outline);
  } else {
    const term = readPath(walk, type === "use_as_clause" ? tree.firstChild(node) : node, "import", base);
    const last = tree.lastLeaf(node);
    // `a::b::{self}` binds b.
    const name = tree.is(last, "self") ? tree.lastLeaf(tree.child(tree.parent(tree.parent(node)), "path")) : last;
    walk.bind(tree.source(name), term);
  }
}

/** An item's name and extent. Its attributes are its elder siblings. */
function placeOf(tree: SyntaxTree, node: Node) {
  let first = node;
  for (let at = tree.previous(node); tree.type(at) === "attribute_item" || tree.isComment(at); at = tree.previous(at)) {
    if (!tree.isComment(at)) first = at;
  }
  const nameNode = tree.child(node, "name");
  return { name: tree.source(nameNode), nameNode, first, last: node, head: node, body: tree.child(node, "body") };
}

function nameOf(tree: SyntaxTree, node: Node): string {
  return tree.source(tree.child(node, "name"));
}

/** `&'a mut a::List<T>` is List. */
function typeName(tree: SyntaxTree, type: Node): string {
  let node = type;
  while (/^(generic|reference|pointer)_type$/.test(tree.type(node))) node = tree.child(node, "type");
  return nameOf(tree, node) || tree.source(node).replace(/\s+/g, " ");
}
