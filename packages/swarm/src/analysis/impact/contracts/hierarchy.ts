// Types with their members, and what each stands below, in one snapshot.
import type { CodeAgent } from "../../model/code-agent.ts";
import { type ContractRules, LOOSE_CONTRACTS, type Mark } from "../../model/contracts.ts";
import { folderOf } from "../../model/paths.ts";
import { isSame, type Value, value } from "../../resolve/value.ts";
import type { SiteFinder } from "../sites.ts";
import type { FileFacts } from "../snapshot.ts";
import { type Holder, holdersIn, type Member } from "./holders.ts";

/** One type, and the contracts that bind it. */
export interface Standing {
  type: Holder;
  rules: ContractRules;
  /** The types whose members it overrides or implements, nearest first. */
  declarers: Holder[];
  /** Itself, and the types whose code it inherits. */
  suppliers: Holder[];
  /** It may have members that we cannot see. */
  hasHiddenMembers: boolean;
  /** Its declarers may. */
  hasHiddenDeclarations: boolean;
}

export class Hierarchy {
  readonly #holders = new Map<string, Map<string, Holder>>();
  readonly #whole = new Map<Holder, Holder>();

  constructor(readonly finder: SiteFinder) {}

  rulesOf(path: string): ContractRules {
    return this.finder.snapshot.languages.of(path)?.contracts ?? LOOSE_CONTRACTS;
  }

  /** Each with only the members that this file gives it. */
  holdersIn(file: FileFacts | undefined): Map<string, Holder> {
    if (!file) return new Map();
    const holders = this.#holders.get(file.path) ?? holdersIn(file, this.rulesOf(file.path));
    this.#holders.set(file.path, holders);
    return holders;
  }

  /** A type with all its members. Where methods stand beside their types, any file of the package may have some. */
  async holderAt(path: string, name: string): Promise<Holder | undefined> {
    const { snapshot } = this.finder;
    const file = await snapshot.file(path);
    const holder = this.holdersIn(file).get(name);
    if (!holder || this.rulesOf(path).boundBy !== "use") return holder;
    const known = this.#whole.get(holder);
    if (known) return known;
    const whole = { ...holder, members: new Map(holder.members) };
    for (const other of await this.packageOf(path)) {
      const part = this.holdersIn(other).get(name);
      // A type with a version for each platform has each version's methods beside it.
      if (!part || (part.agent && whole.agent)) continue;
      if (part.agent) Object.assign(whole, { ...part, members: whole.members });
      for (const [key, member] of part.members) if (!whole.members.has(key)) whole.members.set(key, member);
    }
    this.#whole.set(holder, whole);
    return whole;
  }

  holderOf({ path, qualifiedName }: CodeAgent): Promise<Holder | undefined> {
    return this.holderAt(path, qualifiedName);
  }

  /** The files of a file's package, itself among them. */
  async packageOf(path: string): Promise<FileFacts[]> {
    const { snapshot } = this.finder;
    const own = (await snapshot.file(path))?.outline.package;
    const files = await Promise.all(snapshot.filesIn(folderOf(path)).map((other) => snapshot.file(other)));
    return files.flatMap((file) => (file && file.outline.package === own ? file : []));
  }

  /** Where a type stands. In a language that binds by use, `usedAs` is the interface. */
  async standingOf(type: Holder, usedAs?: Holder): Promise<Standing> {
    const rules = this.rulesOf(type.path);
    if (rules.boundBy === "block") {
      const declarers = await this.#traitOf(type);
      const hasHiddenDeclarations = declarers.length === 0 || declarers.some(isOpaque);
      return { type, rules, declarers, suppliers: [type], hasHiddenMembers: isOpaque(type), hasHiddenDeclarations };
    }
    const [own, other] = [await this.lineageOf(type), usedAs && (await this.lineageOf(usedAs))];
    const inherited = await this.#inheritedBy(type, own);
    // An interface that we cannot see supplies no code, but declares what a method may override.
    const isOpen =
      rules.parameters === "overloaded" && (await this.finder.ask(type.path, (it) => it.isOpen(asValue(type))));
    return {
      type,
      rules,
      declarers: rules.boundBy === "use" ? (other ?? []) : own.slice(1),
      ...inherited,
      hasHiddenDeclarations: inherited.hasHiddenMembers || isOpen === true,
    };
  }

  /** A type and then its bases, as far as they are the project's. */
  async lineageOf(type: Holder): Promise<Holder[]> {
    const lineage = type.hasBases ? await this.finder.ask(type.path, (it) => it.lineage(asValue(type))) : [];
    return [type, ...(await this.holdersOf(lineage?.slice(1) ?? []))];
  }

  /** The types among some values. */
  async holdersOf(values: readonly Value[]): Promise<Holder[]> {
    const holders: Holder[] = [];
    for (const { kind, path, name, depth } of values) {
      const holder = kind === "outside" || depth > 0 ? undefined : await this.holderAt(path, name);
      if (holder) holders.push(holder);
    }
    return holders;
  }

  async #inheritedBy(type: Holder, lineage: Holder[]): Promise<Pick<Standing, "suppliers" | "hasHiddenMembers">> {
    const found = new Set([type]);
    let hasHiddenMembers = false;
    for (const holder of found) {
      hasHiddenMembers ||= holder.isDeclaredTwice;
      if (!holder.hasBases) continue;
      const bases = (await this.finder.ask(holder.path, (it) => it.basesOf(asValue(holder)))) ?? [];
      for (const at of holder.parents ?? bases.keys()) {
        const [base, rival] = bases[at] ?? [];
        const parent = base && lineage.find((each) => isSame(asValue(each), base));
        if (parent) found.add(parent);
        hasHiddenMembers ||= !parent || rival !== undefined;
      }
    }
    return { suppliers: lineage.filter((holder) => found.has(holder)), hasHiddenMembers };
  }

  async #traitOf({ path, agent }: Holder): Promise<Holder[]> {
    const file = await this.finder.snapshot.file(path);
    if (!file || !agent) return [];
    const { sites } = await this.finder.sitesIn(file, new Set([traitNameOf(agent)]));
    const [trait, rival] = sites.find(({ user, kind }) => user.id === agent.id && kind === "inherit")?.reaches ?? [];
    const holder = trait?.agent.type === "trait" && !rival ? await this.holderOf(trait.agent) : undefined;
    return holder ? [holder] : [];
  }
}

/** `From` of `impl From<u8> for Id`. */
function traitNameOf({ name }: CodeAgent): string {
  return /^[^<\s]*/.exec(name)?.[0] ?? "";
}

export function hasMark({ marks }: Holder | Member, mark: Mark): boolean {
  return marks.includes(mark);
}

export function isOpaque(holder: Holder): boolean {
  return hasMark(holder, "opaque");
}

function asValue({ path, name }: Holder): Value {
  return value("class", path, name);
}
