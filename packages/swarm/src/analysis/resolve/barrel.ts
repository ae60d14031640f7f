// A barrel is a module that passes on the names of many others: `export *`, `import *`. Were each of its users to
// search those modules, and to store that it had, time and disk would grow with users times modules.
import { type Outline, own, type Trail } from "../model/facts.ts";
import { Consulted, miss } from "./lookups.ts";
import type { Project } from "./project.ts";
import type { Value } from "./value.ts";

/** A scope with fewer wildcard imports than this is searched by each file for itself. */
export const MIN_BARREL_WILDCARDS = 5;

/** A scope that the barrel takes names from, directly or through others. */
interface Source {
  scope: Value;
  /** The first to take names from it. Undefined for the barrel itself. */
  taker?: Source;
  /** Those that it takes names from. */
  sources: Source[];
}

/** One barrel's sources and their names, for all files. They are read only as far as a question needs. */
export class Barrel {
  readonly #lookups = new Set<string>();
  readonly #root: Source;
  readonly #sources = new Map<string, Source>();
  readonly #binders = new Map<string, Source[]>();
  /** The imports that are still to be read, the next one last. Each is a trail until it has been followed. */
  readonly #unread: { taker: Source; what: Trail | Value }[] = [];

  /** `follow` and the project's view may throw for an outline that is not read yet. The next question goes on from there. */
  constructor(
    scope: Value,
    wildcards: Trail[],
    private readonly project: Project,
    private readonly follow: (path: string, trail: Trail) => readonly Value[],
  ) {
    this.#root = { scope, sources: [] };
    this.#sources.set(scopeKey(scope), this.#root);
    this.#lookups.add(scope.path + Consulted.alias);
    this.#queue(this.#root, wildcards);
  }

  /** The scopes that bind a name, in the order of the imports. `passesOn` says whether a scope lets others have it. */
  *binders(name: string, passesOn: (scope: Value) => boolean): Generator<Value> {
    for (let at = 0; ; at++) {
      while (!this.#binders.get(name)?.[at] && this.#readNext());
      const binder = this.#binders.get(name)?.[at];
      if (!binder) return;
      if (!passesOn(binder.scope)) continue;
      if (!passesFirstWay(binder, passesOn)) break;
      yield binder.scope;
    }
    // A later import may pass on what the first way to it does not.
    this.#readAll();
    const binders = new Set(this.#binders.get(name));
    for (const source of reachable(this.#root, passesOn)) if (binders.has(source)) yield source.scope;
  }

  allSources(): Value[] {
    this.#readAll();
    return [...this.#sources.values()].slice(1).map(({ scope }) => scope);
  }

  /** The keys of all that it depends on. A user notes only the barrel's own key, which stands for these. */
  lookups(): string[] {
    this.#readAll();
    return [...this.#lookups];
  }

  #readAll(): void {
    while (this.#readNext());
  }

  #readNext(): boolean {
    const next = this.#unread.at(-1);
    if (!next) return false;
    const { taker, what } = next;
    if (!("kind" in what)) {
      const found = this.project.noting(this.#lookups, () => this.follow(taker.scope.path, what));
      this.#unread.pop();
      this.#queue(taker, found);
      return true;
    }
    const known = this.#sources.get(scopeKey(what));
    const outline = known || what.kind === "outside" ? undefined : this.project.view.outline(what.path);
    this.#unread.pop();
    const source = known ?? { scope: what, taker, sources: [] };
    taker.sources.push(source);
    if (!known) this.#add(source, outline);
    return true;
  }

  #add(source: Source, outline: Outline | undefined): void {
    const { scope } = source;
    this.#sources.set(scopeKey(scope), source);
    if (scope.kind === "outside") return;
    const prefix = scope.name ? `${scope.name}.` : "";
    this.#lookups.add(scope.path + Consulted.alias).add(scope.path + miss(`${prefix}name`));
    for (const key of new Set(Object.keys({ ...outline?.definitions, ...outline?.aliases }))) {
      const name = key.slice(prefix.length);
      if (!key.startsWith(prefix) || name.includes(".") || name === "*") continue;
      const binders = this.#binders.get(name) ?? [];
      binders.push(source);
      this.#binders.set(name, binders);
    }
    this.#queue(source, wildcardsOf(outline, scope));
  }

  #queue(taker: Source, imports: readonly (Trail | Value)[]): void {
    for (const what of imports.toReversed()) this.#unread.push({ taker, what });
  }
}

function passesFirstWay(binder: Source, passesOn: (scope: Value) => boolean): boolean {
  for (let at = binder; at.taker; at = at.taker) if (!passesOn(at.scope)) return false;
  return true;
}

/** The sources that a name can come from, in the order of the imports. */
function reachable(root: Source, passesOn: (scope: Value) => boolean): Source[] {
  const found = new Set<Source>();
  const unvisited = [root];
  for (let next = unvisited.pop(); next; next = unvisited.pop()) {
    if (found.has(next) || (next !== root && !passesOn(next.scope))) continue;
    found.add(next);
    unvisited.push(...next.sources.toReversed());
  }
  return [...found];
}

export function wildcardsOf(outline: Outline | undefined, { name }: Value): Trail[] {
  return own(outline?.aliases, name ? `${name}.*` : "*") ?? [];
}

export function scopeKey({ path, name }: Value): string {
  return `${path}\0${name}`;
}
