import type { References } from "../model/facts.ts";
import type { Language, Languages } from "../model/language.ts";
import { type Edge, findEdges } from "./edges.ts";
import { Evaluator } from "./evaluator.ts";
import { FileResolution } from "./file-resolution.ts";
import { GAVE_UP_KEY } from "./lookups.ts";
import type { ModuleRules, ModuleRulesFactory, ResolvableLanguage } from "./module-rules.ts";
import { NameIndex } from "./name-index.ts";
import { Project, type ProjectView } from "./project.ts";

export interface Resolution {
  edges: Edge[];
  /** The result holds until `changedLookups` gives one of these keys, or the file itself changes. */
  lookups: string[];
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
    const evaluator = new Evaluator(project, rules, index, path, references.local);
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
      return { edges, lookups: [...project.lookups] };
    },
    open,
    rulesOf,
  };
}
