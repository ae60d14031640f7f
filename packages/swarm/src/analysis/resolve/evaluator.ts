import {
  EXPORTS,
  Head,
  isName,
  type Outline,
  own,
  type RecordShape,
  Step,
  staysOutside,
  type Trail,
} from "../model/facts.ts";
import { baseName, folderOf } from "../model/paths.ts";
import type { Shape } from "../model/signatures.ts";
import { type Barrel, MIN_BARREL_WILDCARDS, scopeKey, wildcardsOf } from "./barrel.ts";
import { CompoundHeads } from "./compound-heads.ts";
import { Consulted, folderKey, miss } from "./lookups.ts";
import type { ModuleRules } from "./module-rules.ts";
import type { NameIndex } from "./name-index.ts";
import type { Project } from "./project.ts";
import { TranslationUnit } from "./translation-unit.ts";
import {
  altered,
  isSame,
  type Lack,
  lacking,
  merge,
  NOTHING,
  narrowable,
  OUTSIDE,
  type Value,
  value,
} from "./value.ts";

/** How many imports and variables a name is followed through. */
export const MAX_DEPTH = 64;
const MAX_LINEAGE = 64;
/** Where the names are that nothing in a file binds. */
const GLOBALS: readonly Value[] = [value("outside", "", Head.globals)];

const ownName = ({ name }: Value): string => name.slice(name.lastIndexOf(".") + 1);

/** Follows trails across files, on behalf of one file. What it consults is noted in the project's lookups. */
export class Evaluator {
  /** A trail was longer than `MAX_DEPTH`, so some answers are incomplete. */
  hasGivenUp = false;
  /** The imports that have led to a file, as the source spells them. */
  modulesFound = new Set<string>();
  private readonly trails = new Map<Trail, readonly Value[]>();
  private readonly compounds = new CompoundHeads(this);
  /** By path, then by name. */
  private readonly lineages = new Map<string, Map<string, Value[]>>();
  private readonly outlines = new Map<string, Outline | undefined>();
  private readonly consulted = new Map<string, string>();
  private readonly unit: TranslationUnit | undefined;
  private depth = 0;

  constructor(
    private readonly project: Project,
    readonly rules: ModuleRules,
    private readonly index: NameIndex,
    private readonly home: string,
    private readonly local: Outline,
    private readonly barrelAt?: (scope: Value, wildcards: Trail[]) => Barrel,
  ) {
    this.unit = rules.includes && new TranslationUnit(this, rules, home);
  }

  /** What the head of a trail in the file at `path` stands for. */
  head(path: string, head: string): readonly Value[] {
    const name = head.slice(1);
    switch (head[0]) {
      case Head.definition:
        return name === "" ? [value("module", path, "")] : this.definition(path, name);
      case Head.entry:
        return this.entry(path, name) ?? NOTHING;
      case Head.module: {
        const module = this.module(this.rules.find(name, path));
        if (module) this.modulesFound.add(name);
        return module ?? lacking({ of: "module", specifier: name, importer: path });
      }
      case Head.scope:
        return [value("module", path, name)];
      case Head.globals:
        return GLOBALS;
      case Head.anyOf:
      case Head.union:
      case Head.firstOf:
      case Head.inline:
        return this.compounds.valuesOf(path, head);
      case Head.unknown:
        return NOTHING;
      default:
        return OUTSIDE;
    }
  }

  step(values: readonly Value[], step: string): readonly Value[] {
    const [only] = values;
    if (values.length <= 1) return only ? this.stepFrom(only, step) : NOTHING;
    const each = values.map((from) => this.stepFrom(from, step));
    const found = merge(each);
    // Only the arguments tell which overload gives the result, unless they all give the same.
    const isAgreed = () => each.every(([first]) => first && found.every((other) => isSame(first, other)));
    if (values.some((from) => this.signatureOf(from)) && !isAgreed()) return NOTHING;
    return values.some(({ isNarrowable }) => isNarrowable) ? narrowable(found) : found;
  }

  /** What a module is when it is called or extended: its lone export. Anything else is itself. */
  unwrap(values: readonly Value[]): readonly Value[] {
    if (!this.rules.hasExports || !values.some(({ kind }) => kind === "module")) return values;
    return merge(values.map((each) => (each.kind === "module" && this.entry(each.path, EXPORTS)) || [each]));
  }

  /** The method that runs when a class is called. */
  constructorOf(type: Value): readonly Value[] {
    if (this.rules.namesakeConstructors) return this.entry(type.path, `${type.name}.${ownName(type)}`) ?? NOTHING;
    for (const holder of this.lineage(type)) {
      for (const name of holder.kind === "outside" ? [] : (this.rules.constructors ?? [])) {
        const found = this.entry(holder.path, `${holder.name}.${name}`);
        if (found) return found;
      }
    }
    return NOTHING;
  }

  isPrototype({ path, name }: Value): boolean {
    return own(this.outline(path)?.definitions, name) === "prototype";
  }

  /** The shape of a function that can have overloads. */
  signatureOf({ kind, path, name, isInstance }: Value): Shape | undefined {
    if ((kind !== "function" && kind !== "method") || isInstance) return undefined;
    return (
      own(this.outline(path)?.signatures, name) ?? (path === this.home ? own(this.local.signatures, name) : undefined)
    );
  }

  /** Whether a type may have a member of this name that we cannot see, beside any that we can. */
  mayHide(holder: Value, name: string): boolean {
    if (holder.isEnclosing) {
      const scopes = this.scopesOf(holder);
      const nearest = scopes.findIndex((scope) => !this.lackIn(scope, name));
      return scopes.slice(0, nearest + 1).some((scope) => this.mayHide(scope, name));
    }
    if (holder.kind === "module") {
      return this.dynamicNames(holder).includes(name) || (!this.entry(holder.path, name) && this.isOpen(holder));
    }
    const isConstructor = this.rules.namesakeConstructors && name === ownName(holder);
    if (isConstructor) return this.dynamicNames(holder).includes(`${holder.name}.${name}`);
    return this.isOpen(holder) || this.isDynamic(holder) || this.isSupplied(holder, name);
  }

  /** Whether a type is known to get a member from outside the project. */
  private isSupplied(type: Value, name: string): boolean {
    if (this.rules.rootMembers?.has(name)) return true;
    return this.lineage(type).some((each) => this.dynamicNames(each).includes(`${each.name}.${name}`));
  }

  /** Where a name is looked for, nearest first. Only the inside of a class has more than one such place. */
  scopesOf(holder: Value): Value[] {
    if (!holder.isEnclosing) return [holder];
    const parts = holder.name.split(".");
    const around = parts.flatMap((_, at) => this.definition(holder.path, parts.slice(0, parts.length - at).join(".")));
    const classes = around.filter(({ kind }) => kind === "class").map((type) => altered(type, { isInstance: true }));
    return [...classes, value("module", holder.path, "")];
  }

  private dynamicNames({ kind, path }: Value): string[] {
    if (kind === "outside") return [];
    return [...(this.outline(path)?.dynamic ?? []), ...((path === this.home && this.local.dynamic) || [])];
  }

  /** Says so if a module or a type does not bind a name. */
  lackIn(holder: Value, name: string): Lack | undefined {
    if (holder.isEnclosing) {
      const isMissing = this.scopesOf(holder).every((scope) => this.lackIn(scope, name));
      return isMissing ? { of: "member", name, holder } : undefined;
    }
    // An instance of a function is the object that it returns.
    const hasMembers =
      ["module", "namespace", "class", "type", "stub"].includes(holder.kind) ||
      (holder.kind === "function" && holder.isInstance);
    if (holder.depth > 0 || !isName(name) || !hasMembers) return undefined;
    const isScope = holder.kind === "module" || holder.kind === "namespace";
    if (isScope && this.inScope(holder, name, [])) return undefined;
    const lone = holder.kind === "module" && this.rules.hasExports ? this.entry(holder.path, EXPORTS) : undefined;
    if (lone)
      return lone.length === 1 && lone[0]?.kind !== "module" ? lone[0] && this.lackIn(lone[0], name) : undefined;
    if (holder.kind === "module") return this.member(holder, name)[0]?.lack;
    return this.inherited(holder, name) || this.isSupplied(holder, name) ? undefined : { of: "member", name, holder };
  }

  /** Whether a module or a type is there, and binds a name. */
  binds(holder: Value, name: string): boolean {
    const exists = holder.kind === "module" || this.definition(holder.path, holder.name).length > 0;
    return exists && this.lackIn(holder, name) === undefined;
  }

  /** Whether a module or a type may have names that we cannot see: from a library, or from a file that is not read. */
  isOpen(holder: Value): boolean {
    if (holder.isEnclosing) return this.scopesOf(holder).some((scope) => this.isOpen(scope));
    if (this.unit && (holder.kind === "module" || holder.kind === "namespace")) {
      const types = this.unit.scopesAround(holder.name).filter(({ kind }) => kind === "class");
      return this.unit.contents().hasHiddenNames || types.some((type) => this.isOpen(type));
    }
    const files = this.rules.sharesFolder ? [...this.project.filesIn(folderOf(holder.path))] : [holder.path];
    const language = this.project.languages.of(holder.path);
    if (files.some((path) => this.project.languages.of(path) === language && !this.outline(path))) return true;
    if (holder.kind === "module") {
      return !this.project.has(holder.path) || this.wildcardSources(holder).some(({ kind }) => kind !== "module");
    }
    const hasUnknownBase = (type: Value) =>
      this.typesOf(type).some((base) => this.basesAt(type.path, base).length === 0);
    return this.lineage(holder).some((type) => type.kind === "outside" || hasUnknownBase(type));
  }

  /** Whether a module or a type, or one that it takes names from, makes names in ways that we cannot follow. */
  isDynamic(holder: Value): boolean {
    if (holder.isEnclosing) return this.scopesOf(holder).some((scope) => this.isDynamic(scope));
    const sources = holder.kind === "module" ? [holder, ...this.wildcardSources(holder)] : this.lineage(holder);
    return sources.some((source) =>
      this.dynamicNames(source).includes(source.kind === "module" && !this.unit ? "" : source.name),
    );
  }

  /** What a literal of a type must give, leaving its bases aside. */
  recordOf({ kind, path, name }: Value): RecordShape | undefined {
    if (kind === "outside") return undefined;
    return own(this.outline(path)?.records, name) ?? (path === this.home ? own(this.local.records, name) : undefined);
  }

  /** What each base of a type may be. */
  directBases(type: Value): (readonly Value[])[] {
    return this.typesOf(type).map((trail) => this.unwrap(this.follow(type.path, trail)));
  }

  /** The modules whose names a module takes whole, directly or through others. */
  wildcardSources(scope: Value): Value[] {
    const { unit } = this;
    if (unit) {
      const names = new Set(unit.scopesAround(scope.name).map(({ name }) => name));
      return unit.contents().files.flatMap((path) => [...names].map((name) => value("module", path, name)));
    }
    const found = new Map([[scopeKey(scope), scope]]);
    const unread = [scope];
    for (const taker of unread) {
      const wildcards = wildcardsOf(this.outline(taker.path), taker);
      const barrel = this.barrelOf(taker, wildcards);
      for (const source of barrel?.allSources() ?? wildcards.flatMap((trail) => this.follow(taker.path, trail))) {
        if (found.has(scopeKey(source))) continue;
        found.set(scopeKey(source), source);
        if (!barrel) unread.push(source);
      }
    }
    return [...found.values()].slice(1);
  }

  /** A file's own imports serve nobody else. Where a package is a folder, no one outline has all of a scope's names. */
  private barrelOf(scope: Value, wildcards: Trail[]): Barrel | undefined {
    if (wildcards.length < MIN_BARREL_WILDCARDS || scope.path === this.home) return undefined;
    return this.rules.sharesFolder || this.rules.neighbour ? undefined : this.barrelAt?.(scope, wildcards);
  }

  /** Whether a wildcard import of a scope gets this name of it. */
  private passesOn({ path }: Value, name: string): boolean {
    const listed = this.outline(path)?.listed;
    return listed ? listed.includes(name) : !this.rules.isPrivate?.(name);
  }

  /** Notes that the result depends on a file, or on a folder. */
  consult(place: string, way: Consulted): void {
    const ways = this.consulted.get(place) ?? "";
    if (place === this.home || ways.includes(way || "#")) return;
    this.consulted.set(place, ways + (way || "#"));
    const isShared = this.rules.sharesFolder && !place.endsWith("/");
    this.project.lookups.add((isShared ? folderKey(folderOf(place)) : place) + way);
  }

  outline(path: string): Outline | undefined {
    let outline = this.outlines.get(path);
    if (!outline && !this.outlines.has(path)) {
      outline = this.project.view.outline(path);
      this.outlines.set(path, outline);
    }
    return outline;
  }

  private stepFrom(from: Value, step: string): readonly Value[] {
    if (from.kind === "outside") {
      if (from.name === Head.globals) return lacking({ of: "global", name: step });
      // All the names of a missing module are missing for that one reason.
      if (from.lack?.of === "module" && isName(step)) return [from];
      return staysOutside(step) ? OUTSIDE : NOTHING;
    }
    if (from.kind === "property") return this.nested(() => this.step(this.resultOf(from, 0), step));
    switch (step[0]) {
      case Step.result:
        return merge(this.unwrap([from]).map((callee) => this.resultOf(callee, Number(step.slice(1)))));
      case Step.parameter:
        return merge(this.unwrap([from]).map((callee) => this.parameterOf(callee, step)));
      case Step.taking:
      case Step.keeping: {
        const method = from.depth > 0 ? NOTHING : this.member(from, step.slice(1));
        const isCollection =
          from.depth > 0 || (method.length === 0 && this.lineage(from).some(({ depth }) => depth > 0));
        if (!isCollection) return this.step(method, Step.result);
        return step[0] === Step.keeping ? [from] : this.stepFrom(from, Step.element);
      }
      case Step.documented:
      case Step.instance:
        return this.unwrap([from]).map((type) => altered(type, { isInstance: true }));
      case Step.collection:
        return [altered(from, { depth: from.depth + 1 })];
      case Step.element: {
        // A named type may be a collection too.
        const holder = from.depth > 0 ? from : this.lineage(from).find(({ depth }) => depth > 0);
        if (holder) return [altered(holder, { isInstance: from.isInstance, depth: holder.depth - 1 })];
        return from.isInstance ? this.compounds.step(from, step) : [from];
      }
      case Step.bounded:
        return [from];
      case Step.enclosing:
        return [altered(from, { isEnclosing: true })];
      case Step.base:
        return [altered(from, { kind: "stub" })];
      default:
        return from.depth > 0 ? OUTSIDE : this.member(from, step);
    }
  }

  private resultOf(callee: Value, index: number): readonly Value[] {
    if (callee.kind === "outside") return OUTSIDE;
    if (callee.isInstance) return this.compounds.step(callee, Step.result);
    if (callee.kind === "class" || callee.kind === "namespace") return [altered(callee, { isInstance: true })];
    const trail = this.typesOf(callee)[index];
    const declared = trail ? this.follow(callee.path, trail) : NOTHING;
    if (declared.length > 0 || index > 0) return declared;
    const returned = merge(this.ofFunction(callee, "returned").map((each) => this.follow(callee.path, each)));
    // Where a body returns several things, only the arguments tell which a caller gets.
    return returned.length === 1 ? returned : NOTHING;
  }

  private parameterOf(callee: Value, step: string): readonly Value[] {
    if (callee.kind === "outside" || callee.isUnbound) return NOTHING;
    if (callee.isInstance) return this.compounds.step(callee, step);
    const [declarer] = callee.kind === "class" ? this.constructorOf(callee) : [callee];
    const trail = declarer && this.ofFunction(declarer, "parameters")[Number(step.slice(1))];
    return declarer && trail ? this.follow(declarer.path, trail) : NOTHING;
  }

  private ofFunction({ path, name }: Value, part: "parameters" | "returned"): Trail[] {
    this.consult(path, Consulted[part]);
    return own(this.outline(path)?.[part], name) ?? ((path === this.home && own(this.local[part], name)) || []);
  }

  private member(from: Value, name: string): readonly Value[] {
    if (from.isEnclosing) {
      const nearest = this.scopesOf(from).find((scope) => !this.lackIn(scope, name));
      return nearest ? this.member(nearest, name) : NOTHING;
    }
    if (from.kind === "module" || from.kind === "namespace") {
      const found = this.inScope(from, name, []);
      if (found?.length) return found;
      const isModule = from.kind === "module" || !this.rules.hasExports;
      if (isModule)
        return (
          this.beyondModule(from, name, found !== undefined) ?? found ?? lacking({ of: "member", name, holder: from })
        );
    }
    const found = this.inherited(from, name);
    if (!found) {
      if (this.lineage(from).some(({ kind }) => kind === "outside")) return OUTSIDE;
      // An import can name what is inside a class, and whatever uses that import then lacks the same.
      const isImportable = this.rules.importsMembers && from.kind === "class" && !from.isInstance;
      const lack = isImportable && this.lackIn(from, name);
      return lack ? lacking(lack) : NOTHING;
    }
    return found.map((each) => (each.kind === "method" ? altered(each, { isUnbound: !from.isInstance }) : each));
  }

  /** A member of a type or of one of its bases. Undefined if none of them binds the name. */
  private inherited(from: Value, name: string): readonly Value[] | undefined {
    const lineage = this.lineage(from);
    let untyped: readonly Value[] | undefined;
    const overloads: Value[] = [];
    // A stub here is the mark of `super`, which starts at the class after its own.
    for (let at = from.kind === "stub" ? 1 : 0; at < lineage.length; at++) {
      const holder = lineage[at];
      if (!holder || holder.kind === "outside" || holder.depth > 0) continue;
      // A constructor is no member, but where it is defined out of line, as `Box::Box`.
      if (this.rules.namesakeConstructors && name === ownName(holder) && !(this.unit && at === 0)) continue;
      // Its members of no known type are left out, so it may have any.
      if (holder.kind === "inline") return this.compounds.step(holder, name);
      const found =
        holder.kind === "module"
          ? this.inScope(holder, name, [])
          : (this.entry(holder.path, `${holder.name}.${name}`) ?? this.addedMethod(holder, name));
      if (this.rules.inheritsOverloads && (overloads.length > 0 || found?.some((each) => this.signatureOf(each)))) {
        const nearer = new Set(overloads.map((each) => this.signatureOf(each)?.overload));
        overloads.push(...(found ?? []).filter((each) => !nearer.has(this.signatureOf(each)?.overload)));
        continue;
      }
      // To set a field says nothing of it, where a base has its type or its property. But it does hide a method.
      if (found?.length === 0) untyped = found;
      else if (found)
        return untyped && found.some(({ kind }) => kind === "method" || kind === "function") ? untyped : found;
    }
    return overloads.length > 0 ? overloads : untyped;
  }

  /** A name that a module or namespace binds, itself or through wildcard imports. */
  private inScope(scope: Value, name: string, seen: string[]): readonly Value[] | undefined {
    if (this.unit) return this.unit.lookUp(scope.name, name, scope.kind === "module");
    const prefix = scope.name ? `${scope.name}.` : "";
    let found = this.entry(scope.path, prefix + name);
    const neighbour = found || prefix ? undefined : this.rules.neighbour?.(scope.path, name);
    if (neighbour !== undefined) return this.entry(neighbour, name);
    if (found?.length) return found;
    const wildcards = wildcardsOf(this.outline(scope.path), scope);
    if (wildcards.length === 0) return found;
    this.consult(scope.path, Consulted.alias);
    seen.push(scopeKey(scope));
    const barrel = this.barrelOf(scope, wildcards);
    const sources = barrel
      ? barrel.binders(name, (source) => this.passesOn(source, name))
      : this.sourcesPassingOn(scope, wildcards, name, seen);
    for (const source of sources) {
      const inner = this.nested(() => {
        const offered = barrel
          ? this.entry(source.path, source.name ? `${source.name}.${name}` : name)
          : this.inScope(source, name, seen);
        // A variable of which nothing is known is still bound.
        found ??= offered;
        return offered ?? NOTHING;
      });
      if (inner.length > 0) return inner;
    }
    return found;
  }

  private *sourcesPassingOn(scope: Value, wildcards: Trail[], name: string, seen: string[]): Generator<Value> {
    for (const trail of wildcards) {
      for (const source of this.follow(scope.path, trail)) {
        if (source.kind === "outside" || seen.includes(scopeKey(source))) continue;
        this.consult(source.path, Consulted.alias);
        if (this.passesOn(source, name)) yield source;
      }
    }
  }

  /** A name that a module does not bind may be a submodule, or a member of its lone export. */
  private beyondModule(module: Value, name: string, isBound: boolean): readonly Value[] | undefined {
    if (!this.rules.hasExports) {
      const child = this.module(this.rules.child?.(module.path, name, isBound));
      // A package may have no file of its own, so only a look at its folder tells whether it is there.
      const lack: Lack = { of: "member", name, holder: module };
      return child?.map((each) => (this.project.has(each.path) ? each : altered(each, { lack })));
    }
    const lone = this.entry(module.path, EXPORTS);
    if (name === "default") return lone ?? [module];
    return lone && this.nested(() => this.step(lone, name));
  }

  /** A method that a file other than the type's own gives it. */
  private addedMethod(type: Value, name: string): readonly Value[] | undefined {
    if (!this.rules.methodFolders) return undefined;
    const typeName = type.name.slice(type.name.lastIndexOf(".") + 1);
    const key = `${typeName}.${name}`;
    for (const folder of new Set([folderOf(this.home), ...this.rules.methodFolders(type.path)])) {
      this.consult(folderKey(folder), Consulted.missingMember);
      for (const path of this.index.holders(folder, key)) {
        const meant = this.nested(() => this.inScope(value("module", path, ""), typeName, []) ?? NOTHING);
        if (meant.some((each) => each.path === type.path && each.name === type.name)) return this.entry(path, key);
      }
    }
    return undefined;
  }

  /** What each of the bases that a class names may be. */
  basesOf(type: Value): (readonly Value[])[] {
    return this.typesOf(type).map((trail) => this.unwrap(this.basesAt(type.path, trail)));
  }

  /** A class and then its bases, each after all that derive from it. */
  lineage(type: Value): Value[] {
    const inFile = this.lineages.get(type.path) ?? new Map<string, Value[]>();
    let lineage = inFile.get(type.name);
    if (lineage) return lineage;
    lineage = [value(type.kind, type.path, type.name)];
    this.lineages.set(type.path, inFile.set(type.name, lineage));
    if (type.kind === "function" || type.kind === "method") return lineage;

    const inherited = this.basesOf(type)
      .flat()
      .flatMap((base) => (base.kind === "outside" || base.depth > 0 ? base : this.nested(() => this.lineage(base))));
    const isLast = (base: Value, at: number) => inherited.findLastIndex((other) => isSame(base, other)) === at;
    lineage.push(...inherited.filter(isLast).slice(0, MAX_LINEAGE));
    return lineage;
  }

  /** A name for a union does not inherit from its sides. */
  private basesAt(path: string, trail: Trail): readonly Value[] {
    return this.follow(path, trail).filter(({ isNarrowable }) => !isNarrowable);
  }

  /** All that a qualified name is bound to in a file, or in its package. Undefined if it is not bound at all. */
  private entry(path: string, name: string): readonly Value[] | undefined {
    if (this.unit) return this.unit.entry(name);
    const { sharesFolder } = this.rules;
    const found = sharesFolder && path !== this.home ? undefined : this.entryIn(path, name);
    if (found) return found;
    if (!sharesFolder) {
      this.consult(path, miss(name));
      return undefined;
    }
    const group = this.outline(path)?.package;
    const folder = folderOf(path);
    const holders = this.index.holders(folder, name).filter((other) => this.outline(other)?.package === group);
    // What a file for one platform (`net_linux`) defines, one for another may come to define too.
    if (holders.every((other) => baseName(other).includes("_"))) this.consult(folderKey(folder), miss(name));
    return holders.length > 0 ? merge(holders.map((other) => this.entryIn(other, name) ?? NOTHING)) : undefined;
  }

  /** The same within one file. */
  entryIn(path: string, name: string): readonly Value[] | undefined {
    const defined = this.definition(path, name);
    const shared = own(this.outline(path)?.aliases, name);
    const trails = shared?.length || path !== this.home ? shared : (own(this.local.aliases, name) ?? shared);
    const real = defined[0]?.kind === "stub" ? NOTHING : defined;
    if (!trails) return defined.length > 0 ? real : undefined;
    this.consult(path, Consulted.alias);
    const followed = trails.map((trail) => this.follow(path, trail).filter(({ kind }) => kind !== "stub"));
    return merge(defined.length > 0 ? [real, ...followed] : followed);
  }

  private definition(path: string, name: string): readonly Value[] {
    const shared = own(this.outline(path)?.definitions, name);
    const kind = shared ?? (path === this.home ? own(this.local.definitions, name) : undefined);
    if (!kind) return NOTHING;
    this.consult(path, Consulted.definition);
    return [value(kind === "prototype" ? "function" : kind, path, name)];
  }

  private typesOf({ path, name }: Value): Trail[] {
    return own(this.outline(path)?.types, name) ?? ((path === this.home && own(this.local.types, name)) || []);
  }

  private module(path: string | undefined): readonly Value[] | undefined {
    return path === undefined ? undefined : [value("module", path, this.rules.hasExports ? EXPORTS : "")];
  }

  /** A trail that leads back to itself is nothing on the way round. */
  follow(path: string, trail: Trail): readonly Value[] {
    const known = this.trails.get(trail);
    if (known) return known;
    this.trails.set(trail, NOTHING);
    const values = this.nested(() =>
      trail.reduce((at, step, index) => (index === 0 ? this.head(path, step) : this.step(at, step)), NOTHING),
    );
    this.trails.set(trail, values);
    return values;
  }

  private nested(evaluate: () => readonly Value[]): readonly Value[] {
    if (this.depth >= MAX_DEPTH) {
      this.hasGivenUp = true;
      return NOTHING;
    }
    this.depth++;
    const values = evaluate();
    this.depth--;
    return values;
  }
}
