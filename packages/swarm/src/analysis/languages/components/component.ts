// A component is a record whose fields are its props. So a tag is judged as a literal is, and a prop as a field.
import { EXPORTS, Head } from "../../model/facts.ts";
import type { Parameter } from "../../model/parameter.ts";
import { baseName, folderOf, stemOf } from "../../model/paths.ts";
import { head, instanceOf, qualify, step, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node, type SyntaxTree } from "../../syntax/syntax-tree.ts";
import { declareVariable } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { keyName } from "../javascript/keys.ts";
import { withBases } from "../javascript/literals.ts";
import { nameOf } from "../javascript/places.ts";

/** The component that a file is, while that file is read. */
export class Component {
  /** Such as `<UserCard>`, which no code can define. */
  readonly name: string;
  readonly type: Term;
  /** The object that holds the props. */
  readonly props: Term;
  readonly #fields = new Map<string, Parameter>();
  readonly #bases: Node[] = [];
  #passesOthersOn: true | undefined;
  #isLenient: true | undefined;

  constructor(private readonly walk: Walk) {
    const stem = stemOf(walk.path);
    this.name = `<${(stem === "index" && stemOf(baseName(folderOf(walk.path)))) || stem}>`;
    this.type = head(Head.entry + this.name);
    this.props = instanceOf(this.type);
  }

  /** Another name in the same place, with the same `parts`, is taken for a rename. */
  addProp(name: string, { isRequired = false, value = UNKNOWN, parts = [NONE] } = {}): Term {
    this.#fields.set(name, { name, by: "keyword", optional: !isRequired || undefined });
    this.walk.alias(qualify(this.name, name), value, this.walk.outline);
    declareVariable(this.walk, this.name, name, ...parts);
    return step(this.props, name);
  }

  /** Notes that a prop has a default, wherever it is declared. */
  makeOptional(name: string): void {
    this.#fields.set(name, { name, by: "keyword", optional: true });
  }

  /** Notes that it takes attributes which it does not declare, so that to pass one is no certain mistake. */
  takeAnyAttribute(): void {
    this.#passesOthersOn = true;
  }

  /** Notes that its required props are only those without a default, so that to leave one out is no certain mistake. */
  doubtRequiredProps(): void {
    this.#isLenient = true;
  }

  /** Takes the props from a type, which may be written in place, named, or both. */
  addPropsOfType(type: Node): void {
    const { walk } = this;
    const { tree } = walk;
    const parts = [type];
    for (const part of parts) {
      if (/^(intersection_type|parenthesized_type|type_annotation|type_arguments)$/.test(tree.type(part))) {
        parts.push(...tree.children(part));
      } else if (tree.type(part) === "object_type") {
        for (const member of tree.children(part)) this.#addMember(member);
      } else {
        const base = walk.visitAs("type", part);
        // A caller need suit only one side of a union.
        walk.addType(this.name, tree.type(part) === "union_type" ? UNKNOWN : base, walk.outline);
        this.#bases.push(part);
      }
    }
  }

  /** Puts it in the outline, as the default export. */
  finish(): void {
    const { outline, tree } = this.walk;
    outline.itself = this.name;
    outline.definitions.set(this.name, "type");
    outline.records.set(this.name, {
      ...withBases(tree, [...this.#fields.values()], this.#bases),
      noun: "prop",
      passesOthersOn: this.#passesOthersOn,
      isLenient: this.#isLenient,
    });
    outline.aliases.set(qualify(EXPORTS, "default"), [this.type]);
  }

  #addMember(member: Node): void {
    const { walk } = this;
    const { tree } = walk;
    const name = nameOf(tree, member);
    const type = tree.child(member, "type");
    const isProperty = tree.type(member) === "property_signature";
    const value = isProperty ? walk.visitType(type) : walk.visit(member);
    if (tree.type(member) === "index_signature" || !/^[\w$:-]+$/.test(name)) this.takeAnyAttribute();
    else this.addProp(name, { isRequired: !tree.hasToken(member, "?"), value, parts: [type] });
  }
}

/** The props that a pattern takes out, each with its default. */
export function keysOf(tree: SyntaxTree, pattern: Node): { name: string; fallback: Node }[] {
  const members = tree.type(pattern) === "object_pattern" ? tree.children(pattern) : [];
  return members.flatMap((member) => {
    if (tree.type(member) === "rest_pattern") return [];
    const key = tree.isLeaf(member) ? member : tree.firstChild(member);
    const withDefault = tree.type(member) === "pair_pattern" ? tree.child(member, "value") : member;
    return { name: keyName(tree, key), fallback: tree.child(withDefault, "right") };
  });
}
