import { type CallShape, EDGE_KINDS, type EdgeKind, type References } from "../model/facts.ts";
import type { Language, Languages } from "../model/language.ts";
import { forEachUse, type Use } from "../model/uses.ts";
import { Evaluator, type Value, value } from "./evaluator.ts";
import { Consulted } from "./lookups.ts";
import type { ModuleRules, ModuleRulesFactory, ResolvableLanguage } from "./module-rules.ts";
import { NameIndex } from "./name-index.ts";
import { Project, type ProjectView } from "./project.ts";

/** How many different calls an edge keeps. Calls with other counts or keywords are kept beyond that. */
const MAX_CALLS = 16;

/** All the uses that one construct makes of another. A recursive function has one to itself. */
export interface Edge {
  /** The index of the construct that uses. */
  from: number;
  toPath: string;
  /** A qualified name, or `""` for the file. */
  toName: string;
  /** The strongest of its uses, which also gives `line` and `written`. */
  kind: EdgeKind;
  /** False for a method that was matched by name alone, on a value of unknown type. */
  certain: boolean;
  line: number;
  /** The name as this file spells it, with the word before its dot. */
  written: string;
  calls: CallShape[];
}

export interface Resolution {
  edges: Edge[];
  /** The result holds until `changedLookups` gives one of these keys, or the file itself changes. */
  lookups: string[];
}

export interface Resolver {
  /** Loads the module lookup of these files' languages. `resolve` needs that to have been done for its file. */
  load(paths: Iterable<string>): Promise<void>;
  resolve(path: string, references: References): Resolution;
}

/** A resolver remembers what it has read, so make a new one after an outline or a config file changes. */
export function createResolver(languages: Languages<ResolvableLanguage>, view: ProjectView): Resolver {
  const project = new Project(view, languages);
  const index = new NameIndex(project);
  const loaded = new Map<Language, ModuleRules>();
  /** Languages with one module lookup share what it remembers. */
  const made = new Map<ModuleRulesFactory, ModuleRules>();
  return {
    async load(paths) {
      for (const path of paths) {
        const language = languages.of(path);
        if (!language?.modules || loaded.has(language)) continue;
        const factory = await language.modules();
        const rules = made.get(factory) ?? factory(project);
        made.set(factory, rules);
        loaded.set(language, rules);
      }
    },
    resolve(path, references) {
      const language = languages.of(path);
      if (!language?.modules) return { edges: [], lookups: [] };
      const rules = loaded.get(language);
      if (!rules) throw new Error(`Call the resolver's load() with ${path} before resolving it.`);
      project.lookups = new Set();
      const evaluator = new Evaluator(project, rules, index, path, references.local);
      const edges = findEdges(path, references, evaluator, index, project);
      return { edges, lookups: [...project.lookups] };
    },
  };
}

function findEdges(
  path: string,
  references: References,
  evaluator: Evaluator,
  index: NameIndex,
  project: Project,
): Edge[] {
  const { bases, steps, words } = references;
  const { commonMethods } = project.languages.require(path);
  const values: (readonly Value[])[] = [];
  /** The files whose classes this one can be expected to handle. */
  const near = new Set([path]);
  const isUnknownMethod: boolean[] = [];
  for (const [trail, base] of bases.entries()) {
    const step = words[steps[trail] ?? 0] ?? "";
    const from = base < 0 ? undefined : values[base];
    const found = from ? evaluator.step(from, step) : evaluator.head(path, step);
    for (const each of found) if (each.kind !== "outside") near.add(each.path);
    values.push(found);
    isUnknownMethod.push(from?.length === 0 && !commonMethods?.has(step));
  }

  const edges = new EdgeList();
  function link(use: Use, target: Value): boolean {
    const { kind, isInstance, depth } = target;
    if (isInstance || depth > 0 || kind === "outside" || kind === "namespace") return false;
    if (kind === "module") return use.kind === "import" && project.has(target.path) && edges.add(use, target, true);
    // A type and a value may have one name.
    if (kind === "type" && (use.kind === "call" || use.kind === "use")) return false;
    if (use.call && kind === "class") {
      for (const method of evaluator.constructorOf(target)) link(use, method);
    }
    return edges.add(use, target, true);
  }

  function guess(use: Use): void {
    const name = words[steps[use.trail] ?? 0] ?? "";
    const candidates: Value[] = [];
    for (const file of near) {
      evaluator.consult(file, Consulted.definition);
      evaluator.consult(file, Consulted.missingMember);
      for (const method of index.methods(file, name)) candidates.push(value("method", file, method));
    }
    if (candidates.length === 1 && candidates[0]) edges.add(use, candidates[0], false);
  }

  forEachUse(
    references,
    (trail) => values[trail]?.[0]?.kind !== "outside" || values[bases[trail] ?? -1]?.[0]?.kind === "module",
    (use) => {
      const found = values[use.trail] ?? [];
      if (use.call && isUnknownMethod[use.trail] && !use.written.includes("::")) guess(use);
      let isLinked = false;
      for (const target of evaluator.unwrap(found)) isLinked = link(use, target) || isLinked;
      // An import of a constant, or of a name that is gone, still depends on its file.
      if (use.kind !== "import" || isLinked) return;
      for (const module of values[bases[use.trail] ?? -1] ?? found) if (module.kind === "module") link(use, module);
    },
  );
  return edges.all;
}

class EdgeList {
  readonly all: Edge[] = [];
  private readonly byConstruct: Map<string, Edge[]>[] = [];

  add(use: Use, target: Value, certain: boolean): true {
    const { from, kind, line, written } = use;
    const toName = target.kind === "module" ? "" : target.name;
    const byName = this.byConstruct[from] ?? new Map<string, Edge[]>();
    this.byConstruct[from] = byName;
    const namesakes = byName.get(toName) ?? [];
    let edge = namesakes.find(({ toPath }) => toPath === target.path);
    if (!edge) {
      edge = { from, toPath: target.path, toName, kind, certain, line, written, calls: [] };
      namesakes.push(edge);
      byName.set(toName, namesakes);
      this.all.push(edge);
    } else if (kind !== edge.kind && EDGE_KINDS.indexOf(kind) > EDGE_KINDS.indexOf(edge.kind)) {
      Object.assign(edge, { kind, line, written });
    }
    edge.certain ||= certain;
    if (use.call)
      addCall(edge.calls, target.isUnbound ? { ...use.call, count: Math.max(0, use.call.count - 1) } : use.call);
    return true;
  }
}

function addCall(calls: CallShape[], call: CallShape): void {
  const isAlike = (other: CallShape) =>
    other.count === call.count && other.spread === call.spread && String(other.keywords) === String(call.keywords);
  const isKnown = calls.length < MAX_CALLS ? calls.some(({ hash }) => hash === call.hash) : calls.some(isAlike);
  if (!isKnown) calls.push(call);
}
