import { Head, Step, staysOutside } from "../model/facts.ts";

/** Longer trails are given up as unknown. */
const MAX_STEPS = 24;

/** A trail while its file is being read: a head, a step from another term, or a name to look up at the end. */
export interface Term {
  readonly base: Term | undefined;
  readonly step: string;
  readonly length: number;
  /** If set, `step` is a name as this scope sees it once the whole file is read. */
  readonly scope: Scope | undefined;
  /** What a compound head is made of. */
  readonly parts: readonly [key: string, term: Term][] | undefined;
  /** The index of the first use that spells it, which `markUses` notes here because a map of all terms is slow. */
  firstUse: number;
  /** Its number among the terms whose meaning `SettledTerms` remembers. */
  answer: number;
}

/** In `firstUse` and `answer`, until the walk has ended. */
export const NOT_YET = -1;

/** Every term is made here, so that V8 sees one layout. */
export function newTerm(step: string, length: number, base?: Term, scope?: Scope, parts?: Term["parts"]): Term {
  return { base, step, length, scope, parts, firstUse: NOT_YET, answer: NOT_YET };
}

export function head(step: string): Term {
  return newTerm(step, 1);
}

export const UNKNOWN = head(Head.unknown);
export const OUTSIDE = head(Head.outside);

export function step(base: Term, name: string): Term {
  if (base === OUTSIDE) return staysOutside(name) ? OUTSIDE : UNKNOWN;
  if (base.length >= MAX_STEPS) return UNKNOWN;
  return newTerm(name, base.length + 1, base);
}

export const moduleNamed = (specifier: string): Term => head(Head.module + specifier);
export const definitionNamed = (qualifiedName: string): Term => head(Head.definition + qualifiedName);
export const resultOf = (callee: Term, index = 0): Term => step(callee, index ? Step.result + index : Step.result);
export const instanceOf = (type: Term): Term => step(type, Step.instance);
export const collectionOf = (item: Term): Term => step(item, Step.collection);
export const elementOf = (collection: Term): Term => step(collection, Step.element);
export const boundedBy = (type: Term): Term => step(type, Step.bounded);
export const baseOf = (type: Term): Term => step(type, Step.base);

export function qualify(owner: string, name: string): string {
  return owner ? `${owner}.${name}` : name;
}

/**
 * - `block` and `function` are private to the code inside them.
 * - `module` and `class` have names that can be reached from outside. A class's methods do not see its names.
 */
export type ScopeKind = "block" | "function" | "module" | "class";

export class Scope {
  /** Names that hold throughout the scope, before their declaration too, each with the best that is known of it. */
  hoisted: Map<string, Term> | undefined;
  /** Variables, each with its latest value. */
  latest: Map<string, Term> | undefined;
  /** Names that have been asked for here and must wait for the end of the file. */
  private waiting: Map<string, Term> | undefined;

  constructor(
    readonly parent: Scope | undefined,
    readonly kind: ScopeKind,
    /** The qualified name of a module or class. */
    readonly owner = "",
  ) {}

  get isShared(): boolean {
    return this.kind === "module" || this.kind === "class";
  }

  /** Binds a name throughout the scope. The first binding that says anything stands, unless this one `overrides`. */
  hoist(name: string, term: Term, overrides = false): void {
    this.hoisted ??= new Map();
    const known = this.hoisted.get(name);
    if (overrides || known === undefined || known === UNKNOWN || known === OUTSIDE) this.hoisted.set(name, term);
  }

  /** Binds a name from here on. */
  set(name: string, term: Term): void {
    this.latest ??= new Map();
    this.latest.set(name, term);
  }

  /** What a name means at this point. */
  find(name: string): Term {
    for (let scope: Scope | undefined = this; scope; scope = scope.parent) {
      const term = scope.latest?.get(name);
      const isHoisted = scope.hoisted?.has(name) === true;
      if (term && (scope === this || !isHoisted)) return term;
      if (isHoisted) break;
    }
    return this.findHoisted(name);
  }

  /** What a name means when variables that are bound from one point on cannot hide it, as for a type or a module. */
  findHoisted(name: string): Term {
    this.waiting ??= new Map();
    let term = this.waiting.get(name);
    if (!term) {
      term = newTerm(name, 1, undefined, this);
      this.waiting.set(name, term);
    }
    return term;
  }

  /** The scope that has declared a name so far. */
  holderOf(name: string): Scope | undefined {
    let scope: Scope | undefined = this;
    while (scope && !scope.hoisted?.has(name) && !scope.latest?.has(name)) scope = scope.parent;
    return scope;
  }

  nearest(kind: ScopeKind): Scope {
    let scope: Scope = this;
    while (scope.kind !== kind && scope.parent) scope = scope.parent;
    return scope;
  }
}
