// Finds the types whose contracts a change may have broken.
import { anyWord } from "../../text/words.ts";
import { WantedNames } from "../changed-names.ts";
import { lastWordOf } from "../sites.ts";
import type { CurrentSnapshot, FileFacts } from "../snapshot.ts";
import { filesUsing } from "../users.ts";
import { isOwed } from "./breaches.ts";
import type { ChangedType } from "./changed-types.ts";
import { type Hierarchy, hasMark, type Standing } from "./hierarchy.ts";
import { type Holder, membersNamed } from "./holders.ts";
import { type UseAs, usesAsInterfaces } from "./witnesses.ts";

/** A type to look at. Where use binds, it comes with one interface, and the files that use it so. */
export interface BoundType {
  standing: Standing;
  usedAs?: Holder;
  usedIn: string[];
}

export const keyOf = ({ path, name }: Holder): string => `${path}\0${name}`;

export class BoundTypeFinder {
  constructor(
    private readonly snapshot: CurrentSnapshot,
    private readonly hierarchy: Hierarchy,
    /** The files that have changed. */
    private readonly edited: FileFacts[],
  ) {}

  async find(changed: ChangedType[]): Promise<BoundType[]> {
    const byUse = changed.filter(({ holder }) => this.hierarchy.rulesOf(holder.path).boundBy === "use");
    const declared = await this.#declared(changed.filter((each) => !byUse.includes(each)));
    return [...declared.map((standing) => ({ standing, usedIn: [] })), ...(await this.#used(byUse))];
  }

  /** The files that may name these types, or one of these other names. */
  async filesNaming(types: Holder[], others: { path: string; qualifiedName: string }[] = []): Promise<FileFacts[]> {
    const named = [...types.map(({ path, name }) => ({ path, qualifiedName: name })), ...others];
    const ids: string[] = [];
    for (const { path, qualifiedName } of named) {
      const agent = (await this.hierarchy.finder.agentAt(path, qualifiedName)) ?? (await this.#fileAgent(path));
      if (agent) ids.push(agent.id);
    }
    const names = new WantedNames(this.hierarchy.finder);
    for (const { path, qualifiedName } of named) names.add(path, qualifiedName);
    return this.#search(names, [...named.map(({ path }) => path), ...(this.snapshot.linkedTo?.(ids) ?? [])]);
  }

  async #declared(changed: ChangedType[]): Promise<Standing[]> {
    const found = new Map<string, Standing>();
    const overridden: ChangedType[] = [];
    const demanding: Holder[] = [];
    for (const change of changed) {
      const standing = await this.hierarchy.standingOf(change.holder);
      found.set(keyOf(change.holder), standing);
      if (change.holder.agent?.type === "impl") continue;
      if (asksMoreOfHeirs(change, standing)) demanding.push(change.holder);
      const altered = change.altered.filter(({ agent }) => agent && !standing.rules.exempt?.test(agent.name));
      if (altered.length > 0) overridden.push({ ...change, altered });
    }
    for (const standing of [...(await this.#overriders(overridden)), ...(await this.#heirs(demanding))]) {
      found.set(keyOf(standing.type), standing);
    }
    return [...found.values()];
  }

  /** An override spells the name of what it overrides, so with no graph there is no need to find every heir. */
  async #overriders(changed: ChangedType[]): Promise<Standing[]> {
    if (changed.length === 0) return [];
    const bases = changed.map(({ holder }) => holder);
    const members = changed.flatMap(({ altered }) => altered.map(({ known }) => known));
    const names = new WantedNames(this.hierarchy.finder);
    for (const { path, qualifiedName } of members) names.add(path, qualifiedName);
    const homes = bases.map(({ path }) => path);
    const files = await this.#search(names, [...homes, ...(await this.#linkedHeirs(bases))]);
    return this.#below(bases, files, (holder) => members.some(({ name }) => membersNamed(holder, name).length > 0));
  }

  /** Every type below these. */
  async #heirs(bases: Holder[]): Promise<Standing[]> {
    const heirs = new Map<string, Standing>();
    for (let level = bases; level.length > 0; ) {
      const standings = await this.#below(level, await this.filesNaming(level), (it) => !heirs.has(keyOf(it)));
      for (const standing of standings) heirs.set(keyOf(standing.type), standing);
      level = standings.flatMap(({ type, rules }) => (rules.boundBy === "bases" ? type : []));
    }
    return [...heirs.values()];
  }

  async #below(bases: Holder[], files: FileFacts[], isWanted: (holder: Holder) => boolean): Promise<Standing[]> {
    const keys = new Set(bases.map(keyOf));
    const standings: Standing[] = [];
    for (const holder of files.flatMap((file) => [...this.hierarchy.holdersIn(file).values()])) {
      const mayBeBelow = holder.hasBases || holder.agent?.type === "impl";
      if (!mayBeBelow || !isWanted(holder) || this.hierarchy.rulesOf(holder.path).boundBy === "use") continue;
      const standing = await this.hierarchy.standingOf(holder);
      if (standing.declarers.some((declarer) => keys.has(keyOf(declarer)))) standings.push(standing);
    }
    return standings;
  }

  /** A new method cannot break a type, unless that type is an interface. */
  async #used(changed: ChangedType[]): Promise<BoundType[]> {
    const types: Holder[] = [];
    const carriers: { path: string; qualifiedName: string }[] = [];
    for (const { holder, altered, hasNewBases } of changed) {
      const isInterface = holder.agent?.type === "interface";
      if (!isInterface && !hasNewBases && !altered.some(({ agent }) => agent)) continue;
      const spellsType = anyWord([lastWordOf(holder.name)]);
      for (const file of await this.hierarchy.packageOf(holder.path)) {
        const part = this.hierarchy.holdersIn(file).get(holder.name);
        if (part?.agent) types.push(part);
        // Whoever calls these can pass such a value on without naming its type.
        const functions = file.agents.filter(
          ({ type, signature }) => type === "function" && spellsType.test(signature),
        );
        carriers.push(...functions);
      }
    }
    if (types.length === 0) return [];

    const keys = new Set(types.map(keyOf));
    const pairs = new Map<string, UseAs[]>();
    for (const file of await this.filesNaming(types, carriers)) {
      for (const use of await usesAsInterfaces(file, this.hierarchy)) {
        const key = `${keyOf(use.type)}\0${keyOf(use.usedAs)}`;
        pairs.set(key, [...(pairs.get(key) ?? []), use]);
      }
    }
    const bound: BoundType[] = [];
    for (const [first, ...others] of pairs.values()) {
      if (!first) continue;
      const standing = await this.hierarchy.standingOf(first.type, first.usedAs);
      if (![...standing.suppliers, ...standing.declarers].some((holder) => keys.has(keyOf(holder)))) continue;
      const usedIn = [...new Set([first, ...others].map(({ user }) => user.path))];
      bound.push({ standing, usedAs: first.usedAs, usedIn });
    }
    return bound;
  }

  async #linkedHeirs(bases: Holder[]): Promise<string[]> {
    const { snapshot } = this;
    const ids = bases.flatMap(({ agent }) => agent?.id ?? []);
    // A table is no construct, so the graph knows only who requires its file.
    const files = await Promise.all(bases.flatMap(({ agent, path }) => (agent ? [] : this.#fileAgent(path))));
    return [...(snapshot.heirsOf?.(ids) ?? []), ...(snapshot.linkedTo?.(files.flatMap((it) => it?.id ?? [])) ?? [])];
  }

  #fileAgent(path: string) {
    return this.hierarchy.finder.agentAt(path, "");
  }

  async #search(names: WantedNames, paths: string[]): Promise<FileFacts[]> {
    const others = [...new Set(paths)].filter((path) => !this.edited.some((file) => file.path === path));
    const read = await Promise.all(others.map((path) => this.snapshot.file(path)));
    const known = [...this.edited, ...read.flatMap((file) => file ?? [])];
    return [...known, ...(await filesUsing(names, this.snapshot, known))];
  }
}

/** Whether the types below one may now lack a member. */
function asksMoreOfHeirs(
  { added, altered, hasNewBases, holder }: ChangedType,
  { declarers, rules }: Standing,
): boolean {
  const owed = declarers.flatMap(({ members }) => [...members.values()].filter((member) => isOwed(member, rules)));
  const isLost = (name: string) =>
    (rules.parameters === "overloaded" || !holder.members.has(name)) &&
    altered.some(({ known }) => known.name === name);
  return (
    added.some((member) => hasMark(member, "required")) || owed.some(({ known }) => hasNewBases || isLost(known.name))
  );
}
