import { Head, isName, staysOutside, type Trail } from "../model/facts.ts";
import { definitionNamed, head, NOT_YET, OUTSIDE, type Scope, step, type Term, UNKNOWN } from "./scope.ts";
import type { WalkRules } from "./walk.ts";

/** How many variables may stand for one another in a row. */
const MAX_HOPS = 40;
/** In characters. Compound heads hold one another, and would otherwise grow without bound. */
const MAX_COMPOUND = 1000;
const GLOBALS = head(Head.globals);

/** A term with its names looked up. Equal ones are one object. */
export class Settled {
  /** Its number among the stored trails, once it is one. */
  id = -1;
  /** The file assigns to it somewhere. */
  isAssigned = false;
  /** Which of its uses are stored, once that has been worked out. */
  kept: "all" | "calls" | "all but reads" | "none" | undefined;
  private steps: Map<string, Settled> | undefined;

  constructor(
    readonly base: Settled | undefined,
    readonly step: string,
  ) {}

  to(name: string): Settled {
    this.steps ??= new Map();
    let next = this.steps.get(name);
    if (!next) {
      next = new Settled(this, name);
      this.steps.set(name, next);
    }
    return next;
  }

  trail(): Trail {
    const trail = this.base?.base ? this.base.trail() : [];
    trail.push(this.step);
    return trail;
  }
}

/** Looks up the names that had to wait for the end of one file. */
export class SettledTerms {
  readonly root = new Settled(undefined, "");
  readonly unknown = this.root.to(Head.unknown);
  readonly outside = this.root.to(Head.outside);
  readonly topLevel = this.root.to(Head.definition);
  /** By `Term.answer`. */
  private readonly answers = [this.unknown];

  constructor(private readonly rules: WalkRules) {}

  settle(term: Term, hops = 0): Settled {
    if (term.scope || term.parts)
      return this.answers[term.answer === NOT_YET ? this.answer(term, hops) : term.answer] ?? this.unknown;
    const { unknown, outside } = this;
    if (!term.base) return term === UNKNOWN ? unknown : this.root.to(term.step);
    const base = hops === 0 ? this.settleBase(term.base) : this.settle(term.base, hops);
    if (base === outside) return staysOutside(term.step) ? outside : unknown;
    // Of an unknown value, only a method's name is worth keeping.
    return base.base === unknown || (base === unknown && !isName(term.step)) ? unknown : base.to(term.step);
  }

  /** Whether it may lead into the project. */
  isInformative(settled: Settled): boolean {
    return settled !== this.unknown && settled !== this.outside && settled.base !== this.unknown;
  }

  /** Many terms share a base, such as `self`. A head may be a constant that other files use too, and is never marked. */
  private settleBase(term: Term): Settled {
    if (!term.base) return this.settle(term);
    if (term.answer === NOT_YET) term.answer = this.answers.push(this.settle(term)) - 1;
    return this.answers[term.answer] ?? this.unknown;
  }

  /** A name that leads back to itself is unknown on the way round. */
  private answer(term: Term, hops: number): number {
    if (hops > MAX_HOPS) return 0;
    term.answer = 0;
    const settled = term.scope
      ? this.settle(this.lookUp(term.scope, term.step), hops + 1)
      : this.settleParts(term, hops + 1);
    term.answer = this.answers.push(settled) - 1;
    return term.answer;
  }

  private settleParts({ step, parts = [] }: Term, hops: number): Settled {
    const known = parts.flatMap(([key, term]) => {
      const settled = this.settle(term, hops);
      return this.isInformative(settled) ? [[key, settled.trail()]] : [];
    });
    if (known.length < (step === Head.union ? parts.length : 1)) return this.unknown;
    const text = JSON.stringify(Object.fromEntries(known));
    return text.length > MAX_COMPOUND ? this.unknown : this.root.to(step + text);
  }

  private lookUp(from: Scope, name: string): Term {
    let inFunction = false;
    for (let scope: Scope | undefined = from; scope; scope = scope.parent) {
      const term = scope.kind === "class" && inFunction ? undefined : scope.hoisted?.get(name);
      if (term) return scope.isShared ? step(definitionNamed(scope.owner), name) : term;
      if (scope.kind === "module") {
        // It may come from a wildcard import, or from another file of the package.
        return this.rules.builtins.has(name) ? OUTSIDE : step(definitionNamed(scope.owner), name);
      }
      inFunction ||= scope.kind === "function";
    }
    return this.rules.builtins.has(name) ? OUTSIDE : step(GLOBALS, name);
  }
}
