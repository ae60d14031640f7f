import { Head, isName, type Outline, Step, type Trail } from "../model/facts.ts";
import { qualify, type Term } from "./scope.ts";
import type { Settled, SettledTerms } from "./settle.ts";
import type { Table, Walk } from "./walk.ts";

const MAX_ALTERNATIVES = 8;
const MAX_RETURNS = 4;

/** Turns a walk's tables into outlines. */
export class OutlinePacker {
  /** The names in those tables that only ever hold data. */
  private readonly variables = new Set<string>();

  constructor(
    private readonly walk: Walk,
    private readonly terms: SettledTerms,
  ) {}

  pack(table: Table): Outline {
    const outline: Outline = {
      definitions: Object.create(null),
      types: Object.create(null),
      aliases: Object.create(null),
    };
    for (const [name, kind] of table.definitions) outline.definitions[name] = kind;
    for (const [name, terms] of table.types) {
      const trails = terms.map((term) => this.terms.settle(term).trail());
      if (trails.some(([first]) => first !== Head.unknown)) outline.types[name] = trails;
    }
    for (const [name, terms] of table.aliases) {
      // A field's declared type stands, whatever else is assigned to it.
      const declared = terms.find(isDeclaredByComment);
      const isWhole = name.endsWith("*") || terms.some(({ step }) => table.signatures.has(step.slice(1)));
      const known = this.alternatives(declared ? [declared] : terms, isWhole ? Infinity : MAX_ALTERNATIVES);
      if (known.every((each) => this.isData(each))) this.variables.add(name);
      if (known.length > 0 || table === this.walk.outline) outline.aliases[name] = known.map((each) => each.trail());
    }
    this.packFunctions(table, outline);
    if (table.signatures.size > 0) outline.signatures = Object.fromEntries(table.signatures);
    if (table.package !== undefined) outline.package = table.package;
    if (table.opens.length > 0) outline.opens = table.opens;
    if (table.itself) outline.itself = table.itself;
    if (table.listed) outline.listed = table.listed;
    if (table.dynamic.size > 0) outline.dynamic = [...table.dynamic];
    if (table.records.size > 0) outline.records = Object.fromEntries(table.records);
    return outline;
  }

  /**
   * Whether this is a variable or a field that this file declares, and only ever gives data. Its uses need no rows:
   * once the declaration goes, they get them.
   */
  isVariable({ base, step }: Settled): boolean {
    const {
      walk,
      variables,
      terms: { root, topLevel },
    } = this;
    const holder = base?.step === Step.instance ? base.base : base;
    const isOwn =
      holder?.base === root && (holder.step.startsWith(Head.definition) || holder.step.startsWith(Head.entry));
    if (!holder || !(isOwn || holder.base === topLevel)) return false;
    const name = qualify(isOwn ? holder.step.slice(1) : holder.step, step);
    return variables.has(name) && !walk.outline.definitions.has(name) && !walk.local.definitions.has(name);
  }

  private packFunctions(table: Table, outline: Outline): void {
    const parameters: Record<string, Trail[]> = Object.create(null);
    const returned: Record<string, Trail[]> = Object.create(null);
    for (const [name, terms] of table.parameters) {
      const settled = terms.map((term) => this.terms.settle(term));
      const count = settled.findLastIndex((each) => this.terms.isInformative(each)) + 1;
      if (count > 0) parameters[name] = settled.slice(0, count).map((each) => each.trail());
    }
    for (const [name, terms] of table.returned) {
      const declared = outline.types[name]?.[0];
      if (declared && !declared.includes(Step.documented)) continue;
      const known = this.alternatives(terms, MAX_RETURNS);
      if (known.length > 0) returned[name] = known.map((each) => each.trail());
    }
    if (Object.keys(parameters).length > 0) outline.parameters = parameters;
    if (Object.keys(returned).length > 0) outline.returned = returned;
  }

  private alternatives(terms: Term[], limit: number): Settled[] {
    const known: Settled[] = [];
    for (const term of terms) {
      const settled = this.terms.settle(term);
      const isNew = settled !== this.terms.unknown && settled.base !== this.terms.unknown && !known.includes(settled);
      if (isNew && known.length < limit) known.push(settled);
    }
    return known;
  }

  /** Whether to name this is to name no construct: it is an instance, a result, or a module that cannot be called. */
  private isData({ base, step }: Settled): boolean {
    if (base !== this.terms.root) return !isName(step);
    return step === Head.outside || (step.startsWith(Head.module) && this.walk.rules.topLevel === "module");
  }
}

function isDeclaredByComment({ step, parts = [] }: Term): boolean {
  return step === Head.firstOf && parts.some(([, part]) => part.step === Step.documented);
}
