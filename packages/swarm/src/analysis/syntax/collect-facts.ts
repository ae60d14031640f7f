import {
  EDGE_KINDS,
  Head,
  isCompound,
  isName,
  LITERAL,
  Mark,
  type Outline,
  type References,
  Step,
  staysOutside,
  type Trail,
} from "../model/facts.ts";
import type { Language } from "../model/language.ts";
import type { Lines } from "../text/lines.ts";
import { shareEscaping } from "./escaping.ts";
import { markUses } from "./mark-uses.ts";
import { definitionNamed, head, OUTSIDE, qualify, type Scope, step, type Term, UNKNOWN } from "./scope.ts";
import type { Table, Use, Walk } from "./walk.ts";

/** How many variables may stand for one another in a row. */
const MAX_HOPS = 40;
const MAX_ALTERNATIVES = 8;
const MAX_RETURNS = 4;
/** In characters. Compound heads hold one another, and would otherwise grow without bound. */
const MAX_COMPOUND = 1000;
const GLOBALS = head(Head.globals);

/** A term with its names looked up. Equal ones are one object. */
class Settled {
  /** Its number among the stored trails, once it is one. */
  id = -1;
  /** The file assigns to it somewhere. */
  isAssigned = false;
  isVariable: boolean | undefined;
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
    return this.base?.base ? [...this.base.trail(), this.step] : [this.step];
  }
}

/** Looks up the names that had to wait for the end of the file, and packs what the walk found. */
export function collectFacts(
  walk: Walk,
  lines: Lines,
  order: number[],
  { commonMethods }: Language,
): { outline: Outline; references: References } {
  const root = new Settled(undefined, "");
  const unknown = root.to(Head.unknown);
  const outside = root.to(Head.outside);
  const topLevel = root.to(Head.definition);
  const names = new Map<Term, Settled>();
  const variables = new Set<string>();

  function settle(term: Term, hops = 0): Settled {
    if (term.scope || term.parts) {
      let settled = names.get(term);
      if (settled) return settled;
      if (hops > MAX_HOPS) return unknown;
      names.set(term, unknown);
      settled = term.scope ? settle(lookUp(term.scope, term.step, walk), hops + 1) : settleParts(term, hops + 1);
      names.set(term, settled);
      return settled;
    }
    if (!term.base) return term === UNKNOWN ? unknown : root.to(term.step);
    const base = settle(term.base, hops);
    if (base === outside) return staysOutside(term.step) ? outside : unknown;
    // Of an unknown value, only a method's name is worth keeping.
    return base.base === unknown || (base === unknown && !isName(term.step)) ? unknown : base.to(term.step);
  }

  function settleParts({ step, parts = [] }: Term, hops: number): Settled {
    const known = parts.flatMap(([key, term]) => {
      const settled = settle(term, hops);
      return isInformative(settled) ? [[key, settled.trail()]] : [];
    });
    if (known.length < (step === Head.union ? parts.length : 1)) return unknown;
    const text = JSON.stringify(Object.fromEntries(known));
    return text.length > MAX_COMPOUND ? unknown : root.to(step + text);
  }

  function isInformative(settled: Settled): boolean {
    return settled !== unknown && settled !== outside && settled.base !== unknown;
  }

  function packFunctions(table: Table, outline: Outline): void {
    const parameters: Record<string, Trail[]> = Object.create(null);
    const returned: Record<string, Trail[]> = Object.create(null);
    for (const [name, terms] of table.parameters) {
      const settled = terms.map((term) => settle(term));
      const count = settled.findLastIndex(isInformative) + 1;
      if (count > 0) parameters[name] = settled.slice(0, count).map((each) => each.trail());
    }
    for (const [name, terms] of table.returned) {
      const declared = outline.types[name]?.[0];
      if (declared && !declared.includes(Step.documented)) continue;
      const known = alternatives(terms, MAX_RETURNS);
      if (known.length > 0) returned[name] = known.map((each) => each.trail());
    }
    if (Object.keys(parameters).length > 0) outline.parameters = parameters;
    if (Object.keys(returned).length > 0) outline.returned = returned;
  }

  function alternatives(terms: Term[], limit: number): Settled[] {
    const known: Settled[] = [];
    for (const term of terms) {
      const settled = settle(term);
      const isNew = settled !== unknown && settled.base !== unknown && !known.includes(settled);
      if (isNew && known.length < limit) known.push(settled);
    }
    return known;
  }

  function pack(table: Table): Outline {
    const outline: Outline = {
      definitions: Object.create(null),
      types: Object.create(null),
      aliases: Object.create(null),
    };
    for (const [name, kind] of table.definitions) outline.definitions[name] = kind;
    for (const [name, terms] of table.types) {
      const trails = terms.map((term) => settle(term).trail());
      if (trails.some(([first]) => first !== Head.unknown)) outline.types[name] = trails;
    }
    for (const [name, terms] of table.aliases) {
      // A field's declared type stands, whatever else is assigned to it.
      const declared = terms.find(isDeclaredByComment);
      const isWhole = name.endsWith("*") || terms.some(({ step }) => table.signatures.has(step.slice(1)));
      const known = alternatives(declared ? [declared] : terms, isWhole ? Infinity : MAX_ALTERNATIVES);
      if (known.every(isData)) variables.add(name);
      if (known.length > 0 || table === walk.outline) outline.aliases[name] = known.map((each) => each.trail());
    }
    packFunctions(table, outline);
    if (table.signatures.size > 0) outline.signatures = Object.fromEntries(table.signatures);
    if (table.package !== undefined) outline.package = table.package;
    if (table.opens.length > 0) outline.opens = table.opens;
    if (table.itself) outline.itself = table.itself;
    if (table.listed) outline.listed = table.listed;
    if (table.dynamic.size > 0) outline.dynamic = [...table.dynamic];
    if (table.records.size > 0) outline.records = Object.fromEntries(table.records);
    return outline;
  }

  /** Whether to name this is to name no construct: it is an instance, a result, or a module that cannot be called. */
  function isData({ base, step }: Settled): boolean {
    if (base !== root) return !isName(step);
    return step === Head.outside || (step.startsWith(Head.module) && walk.rules.topLevel === "module");
  }

  /**
   * Whether this is a variable or a field that this file declares, and only ever gives data. Its uses need no rows:
   * once the declaration goes, they get them.
   */
  function isVariable({ base, step }: Settled): boolean {
    const holder = base?.step === Step.instance ? base.base : base;
    const isOwn =
      holder?.base === root && (holder.step.startsWith(Head.definition) || holder.step.startsWith(Head.entry));
    if (!holder || !(isOwn || holder.base === topLevel)) return false;
    const name = qualify(isOwn ? holder.step.slice(1) : holder.step, step);
    return variables.has(name) && !walk.outline.definitions.has(name) && !walk.local.definitions.has(name);
  }

  shareEscaping(walk, (term) => settle(term).trail());
  const outline = pack(walk.outline);
  const references: References = { bases: [], steps: [], words: [], uses: [], local: pack(walk.local) };
  const wordIds = new Map<string, number>();

  function wordId(word: string): number {
    let id = wordIds.get(word);
    if (id === undefined) {
      id = references.words.push(word) - 1;
      wordIds.set(word, id);
    }
    return id;
  }

  function trailId(settled: Settled): number {
    if (settled.id < 0) {
      references.bases.push(settled.base?.base ? trailId(settled.base) : -1);
      settled.id = references.steps.push(wordId(settled.step)) - 1;
    }
    return settled.id;
  }

  const uses = markUses(walk);
  const marked: number[] = [];
  for (const { term, marks } of uses) if (marks & Mark.assigned) settle(term).isAssigned = true;
  for (const use of uses) {
    const { call } = use;
    const settled = settle(use.term);
    if (settled === unknown || settled === outside) continue;
    // A variable that holds an instance or a result does not refer to the class or function again.
    if (settled.base !== root && !isName(settled.step)) continue;
    if (settled.base === root && isCompound(settled.step)) continue;
    // Nor does `cls` or `Self`, unless it is called.
    if (settled.base === root && settled.step.startsWith(Head.definition) && !call) continue;
    if (settled.base === unknown && (!call || commonMethods?.has(settled.step) || settled.step.startsWith(LITERAL)))
      continue;
    if (use.kind === "use") {
      settled.isVariable ??= isVariable(settled);
      if (settled.isVariable) continue;
    }
    const written = use.name ?? use.text?.written ?? spelling(walk, use);
    const marks = use.marks | (settled.isAssigned ? Mark.assigned : 0);
    if (marks) marked.push(references.uses.length, marks);

    const start = use.text?.start ?? walk.tree.start(use.node);
    const line = lines.lineAt(start);
    references.uses.push(order[use.from] ?? 0, trailId(settled), wordId(written), EDGE_KINDS.indexOf(use.kind));
    references.uses.push(line, lines.columnAt(start, line));
    if (!call) continue;
    const keywords = [...(call.keywords ?? [])];
    if (call.spread) keywords.push("*");
    else if (call.literals) keywords.unshift(`=${call.literals}`);
    if (call.types?.some(Boolean)) keywords.unshift(`~${call.types.join(",").replaceAll(" ", "~")}`);
    references.uses.push(call.count, call.hash, keywords.length > 0 ? wordId(keywords.join(" ")) : -1);
  }
  if (marked.length > 0) references.marks = marked;
  if (walk.variables.size > 0) references.variables = Object.fromEntries(walk.variables);

  // The local outline leaves out the fields of which nothing is known.
  for (const name of walk.local.aliases.keys()) {
    const owner = name.slice(0, Math.max(0, name.lastIndexOf(".")));
    if (walk.local.definitions.get(owner) === "class") walk.contracts.mark(name, "supplied");
  }
  const contracts = walk.contracts.pack({
    trailOf(term) {
      const settled = settle(term);
      return settled === unknown || settled === outside || settled.base === unknown ? -1 : trailId(settled);
    },
    constructOf: (draft) => order[draft] ?? 0,
    placeOf(node) {
      const line = lines.lineAt(walk.tree.start(node));
      return [line, lines.columnAt(walk.tree.start(node), line)];
    },
  });
  if (contracts) references.contracts = contracts;
  return { outline, references };
}

function isDeclaredByComment({ step, parts = [] }: Term): boolean {
  return step === Head.firstOf && parts.some(([, part]) => part.step === Step.documented);
}

function lookUp(from: Scope, name: string, walk: Walk): Term {
  let inFunction = false;
  for (let scope: Scope | undefined = from; scope; scope = scope.parent) {
    const term = scope.kind === "class" && inFunction ? undefined : scope.hoisted?.get(name);
    if (term) return scope.isShared ? step(definitionNamed(scope.owner), name) : term;
    if (scope.kind === "module") {
      // It may come from a wildcard import, or from another file of the package.
      return walk.rules.builtins.has(name) ? OUTSIDE : step(definitionNamed(scope.owner), name);
    }
    inFunction ||= scope.kind === "function";
  }
  return walk.rules.builtins.has(name) ? OUTSIDE : step(GLOBALS, name);
}

function spelling({ tree }: Walk, { node, qualifier }: Use): string {
  if (qualifier < 0) {
    const text = tree.source(node);
    return text.startsWith('"') || text.startsWith("'") ? text.slice(1, -1) : text;
  }
  if (tree.start(node) - tree.end(qualifier) === 1) return tree.text.slice(tree.start(qualifier), tree.end(node));
  return tree.source(qualifier) + tree.source(tree.previous(node)) + tree.source(node);
}
