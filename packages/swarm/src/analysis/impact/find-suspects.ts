import { groupBy } from "../identity/likeness.ts";
import type { CodeAgent } from "../model/code-agent.ts";
import { EXPORTS, LITERAL, Mark, type References } from "../model/facts.ts";
import { selectorOf } from "../model/selector.ts";
import { callFits } from "../model/signatures.ts";
import { forEachUse } from "../model/uses.ts";
import type { RecordUse } from "../resolve/records.ts";
import { lackKey } from "../resolve/value.ts";
import { changedNames } from "./changed-names.ts";
import type { ConstructChange } from "./compare.ts";
import { findContractSuspects, withContracts } from "./contracts/find-contract-suspects.ts";
import { findMisdeclared } from "./contracts/misdeclared.ts";
import { findCounterpartSuspects, isDefining } from "./counterparts.ts";
import { isOtherKind } from "./judge-loss.ts";
import { LostVariables } from "./lost-variables.ts";
import { mayBeSupplied, missingFileOf } from "./missing-files.ts";
import { lastWordOf, nameOf, type Site, SiteFinder } from "./sites.ts";
import type { Comparison, CurrentSnapshot, FileFacts } from "./snapshot.ts";
import type { Known, Suspect } from "./suspect.ts";
import { filesUsing } from "./users.ts";

/** The uses that changes may have broken. Most will turn out to be fine. */
export async function findSuspects(
  changes: ConstructChange[],
  { before, after, files }: Comparison,
  finders = { before: new SiteFinder(before), after: new SiteFinder(after) },
): Promise<Suspect[]> {
  const names = await changedNames(changes, files, finders.before);
  await after.giveWay?.();
  const olds = files.flatMap((file) => file.before ?? []);
  const news = files.flatMap((file) => file.after ?? []);
  const untouched = await filesUsing(names, after, [...olds, ...news]);
  const namesInEdits = new Set([...names.all, ...namesOfNewUses(olds, news)]);

  const list = new SuspectList(olds, news, new LostVariables(files), after);
  for (const file of olds) list.addOldSites(await finders.before.sitesIn(file, namesInEdits));
  for (const file of untouched) list.addOldSites(await finders.before.sitesIn(file, names.all));
  const sites: Site[] = [];
  for (const file of news) sites.push(...(await finders.after.sitesIn(file, namesInEdits)).sites);
  for (const file of untouched) sites.push(...(await finders.after.sitesIn(file, names.all)).sites);
  for (const site of sites) if (!isDefining(site)) await list.addNewSite(site, finders);
  const counterparts = findCounterpartSuspects(list.oldDefinitions, sites.filter(isDefining), after);
  const contracts = await findContractSuspects({ before, after, files }, finders);
  return withContracts(list.all(), [...contracts, ...counterparts, ...findMisdeclared(files)]);
}

class SuspectList {
  /** The old sites that are no uses, but the names in definitions. */
  readonly oldDefinitions: Site[] = [];
  /** By the user's id, then by that of what it uses. */
  readonly #suspects = new Map<string, Map<string, Suspect>>();
  /** What was wrong before the change, and so is not its doing. */
  readonly #oldFaults = new Set<string>();
  /** By a user's id and a spelling, what that missed before the change. */
  readonly #oldLacks = new Map<string, string[]>();
  /** By the selector of each record that is made or taken apart, its fields as they were. */
  readonly #oldFields = new Map<string, RecordUse["fields"]>();
  readonly #olds: Map<string, CodeAgent>;
  readonly #news: Map<string, CodeAgent>;

  constructor(
    olds: FileFacts[],
    news: FileFacts[],
    private readonly lost: LostVariables,
    private readonly snapshot: CurrentSnapshot,
  ) {
    const byId = (files: FileFacts[]) => new Map(files.flatMap(({ agents }) => agents.map((each) => [each.id, each])));
    [this.#olds, this.#news] = [byId(olds), byId(news)];
  }

  all(): Suspect[] {
    return [...this.#suspects.values()].flatMap((own) => [...own.values()]);
  }

  /** Whatever a use reached before may have changed or gone. */
  addOldSites({ sites, modules }: { sites: Site[]; modules: string[] }): void {
    const lacking = groupBy(
      sites.filter(({ lack }) => lack),
      ({ user, written }) => `${user.id}\0${written}`,
    );
    for (const [key, own] of lacking) {
      const keys = own.flatMap(({ lack }) => (lack ? lackKey(lack) : []));
      this.#oldLacks.set(key, keys);
    }
    for (const site of sites) {
      if (isDefining(site)) {
        this.oldDefinitions.push(site);
        continue;
      }
      if (site.lack) this.#oldFaults.add(lackKey(site.lack));
      if (site.record) this.#oldFields.set(recordKey(site.record), site.record.fields);
      if (site.record?.problem) this.#oldFaults.add(site.user.id + site.record.problem);
      for (const { agent, call, certain, isImplied } of site.reaches) {
        if (call && agent.shape && !callFits(agent.shape, call)) this.#oldFaults.add(callKey(agent, site));
        const suspect = this.#add(site, agent, { origin: "reached", certain, isImplied, modules });
        suspect.certain ||= certain;
        if (call) suspect.calls.push(call);
      }
    }
  }

  /** A use that is wrong now is suspect too if it reached no construct before, or is new. */
  async addNewSite(site: Site, { before, after }: { before: SiteFinder; after: SiteFinder }): Promise<void> {
    const { lack, reaches, record, user, written } = site;
    if (record?.problem && !this.#oldFaults.has(user.id + record.problem)) this.#addMisfit(site, record);
    const known = [...(this.#suspects.get(user.id)?.values() ?? [])].filter((each) => each.written.includes(written));
    for (const { agent, call, certain, isImplied } of reaches) {
      if (!call || !agent.shape || !certain || callFits(agent.shape, call)) continue;
      if (this.#oldFaults.has(callKey(agent, site)) || known.some(({ knew }) => knew.shape)) continue;
      const old = this.#olds.get(agent.id);
      this.#add(site, old?.shape ? old : agent, { origin: "reached", certain, isImplied, modules: [] });
    }
    if (known.some(({ knew }) => !isOtherKind(lack, knew))) return;
    const name = lastWordOf(written);
    const named = (path: string, own: string, owner = ""): Known => {
      const qualifiedName = owner && owner !== EXPORTS ? `${owner}.${own}` : own;
      return { id: selectorOf({ path, qualifiedName }), path, name: own, qualifiedName, signature: own, shape: null };
    };
    const missing = { certain: true, isImplied: false, modules: [] };
    if (site.isCutOff) this.#add(site, named(user.path, name), { ...missing, origin: "invented" });
    if (!lack || this.#oldFaults.has(lackKey(lack))) return;

    if (lack.of === "module" && site.kind === "import") {
      const path = await before.moduleOf(lack.specifier, this.#olds.get(user.id)?.path ?? lack.importer);
      const file = path && (await before.agentAt(path, ""));
      if (file) this.#add(site, file, { ...missing, origin: "reached", modules: [lack.specifier] });
      const stem = file || site.marks & Mark.guarded ? undefined : await missingFileOf(lack, after, this.snapshot);
      if (stem) this.#add(site, named(stem, ""), { ...missing, origin: "invented", modules: [lack.specifier] });
    }
    // A variable that holds what is missing is not wrong itself.
    if (lack.of === "module" || site.marks & Mark.indirect) return;
    if (lastWordOf(lack.name) !== name && site.kind !== "import") return;
    const lost = await this.lost.lackedBy(site, before);
    if (lost) {
      const knew = { ...named(lost.path, lost.qualifiedName.replace("..", ".")), name: lastWordOf(lack.name) };
      if (!lost.wentWithOwner) this.#add(site, knew, { ...missing, origin: "bound" }).successor = lost.successor;
      return;
    }
    if (lack.of === "global") return;
    const { holder } = lack;
    const wasThere = await before.ask(holder.path, (evaluator) => evaluator.binds(holder, lack.name));
    if (!wasThere && (!site.isInvented || (await mayBeSupplied(lack, after, this.snapshot)))) return;
    const variable = named(holder.path, lastWordOf(lack.name), holder.name);
    const knew = (wasThere && (await before.agentAt(holder.path, variable.qualifiedName))) || variable;
    const origin = "type" in knew ? "reached" : wasThere ? "bound" : "invented";
    this.#add(site, knew, { ...missing, origin });
  }

  #addMisfit(site: Site, record: RecordUse): void {
    const { path, name: qualifiedName } = record;
    const parameters = this.#oldFields.get(recordKey(record));
    // A construct may also rely on the record's name, which is another matter.
    const id = recordKey(record) + LITERAL;
    if (!parameters && site.marks & Mark.guarded) return;
    const knew = { id, path, qualifiedName, name: lastWordOf(qualifiedName), signature: qualifiedName };
    const how = { origin: "listed" as const, certain: true, isImplied: false, modules: [] };
    this.#add(site, { ...knew, shape: parameters ? { parameters } : null }, how);
  }

  #add(
    { user, written }: Site,
    { id, name, qualifiedName, path, signature, shape }: Known,
    how: Pick<Suspect, "origin" | "certain" | "isImplied" | "modules">,
  ): Suspect {
    const own = this.#suspects.get(user.id) ?? new Map<string, Suspect>();
    this.#suspects.set(user.id, own);
    const userHash = (this.#olds.get(user.id) ?? user).ownHash;
    const suspect = own.get(id) ?? {
      userId: user.id,
      userHash,
      isAccompanied: this.#news.has(user.id) && this.#news.get(user.id)?.ownHash !== this.#olds.get(user.id)?.ownHash,
      knew: { id, name, qualifiedName, path, signature, shape },
      written: [],
      calls: [],
      ...how,
    };
    own.set(id, suspect);
    if (!suspect.written.includes(written)) suspect.written.push(written);
    const lacked = this.#oldLacks.get(`${user.id}\0${written}`);
    if (lacked) suspect.lacked = [...new Set([...(suspect.lacked ?? []), ...lacked])];
    return suspect;
  }
}

function recordKey({ path, name }: RecordUse): string {
  return selectorOf({ path, qualifiedName: name });
}

function callKey({ id }: CodeAgent, { call }: Site): string {
  return `${id}\0${call?.count}\0${call?.keywords}\0${call?.literals}`;
}

/** The names in uses that their construct did not make before in just this way. */
function namesOfNewUses(olds: FileFacts[], news: FileFacts[]): string[] {
  const keysOf = ({ references, agents }: FileFacts): { key: string; name: string }[] => {
    const trails = spellTrails(references);
    const keys: { key: string; name: string }[] = [];
    forEachUse(
      references,
      () => true,
      ({ from, trail, call }) => {
        const key = `${agents[from]?.id}\0${trails[trail]}\0${call?.count}\0${call?.keywords}\0${call?.literals}`;
        keys.push({ key, name: nameOf(references, trail) });
      },
    );
    return keys;
  };
  const known = groupBy(olds.flatMap(keysOf), ({ key }) => key);
  return news.flatMap(keysOf).flatMap(({ key, name }) => (known.has(key) ? [] : name));
}

function spellTrails({ bases, steps, words }: References): string[] {
  const trails: string[] = [];
  for (const [trail, base] of bases.entries()) trails.push(`${trails[base] ?? ""} ${words[steps[trail] ?? 0]}`);
  return trails;
}
