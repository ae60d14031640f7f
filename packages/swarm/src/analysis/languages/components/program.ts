// Reads the program that a component's code is parsed as: first its scripts, then what its markup does.
import { Mark } from "../../model/facts.ts";
import { guardLines } from "../../syntax/mark-uses.ts";
import type { Handler, LanguageRules } from "../../syntax/rules.ts";
import { elementOf, moduleNamed, Scope, step, type Term, UNKNOWN } from "../../syntax/scope.ts";
import { NONE, type Node } from "../../syntax/syntax-tree.ts";
import { Role } from "../../syntax/tokens.ts";
import { useKey, useLiteral } from "../../syntax/variables.ts";
import type { Walk } from "../../syntax/walk.ts";
import { bindPattern } from "../javascript/functions.ts";
import { isTypeScript } from "../javascript/literals.ts";
import { javascript } from "../javascript/rules.ts";
import { readValue } from "../javascript/values.ts";
import type { Range, Word } from "./markup.ts";
import { type ComponentTag, embed, MARKUP_NODE, type Part, type Script, type Template } from "./template.ts";

const SILENCED = /@(?:ts|vue)-(?:expect-error|ignore)\b/g;

/** The JavaScript rules, for files that `readTemplate` splits up and `read` walks through. */
export function componentRules(
  readTemplate: (text: string) => Template,
  read: (program: Program) => void,
  handlers: Record<string, Handler>,
): LanguageRules {
  const { tokens } = javascript;
  return {
    ...javascript,
    embed: (text) => embed(text, readTemplate(text)),
    tokens: {
      ...tokens,
      special: [...tokens.special, MARKUP_NODE],
      roleOf: (tree, node) => (tree.type(node) === MARKUP_NODE ? Role.prose : tokens.roleOf(tree, node)),
    },
    handlers: {
      ...javascript.handlers,
      ...handlers,
      program(walk, node) {
        guardLines(walk, SILENCED, 1);
        if (walk.tree.text.includes("@ts-nocheck")) walk.guard(node);
        read(new Program(walk, readTemplate(walk.tree.text)));
        for (const use of isTypeScript(walk) ? [] : walk.uses) if (use.call) use.marks |= Mark.lenient;
      },
    },
  };
}

export class Program {
  /** The statements, and the comments among them, by where they start. */
  readonly #statements = new Map<number, Node>();

  constructor(
    readonly walk: Walk,
    readonly template: Template,
  ) {
    const { tree } = walk;
    for (let node = tree.firstChild(0); node !== NONE; node = tree.next(node)) {
      if (!this.#statements.has(tree.start(node))) this.#statements.set(tree.start(node), node);
    }
  }

  statementsOf({ start, end }: Script): Node[] {
    return [...this.#statements].flatMap(([at, node]) => (at >= start && at < end ? node : []));
  }

  /** The names that the markup's code spells. */
  namesInMarkup(): Set<string> {
    const { tree } = this.walk;
    const names = new Set<string>();
    for (const part of this.template.parts) {
      if (part.kind === "variable") names.add(part.name);
      for (const code of "code" in part ? [part.code, "items" in part ? part.items : undefined] : []) {
        const statement = this.#at(code);
        for (let node = statement; node >= 0 && node < tree.skip(statement); node++) {
          if (/^(shorthand_property_)?identifier$/.test(tree.type(node))) names.add(tree.source(node));
        }
      }
    }
    return names;
  }

  /** Reads the markup in a new scope below `outer`. `findTag` says what a name is in a tag, if not a variable. */
  readMarkup(outer: Scope, findTag?: (name: string, scope: Scope) => Term | undefined): void {
    const { walk } = this;
    const { scope } = walk;
    const top = new Scope(outer, "block");
    walk.scope = top;
    for (const part of this.template.parts) {
      if (part.kind === "enter") walk.scope = new Scope(walk.scope, "block");
      else if (part.kind === "leave") walk.scope = (walk.scope !== top && walk.scope.parent) || top;
      else if (part.kind === "tag") this.#readTag(part, findTag);
      else this.#readCode(part);
    }
    walk.scope = scope;
  }

  #readCode(part: Exclude<Part, ComponentTag>): void {
    const { walk } = this;
    if (part.kind === "variable") {
      const marks = (part.isShorthand ? Mark.shorthandValue : 0) | (part.isDoubtful ? Mark.guarded : 0);
      walk.mark(useAs(walk, walk.scope.find(part.name), this.#at(part.at), part.name), marks);
    } else if (part.kind === "pattern") this.#bind(part.code, part.items);
    else if (part.kind === "local") walk.scope.hoist(part.name, UNKNOWN);
    else if ("code" in part) walk.visit(this.#at(part.code));
  }

  /** The pattern was parsed as the parameters of a function. */
  #bind(pattern: Word, items: Word | undefined): void {
    const { walk } = this;
    const { tree } = walk;
    const item = items && elementOf(readValue(walk, tree.first(tree.first(this.#at(items)))));
    // A list may have the name of its own item, so it is read before that name is bound.
    if (items) walk.scope = new Scope(walk.scope, "block");
    const list = tree.child(tree.first(this.#at(pattern)), "parameters");
    for (const [index, parameter] of tree.children(list).entries()) {
      const field = (typed: string, plain: string) =>
        Math.max(tree.child(parameter, typed), tree.child(parameter, plain));
      const [names, type] = [field("pattern", "left"), tree.child(parameter, "type")];
      const given = readValue(walk, field("value", "right"));
      const value = type !== NONE ? walk.visitType(type) : index === 0 && item ? item : given;
      bindPattern(walk, names === NONE ? parameter : names, value);
    }
  }

  #readTag(tag: ComponentTag, findTag?: (name: string, scope: Scope) => Term | undefined): void {
    const { walk } = this;
    const node = this.#at(tag.at);
    const candidates = tag.names.map((path) => {
      const [name = "", ...members] = path.split(".");
      const found = findTag ? findTag(name, walk.scope) : walk.scope.find(name);
      return found && { path, component: members.reduce(step, found) };
    });
    const known = candidates.find(Boolean);
    const path = known?.path ?? tag.names.at(-1) ?? "";
    const call = (callee: Term): Term => {
      walk.markCall(useAs(walk, callee, node, path), walk.callShape(NONE, 0, true));
      return callee;
    };
    // With no import it may be registered for the whole app, so the loss of an import is only a guess.
    if (!known && !tag.isBuiltIn) walk.mark(call(walk.scope.findHoisted(path)), Mark.guarded);
    const component = call(known?.component ?? step(moduleNamed(`<${path}`), "default"));

    for (const { name, at, isShorthand } of tag.props) {
      const key = useKey(walk, component, this.#at(at), { name, isShorthand });
      nameLatestUse(walk, key, name);
    }
    if (tag.getsMore === "yes") return;
    const keywords = tag.props.map(({ name }) => name);
    useLiteral(walk, component, node, { count: 0, keywords: keywords.length > 0 ? keywords : undefined });
    const literal = walk.uses.at(-1);
    if (literal?.node === node && literal.term !== component && tag.getsMore === "maybe") literal.marks |= Mark.guarded;
  }

  #at(range: Range | undefined): Node {
    return range && range.end > range.start ? (this.#statements.get(range.start) ?? NONE) : NONE;
  }
}

/** Uses a term at a node that spells its name in some other way. */
export function useAs(walk: Walk, term: Term, node: Node, name: string): Term {
  return nameLatestUse(walk, walk.use(term, node), name);
}

function nameLatestUse(walk: Walk, term: Term, name: string): Term {
  const use = walk.uses.at(-1);
  if (term !== UNKNOWN && use?.term === term) use.name = name;
  return term;
}
