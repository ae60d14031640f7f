import { groupBy } from "../identity/likeness.ts";
import type { CodeAgent } from "../model/code-agent.ts";
import { EXPORTS, type References } from "../model/facts.ts";
import { selectorOf } from "../model/selector.ts";
import { callFits } from "../model/signatures.ts";
import { forEachUse } from "../model/uses.ts";
import type { Lack } from "../resolve/value.ts";
import { changedNames } from "./changed-names.ts";
import type { ConstructChange } from "./compare.ts";
import { findContractSuspects, withContracts } from "./contracts/find-contract-suspects.ts";
import { findLoneSignatures } from "./contracts/lone-signatures.ts";
import { lastWordOf, nameOf, type Site, SiteFinder } from "./sites.ts";
import type { Comparison, FileFacts } from "./snapshot.ts";
import type { Known, Suspect } from "./suspect.ts";
import { filesUsing } from "./users.ts";

/** The uses that changes may have broken. Most will turn out to be fine. */
export async function findSuspects(
  changes: ConstructChange[],
  { before, after, files }: Comparison,
  finders = { before: new SiteFinder(before), after: new SiteFinder(after) },
): Promise<Suspect[]> {
  const names = await changedNames(changes, files, finders.before);
  const olds = files.flatMap((file) => file.before ?? []);
  const news = files.flatMap((file) => file.after ?? []);
  const untouched = await filesUsing(names, after, [...olds, ...news]);
  const namesInEdits = new Set([...names.all, ...namesOfNewUses(olds, news)]);

  const list = new SuspectList(olds, news);
  for (const file of olds) list.addOldSites(await finders.before.sitesIn(file, namesInEdits));
  for (const file of untouched) list.addOldSites(await finders.before.sitesIn(file, names.all));
  const sites: Site[] = [];
  for (const file of news) sites.push(...(await finders.after.sitesIn(file, namesInEdits)).sites);
  for (const file of untouched) sites.push(...(await finders.after.sitesIn(file, names.all)).sites);
  for (const site of sites) await list.addNewSite(site, finders.before);
  const contracts = await findContractSuspects({ before, after, files }, finders);
  return withContracts(list.all(), [...contracts, ...findLoneSignatures(files)]);
}

class SuspectList {
  /** By the user's id, then by that of what it uses. */
  readonly #suspects = new Map<string, Map<string, Suspect>>();
  /** What was wrong before the change, and so is not its doing. */
  readonly #oldFaults = new Set<string>();
  readonly #olds: Map<string, CodeAgent>;
  readonly #news: Map<string, CodeAgent>;

  constructor(olds: FileFacts[], news: FileFacts[]) {
    const byId = (files: FileFacts[]) => new Map(files.flatMap(({ agents }) => agents.map((each) => [each.id, each])));
    [this.#olds, this.#news] = [byId(olds), byId(news)];
  }

  all(): Suspect[] {
    return [...this.#suspects.values()].flatMap((own) => [...own.values()]);
  }

  /** Whatever a use reached before may have changed or gone. */
  addOldSites({ sites, modules }: { sites: Site[]; modules: string[] }): void {
    for (const site of sites) {
      if (site.lack) this.#oldFaults.add(lackKey(site.lack));
      for (const { agent, call, certain, isImplied } of site.reaches) {
        if (call && agent.shape && !callFits(agent.shape, call)) this.#oldFaults.add(callKey(agent, site));
        const suspect = this.#add(site, agent, { origin: "reached", certain, isImplied, modules });
        suspect.certain ||= certain;
        if (call) suspect.calls.push(call);
      }
    }
  }

  /** A use that is wrong now is suspect too if it reached no construct before, or is new. */
  async addNewSite(site: Site, before: SiteFinder): Promise<void> {
    const { lack, reaches, user, written } = site;
    const known = [...(this.#suspects.get(user.id)?.values() ?? [])].filter((each) => each.written.includes(written));
    for (const { agent, call, certain, isImplied } of reaches) {
      if (!call || !agent.shape || !certain || callFits(agent.shape, call)) continue;
      if (this.#oldFaults.has(callKey(agent, site)) || known.some(({ knew }) => knew.shape)) continue;
      const old = this.#olds.get(agent.id);
      this.#add(site, old?.shape ? old : agent, { origin: "reached", certain, isImplied, modules: [] });
    }
    if (known.length > 0) return;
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
    }
    // A variable that holds what is missing is not wrong itself.
    if (lack.of !== "member" || (lack.name !== name && site.kind !== "import")) return;
    const { holder } = lack;
    const wasThere = await before.ask(holder.path, (evaluator) => evaluator.binds(holder, lack.name));
    const isFromModule = holder.kind === "module" && holder.path !== user.path && !site.isOpen;
    if (!wasThere && !isFromModule) return;
    const knew =
      (wasThere && (await before.agentAt(holder.path, lack.name))) || named(holder.path, lack.name, holder.name);
    const origin = "type" in knew ? "reached" : wasThere ? "bound" : "invented";
    this.#add(site, knew, { ...missing, origin });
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
    return suspect;
  }
}

function lackKey(lack: Lack): string {
  if (lack.of === "member") return `${lack.holder.path}\0${lack.holder.name}\0${lack.name}`;
  return lack.of === "module" ? `${lack.importer}\0${lack.specifier}` : lack.name;
}

function callKey({ id }: CodeAgent, { call }: Site): string {
  return `${id}\0${call?.count}\0${call?.keywords}`;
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
        const key = `${agents[from]?.id}\0${trails[trail]}\0${call?.count}\0${call?.keywords}`;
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
