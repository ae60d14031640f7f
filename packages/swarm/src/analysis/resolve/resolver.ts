import type { Outline, References, Trail } from "../model/facts.ts";
import type { Language, Languages } from "../model/language.ts";
import { Barrel } from "./barrel.ts";
import { type Edge, findEdges } from "./edges.ts";
import { Evaluator } from "./evaluator.ts";
import { FileResolution } from "./file-resolution.ts";
import { barrelKey, GAVE_UP_KEY } from "./lookups.ts";
import type { ModuleRules, ModuleRulesFactory, ResolvableLanguage } from "./module-rules.ts";
import { NameIndex } from "./name-index.ts";
import { Project, type ProjectView } from "./project.ts";
import type { Value } from "./value.ts";

const NO_LOCALS: Outline = { definitions: {}, aliases: {}, types: {} };

export interface Resolution {
  edges: Edge[];
  /** The result holds until `changedLookups` gives one of these keys, or the file itself changes. */
  lookups: string[];
  /** The keys that each barrel's key among them stands for. A resolver gives them once, with the first file that needs them. */
  barrels: [key: string, lookups: string[]][];
}

export interface Resolver {
  /** Loads the module lookup of these files' languages. The other methods need that to have been done for their file. */
  load(paths: Iterable<string>): Promise<void>;
  /** All the edges of a file. */
  resolve(path: string, references: References): Resolution;
  /** For asking about a few of a file's uses, which reads only the outlines that those need. */
  open(path: string, references: References, interrupted?: FileResolution): FileResolution | undefined;
  /** Undefined for a language that has no edges. */
  rulesOf(path: string): ModuleRules | undefined;
}

/** A resolver remembers what it has read, so make a new one after an outline or a config file changes. */
export function createResolver(languages: Languages<ResolvableLanguage>, view: ProjectView): Resolver {
  const project = new Project(view, languages);
  const index = new NameIndex(project);
  const loaded = new Map<Language, ModuleRules>();
  /** Languages with one module lookup share what it remembers. */
  const made = new Map<ModuleRulesFactory, ModuleRules>();
  const barrels = new Map<string, Barrel>();
  const reported = new Set<string>();

  function barrelAt(rules: ModuleRules, scope: Value, wildcards: Trail[]): Barrel {
    const key = barrelKey(scope);
    project.lookups.add(key);
    // It follows imports on behalf of no file, so that all it consults is noted.
    const follow = (path: string, trail: Trail) =>
      new Evaluator(project, rules, index, "", NO_LOCALS).follow(path, trail);
    const barrel = barrels.get(key) ?? new Barrel(scope, wildcards, project, follow);
    barrels.set(key, barrel);
    return barrel;
  }

  function rulesOf(path: string): ModuleRules | undefined {
    const language = languages.of(path);
    if (!language?.modules) return undefined;
    const rules = loaded.get(language);
    if (!rules) throw new Error(`Call the resolver's load() with ${path} before resolving it.`);
    return rules;
  }

  function open(path: string, references: References, interrupted?: FileResolution): FileResolution | undefined {
    const rules = rulesOf(path);
    if (!rules) return undefined;
    const evaluator = new Evaluator(project, rules, index, path, references.local, (...at) => barrelAt(rules, ...at));
    const file = new FileResolution(path, references, evaluator, index, project);
    return interrupted ? file.resume(interrupted) : file;
  }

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
      project.lookups = new Set();
      const file = open(path, references);
      const edges = file ? findEdges(references, file, project) : [];
      if (file?.evaluator.hasGivenUp) project.lookups.add(GAVE_UP_KEY);
      const lookups = [...project.lookups];
      const fresh = lookups.filter((key) => barrels.has(key) && !reported.has(key));
      for (const key of fresh) reported.add(key);
      return { edges, lookups, barrels: fresh.map((key) => [key, barrels.get(key)?.lookups() ?? []]) };
    },
    open,
    rulesOf,
  };
}
