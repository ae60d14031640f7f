// Which names a change puts in doubt. Only the files that spell one of them need to be parsed.
import type { CodeAgent } from "../model/code-agent.ts";
import { EXPORTS, Head, isName, LITERAL, type Outline, type Trail } from "../model/facts.ts";
import { baseName, folderOf, stemOf } from "../model/paths.ts";
import { isBreaking } from "../model/signatures.ts";
import { value } from "../resolve/value.ts";
import type { ConstructChange } from "./compare.ts";
import { ANY_MODULE, lastWordOf, type SiteFinder } from "./sites.ts";
import type { Comparison, FileFacts, Search } from "./snapshot.ts";

/** The names that are looked for. They grow as aliases and re-exports of them turn up. */
export class WantedNames {
  readonly all = new Set<string>();
  /** Classes whose constructor is in doubt, and so that of each class below them. */
  readonly #constructed = new Set<string>();
  readonly #asked = new Set<string>();
  #unsearched: Search = { names: [], modules: [] };

  constructor(private readonly finder: SiteFinder) {}

  /** What has been added since the last call, if anything. */
  takeSearch(): Search | undefined {
    const search = this.#unsearched;
    this.#unsearched = { names: [], modules: [] };
    return search.names.length + search.modules.length > 0 ? search : undefined;
  }

  /** Wants a name that a file offers to others, as its outline has it. */
  add(path: string, qualifiedName: string, beside?: string): void {
    if (qualifiedName === EXPORTS || qualifiedName === `${EXPORTS}.default`) this.addModule(path);
    const name = lastWordOf(qualifiedName);
    this.all.add(name);
    if (![EXPORTS, "default", "*", ""].includes(name) && this.#isNew(path, name, beside)) {
      this.#unsearched.names.push({ name, path, beside });
    }
  }

  addModule(path: string): void {
    this.all.add(ANY_MODULE).add("default");
    if (this.#isNew(path, ANY_MODULE)) this.#unsearched.modules.push(path);
  }

  /** Wants every way to call a construct. */
  async addAgent({ path, name, qualifiedName, type }: CodeAgent): Promise<void> {
    if (type === "file") {
      this.add(path, this.moduleNameOf(path));
      return this.addModule(path);
    }
    const owner = qualifiedName.slice(0, qualifiedName.lastIndexOf("."));
    if (!(await this.isConstructor({ path, name, qualifiedName }))) return this.add(path, qualifiedName);
    // Whoever spells the constructor's own name is in a class below it, and so spells a class that is wanted.
    this.all.add(name);
    this.#constructed.add(lastWordOf(owner));
    this.add(path, owner);
  }

  /** Wants every way to give a record its fields, and so those of each record that extends it. */
  addRecord(path: string, qualifiedName: string): void {
    this.all.add(LITERAL);
    this.#constructed.add(lastWordOf(qualifiedName));
    this.add(path, qualifiedName);
  }

  async isConstructor({
    path,
    name,
    qualifiedName,
  }: Pick<CodeAgent, "path" | "name" | "qualifiedName">): Promise<boolean> {
    const rules = await this.finder.rulesOf(path);
    if (rules?.namesakeConstructors) return qualifiedName.split(".").at(-2) === name;
    return rules?.constructors?.includes(name) ?? false;
  }

  /** Takes in the other names that a file gives to the wanted ones. */
  followAliases({ path, outline, references }: FileFacts): void {
    for (let known = -1; known < this.all.size + this.#constructed.size; ) {
      known = this.all.size + this.#constructed.size;
      for (const table of [outline, references.local]) {
        const add = (name: string): unknown =>
          table === outline ? this.add(path, name) : this.all.add(lastWordOf(name));
        for (const [alias, trails] of Object.entries(table.aliases)) {
          const names = trails.map(endOf).filter((name) => this.all.has(name));
          if (names.some((name) => this.#constructed.has(name))) this.#constructed.add(lastWordOf(alias));
          // An import under its own name gives nobody a new word for it, and a module is imported as a whole all over.
          const isNewWord = (name: string) =>
            name === ANY_MODULE ? alias.startsWith(EXPORTS) : name !== lastWordOf(alias);
          if (names.some(isNewWord) || (names.length > 0 && alias === `${EXPORTS}.default`)) add(alias);
        }
        for (const [type, bases] of Object.entries(table.types)) {
          if (
            !["class", "type"].includes(table.definitions[type] ?? "") ||
            !bases.some((base) => this.#constructed.has(endOf(base)))
          )
            continue;
          this.#constructed.add(lastWordOf(type));
          add(type);
        }
      }
    }
  }

  /** The word that an import of a file spells. */
  moduleNameOf(path: string): string {
    const isIndex = stemOf(path) === this.finder.snapshot.languages.of(path)?.indexStem;
    return isIndex ? baseName(folderOf(path)) : stemOf(path);
  }

  #isNew(path: string, name: string, beside = ""): boolean {
    const key = `${name === ANY_MODULE ? path : this.finder.snapshot.languages.of(path)?.name}\0${name}\0${beside}`;
    return this.#asked.size < this.#asked.add(key).size;
  }
}

/** The names whose meaning the changes may have altered. `finder` is that of the older snapshot. */
export async function changedNames(
  changes: ConstructChange[],
  files: Comparison["files"],
  finder: SiteFinder,
): Promise<WantedNames> {
  const names = new WantedNames(finder);
  const outlines = new Map(files.map(({ path, before }) => [path, before?.outline]));
  for (const { kind, before, after } of changes) {
    if (!before) {
      if (await names.isConstructor(after)) await names.addAgent(after);
      continue;
    }
    const hasNewHead = before.shape !== null && (!after?.shape || isBreaking(before.shape, after.shape));
    const leavesCounterpart = JSON.stringify(before.shape?.head) !== JSON.stringify(after?.shape?.head);
    if (before.type === "import" || (kind === "modified" && !hasNewHead && !leavesCounterpart)) continue;
    const isShared =
      before.type === "file" || Object.hasOwn(outlines.get(before.path)?.definitions ?? {}, before.qualifiedName);
    for (const agent of after ? [before, after] : [before]) {
      if (isShared) await names.addAgent(agent);
      else names.all.add(agent.name);
    }
  }
  for (const { before, after } of files) if (before) await addOutlineChanges(names, before, after?.outline, finder);
  return names;
}

/** Names can also go away with an import, an export, a variable or a base class, none of which need be a construct. */
async function addOutlineChanges(
  names: WantedNames,
  { path, outline, references }: FileFacts,
  after: Outline | undefined,
  finder: SiteFinder,
): Promise<void> {
  const differs = (key: "aliases" | "types", name: string): boolean =>
    JSON.stringify(outline[key][name]) !== JSON.stringify(after?.[key][name]);
  const isKept = (name: string) =>
    after && (Object.hasOwn(after.aliases, name) || Object.hasOwn(after.definitions, name));
  const wentWithOwner = (name: string): boolean => {
    const owner = name.slice(0, Math.max(0, name.lastIndexOf(".")));
    return outline.definitions[owner] === "class" && !isKept(owner);
  };
  const isIndex = stemOf(path) === finder.snapshot.languages.of(path)?.indexStem;
  const rules = await finder.rulesOf(path);
  const hasExports = rules?.hasExports;

  // Any bare name in the file may have come from a package that it no longer sees.
  const seesOtherPackages = outline.package !== after?.package || String(outline.opens) !== String(after?.opens);
  if (seesOtherPackages && (await finder.rulesOf(path))?.neighbour) {
    for (const word of references.words) if (/^\p{Lu}/u.test(word)) names.all.add(word);
    for (const name of Object.keys(outline.definitions)) if (!name.includes(".")) names.add(path, name);
  }

  for (const name of Object.keys(outline.definitions)) if (!isKept(name) && !wentWithOwner(name)) names.add(path, name);
  for (const [name, trails] of Object.entries(outline.aliases)) {
    if (!differs("aliases", name) || wentWithOwner(name) || (isKept(name) && !trails.some(endOf))) continue;
    // A field's value is set by a body, and to change a body costs no search.
    if (isKept(name) && outline.definitions[name.slice(0, Math.max(0, name.lastIndexOf(".")))] === "class") continue;
    // A module's own imports can be imported from it, but `os` is too common a word to look for everywhere.
    const isOwnImport = !hasExports && !isIndex && trails.some(([head]) => head?.startsWith(Head.module));
    names.add(path, name, isOwnImport ? names.moduleNameOf(path) : undefined);
  }
  for (const name of outline.listed ??
    (after?.listed ? Object.keys({ ...outline.definitions, ...outline.aliases }) : [])) {
    if (!name.includes(".") && !after?.listed?.includes(name)) names.add(path, name);
  }

  for (const [name, { fields: parameters }] of Object.entries(after?.records ?? {})) {
    const old = outline.records?.[name]?.fields;
    if (!parameters || !old) continue;
    if (differs("types", name) || isBreaking({ parameters: old }, { parameters })) names.addRecord(path, name);
  }

  // To include one more file takes no name away.
  const onlyGains = (name: string): boolean =>
    rules?.includes !== undefined &&
    (outline.aliases[name] ?? []).every((old) => after?.aliases[name]?.some(([head]) => head === old[0]));
  const wildcards = Object.keys(outline.aliases).filter(
    (name) => name.endsWith("*") && differs("aliases", name) && !onlyGains(name),
  );
  const classes = Object.keys(outline.types).filter(
    (name) => outline.definitions[name] === "class" && isKept(name) && differs("types", name),
  );
  const sources = await finder.ask(path, (evaluator) => [
    ...wildcards.flatMap((name) => evaluator.wildcardSources(value("module", path, name.slice(0, -2)))),
    ...classes.flatMap((name) => evaluator.lineage(value("class", path, name)).slice(1)),
  ]);
  for (const source of sources ?? []) {
    const offered = (await finder.snapshot.file(source.path))?.outline;
    const prefix = source.name ? `${source.name}.` : "";
    for (const name of Object.keys({ ...offered?.definitions, ...offered?.aliases })) {
      const isInNamespace =
        offered?.definitions[name.slice(0, Math.max(0, name.lastIndexOf(".")))] === "namespace" && rules?.includes;
      if (isInNamespace || (name.startsWith(prefix) && !name.includes(".", prefix.length)))
        names.add(source.path, name);
    }
  }
}

/** The name that a trail ends in, or "" for one that ends in an instance or a result. */
function endOf(trail: Trail): string {
  const last = trail.at(-1) ?? "";
  if (trail.length > 1) return isName(last) ? last : "";
  return last.startsWith(Head.module) ? ANY_MODULE : lastWordOf(last.slice(1));
}
