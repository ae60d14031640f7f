import type { CodeAgent } from "../model/code-agent.ts";
import { Head, LITERAL, type References } from "../model/facts.ts";
import { withoutOverload } from "../model/overloads.ts";
import { forEachUse, type Use } from "../model/uses.ts";
import { type Absence, absenceOf, NO_ABSENCE } from "../resolve/absence.ts";
import type { Evaluator } from "../resolve/evaluator.ts";
import type { FileResolution, Target } from "../resolve/file-resolution.ts";
import type { ModuleRules } from "../resolve/module-rules.ts";
import { type RecordUse, recordUseOf } from "../resolve/records.ts";
import { createResolver, type Resolver } from "../resolve/resolver.ts";
import type { Value } from "../resolve/value.ts";
import type { FileFacts, Snapshot } from "./snapshot.ts";

/** Stands among the wanted names for every use of a module as a whole. */
export const ANY_MODULE = Head.module;

/** Requests are answered between this many sites. */
const SITES_AT_ONCE = 50;

/** One place where a construct names something, with what that leads to. */
export interface Site extends Omit<Use, "from" | "trail">, Absence {
  user: CodeAgent;
  /** The name as its owner spells it, which an import may have given another. */
  name: string;
  reaches: (Target & { agent: CodeAgent })[];
  record: RecordUse | undefined;
  isOnInstance: boolean;
  /** It defines a method of this class, which declares none of that name. */
  undeclaredIn: CodeAgent | undefined;
  /** What it calls may have overloads that we cannot see. */
  mayHaveMoreOverloads: boolean;
  /** It leads nowhere, and a trail was too long to follow. */
  isCutOff: boolean;
}

export interface FileSites {
  sites: Site[];
  /** The imports, as the source spells them, that were followed to a file of the project. */
  modules: string[];
}

/** Thrown through the resolver, which cannot wait, when it needs an outline that has yet to be read. */
class NotReadYet {
  constructor(readonly reading: Promise<unknown>) {}
}

/** Resolves chosen uses in one snapshot, and has it read whatever they lead through. */
export class SiteFinder {
  readonly #resolver: Resolver;
  readonly #byName = new Map<string, Map<string, CodeAgent>>();

  constructor(readonly snapshot: Snapshot) {
    this.#resolver = createResolver(snapshot.languages, {
      rootName: snapshot.rootName,
      paths: () => snapshot.paths(),
      filesIn: (folder) => snapshot.filesIn(folder),
      readFile: (path) => snapshot.readFile(path),
      outline(path) {
        const outline = snapshot.outline(path);
        if (outline instanceof Promise) throw new NotReadYet(outline);
        return outline;
      },
    });
  }

  /** The uses of these names in a file. */
  async sitesIn(file: FileFacts, names: ReadonlySet<string>): Promise<FileSites> {
    const { references, agents } = file;
    const uses: Use[] = [];
    const { ofTrails, ofWords } = namesIn(references);
    const isWanted = ofTrails.map((name) => names.has(name));
    const isSpelled = ofWords.map((name) => names.has(name));
    forEachUse(
      references,
      (trail, word) => Boolean(isWanted[trail] || isSpelled[word]),
      (use) => uses.push(use),
    );
    if (uses.length === 0) return { sites: [], modules: [] };
    const rules = await this.rulesOf(file.path);
    const resolved = await this.#inFile(file, (resolution) => resolve(resolution, uses, file.path, rules));

    const sites: Site[] = [];
    for (const [at, found] of (resolved?.uses ?? []).entries()) {
      const { use, absence, targets, definedFor } = found;
      if (at % SITES_AT_ONCE === 0) await this.snapshot.giveWay?.();
      const reaches: Site["reaches"] = [];
      for (const target of targets) {
        const agent = (this.#byName.get(target.path) ?? (await this.#agentsIn(target.path))).get(target.name);
        if (agent) reaches.push(Object.assign(target, { agent }));
      }
      const user = agents[use.from];
      if (!user) continue;
      // Spelled out, since a file of tests has hundreds of these and spreading objects is slow.
      sites.push({
        user,
        name: ofTrails[use.trail] ?? "",
        written: use.written,
        kind: use.kind,
        line: use.line,
        column: use.column,
        call: use.call,
        marks: use.marks,
        lack: absence.lack,
        isOpen: absence.isOpen,
        isDynamic: absence.isDynamic,
        isInvented: absence.isInvented,
        isIncluded: absence.isIncluded === true,
        reaches,
        record: found.record,
        isOnInstance: found.isOnInstance,
        mayHaveMoreOverloads: found.mayHaveMoreOverloads,
        isCutOff: found.isCutOff,
        undeclaredIn: definedFor && (await this.agentAt(definedFor.path, definedFor.name)),
      });
    }
    return { sites, modules: resolved?.modules ?? [] };
  }

  /** Asks the evaluator something, as seen from a file. Undefined if there is no such file. */
  async ask<T>(path: string, question: (evaluator: Evaluator) => T): Promise<T | undefined> {
    const file = await this.snapshot.file(path);
    return file && this.#inFile(file, ({ evaluator }) => question(evaluator));
  }

  /** What some trails of a file lead to. */
  async valuesAt(file: FileFacts, trails: number[]): Promise<(readonly Value[])[]> {
    return (await this.#inFile(file, (resolution) => trails.map((trail) => resolution.valuesOf(trail)))) ?? [];
  }

  async rulesOf(path: string): Promise<ModuleRules | undefined> {
    await this.#resolver.load([path]);
    return this.#resolver.rulesOf(path);
  }

  /** The file that an import leads to. */
  async moduleOf(specifier: string, importer: string): Promise<string | undefined> {
    const rules = await this.rulesOf(importer);
    return whenRead(() => rules?.find(specifier, importer));
  }

  /** Where the file would be that an import names, if it can only mean one of the project. */
  async placeOf(specifier: string, importer: string): Promise<string | undefined> {
    const rules = await this.rulesOf(importer);
    return whenRead(() => rules?.placeOf?.(specifier, importer));
  }

  async agentAt(path: string, qualifiedName: string): Promise<CodeAgent | undefined> {
    return (await this.#agentsIn(path)).get(qualifiedName);
  }

  async #agentsIn(path: string): Promise<Map<string, CodeAgent>> {
    let agents = this.#byName.get(path);
    if (!agents) {
      agents = new Map((await this.snapshot.file(path))?.agents.map((agent) => [agent.qualifiedName, agent]));
      this.#byName.set(path, agents);
    }
    return agents;
  }

  async #inFile<T>({ path, references }: FileFacts, work: (file: FileResolution) => T): Promise<T | undefined> {
    await this.#resolver.load([path]);
    await this.snapshot.giveWay?.();
    let resolution: FileResolution | undefined;
    return whenRead(() => {
      resolution = this.#resolver.open(path, references, resolution);
      return resolution && work(resolution);
    });
  }
}

const NAMES = new WeakMap<References, { ofTrails: string[]; ofWords: string[] }>();

/** The last name of each trail and of each word. One change asks for a file's several times. */
function namesIn(references: References) {
  const names = NAMES.get(references) ?? {
    ofTrails: references.steps.map((_, trail) => nameOf(references, trail)),
    ofWords: references.words.map(lastWordOf),
  };
  NAMES.set(references, names);
  return names;
}

/** The last name of a trail. */
export function nameOf({ bases, steps, words }: References, trail: number): string {
  const step = words[steps[trail] ?? 0] ?? "";
  if ((bases[trail] ?? -1) >= 0) return step.startsWith(LITERAL) ? LITERAL : step;
  return step.startsWith(Head.module) ? ANY_MODULE : lastWordOf(step.slice(1));
}

/** `load` of `config.load`, of `Config.load#2` and of `Config.load(int)`. */
export function lastWordOf(name: string): string {
  return withoutOverload(name.slice(Math.max(name.lastIndexOf("."), name.lastIndexOf(":")) + 1).replace(/#\d+$/, ""));
}

function resolve(file: FileResolution, uses: Use[], path: string, rules: ModuleRules | undefined) {
  const { evaluator } = file;
  const resolved = uses.map((use) => {
    const targets = file.targetsOf(use);
    const isCutOff = targets.length === 0 && evaluator.hasGivenUp;
    const absence = targets.length === 0 && !isCutOff ? absenceOf(file, use, path, rules) : NO_ABSENCE;
    const isOnInstance = file.holdersOf(use.trail).some(({ isInstance }) => isInstance);
    const mayHaveMoreOverloads = file.mayHaveMoreOverloads(use);
    const record = recordUseOf(file, use, rules);
    const definedFor = targets.length === 0 ? file.classDefinedFor(use) : undefined;
    return { use, absence, targets, definedFor, isOnInstance, mayHaveMoreOverloads, isCutOff, record };
  });
  return { uses: resolved, modules: [...evaluator.modulesFound] };
}

/** Runs `work` again each time that it stops for a file. */
async function whenRead<T>(work: () => T): Promise<T> {
  for (;;) {
    try {
      return work();
    } catch (stop) {
      if (!(stop instanceof NotReadYet)) throw stop;
      await stop.reading;
    }
  }
}
