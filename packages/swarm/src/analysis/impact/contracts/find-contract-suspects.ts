import type { CodeAgent } from "../../model/code-agent.ts";
import { folderOf } from "../../model/paths.ts";
import { isBreaking } from "../../model/signatures.ts";
import type { SiteFinder } from "../sites.ts";
import type { Comparison } from "../snapshot.ts";
import type { Contract, Known, Suspect } from "../suspect.ts";
import { type BoundType, BoundTypeFinder } from "./bound-types.ts";
import type { Breach } from "./breach.ts";
import { breachesOf, overridesOf } from "./breaches.ts";
import { changedTypes } from "./changed-types.ts";
import { Hierarchy, type Standing } from "./hierarchy.ts";
import { type Holder, knownOf } from "./holders.ts";
import { creationsOf } from "./witnesses.ts";

/** How many files are kept in which a type is created, or used as an interface. */
const MAX_WITNESS_FILES = 5;

/** The overrides and the types whose contracts the changes may have broken. */
export async function findContractSuspects(
  { after, files }: Comparison,
  finders: { before: SiteFinder; after: SiteFinder },
): Promise<Suspect[]> {
  const [then, now] = [new Hierarchy(finders.before), new Hierarchy(finders.after)];
  await after.giveWay?.();
  const changed = changedTypes(files, then, now);
  if (changed.length === 0) return [];
  const olds = new Map(files.flatMap(({ before }) => before?.agents.map((agent) => [agent.id, agent] as const) ?? []));
  const edited = files.flatMap((file) => file.after ?? []);
  const types = new BoundTypeFinder(after, now, edited);

  function formerHolder({ agent, path, name }: Holder): Promise<Holder | undefined> {
    const old = agent && olds.get(agent.id);
    return old ? then.holderOf(old) : then.holderAt(path, name);
  }

  async function formerStanding({ standing, usedAs }: BoundType): Promise<Standing | undefined> {
    const [type, wanted] = [await formerHolder(standing.type), usedAs && (await formerHolder(usedAs))];
    return type && (wanted || !usedAs) ? then.standingOf(type, wanted) : undefined;
  }

  async function filesCreating(type: Holder): Promise<string[]> {
    const paths: string[] = [];
    for (const file of await types.filesNaming([type])) {
      if (type.agent && (await creationsOf(type.agent, file, now)).length > 0) paths.push(file.path);
    }
    return paths;
  }

  const suspects: Suspect[] = [];
  for (const bound of await types.find(changed)) {
    const { standing, usedAs } = bound;
    const former = await formerStanding(bound);
    const old = former ? breachesOf(former) : [];
    // A type that did not fit an interface before is one whose use we have misread.
    if (usedAs && (!former || old.some(({ kind }) => kind !== "retyped"))) continue;
    const doubts = doubtsAbout(standing, former, old, (id) => after.agent(id), olds);
    const isIncomplete = standing.rules.owesOnceCreated && doubts.some(({ user }) => user === standing.type.agent);
    const witnesses = (isIncomplete ? await filesCreating(standing.type) : bound.usedIn).slice(0, MAX_WITNESS_FILES);
    const involved = [...standing.suppliers, ...standing.declarers].map(({ path }) => (usedAs ? folderOf(path) : path));
    for (const { user, knew, isNew } of doubts) {
      const contract: Contract = {
        typeId: standing.type.agent?.id,
        interfaceId: usedAs?.agent?.id,
        isNew,
        excused: old.filter((it) => it.user.id === user.id && isAbout(it, knew)).map(({ kind }) => kind),
        witnesses,
        paths: [...new Set([...involved, ...witnesses])],
      };
      const userHash = (olds.get(user.id) ?? user).ownHash;
      const use = { written: [], calls: [], certain: true, isImplied: false, modules: [] };
      suspects.push({ userId: user.id, userHash, isAccompanied: false, knew, origin: "reached", ...use, contract });
    }
  }
  return suspects;
}

/** One construct may both call a method and override it. It has one suspect for the two. */
export function withContracts(uses: Suspect[], contracts: Suspect[]): Suspect[] {
  const all = new Map(uses.map((suspect) => [`${suspect.userId}\0${suspect.knew.id}`, suspect]));
  for (const suspect of contracts) {
    const key = `${suspect.userId}\0${suspect.knew.id}`;
    all.set(key, { ...suspect, ...all.get(key) });
  }
  return [...all.values()];
}

export function isAbout({ declaration }: Breach, knew: Known): boolean {
  return !declaration || declaration.known.id === knew.id;
}

interface Doubt {
  user: CodeAgent;
  knew: Known;
  isNew: boolean;
}

/** The overrides of which one end has a new name, and the breaches that are new. */
function doubtsAbout(
  standing: Standing,
  former: Standing | undefined,
  old: Breach[],
  current: (id: string) => CodeAgent | undefined,
  olds: Map<string, CodeAgent>,
): Doubt[] {
  const { rules } = standing;
  const overrides = former ? overridesOf(former) : [];
  const doubts = overrides.flatMap(({ method, declaration: { known } }) => {
    const [user, target] = [current(method.id), current(known.id)];
    return user && target && user.name !== target.name ? { user, knew: known, isNew: false } : [];
  });
  for (const breach of breachesOf(standing)) {
    const { kind, user, declaration } = breach;
    const override = overrides.find((it) => it.method.id === user.id && isAbout(breach, it.declaration.known));
    // A method may claim to override although its type has no base in the project.
    const itself = rules.parameters === "overloaded" ? user : undefined;
    const known = declaration?.known ?? override?.declaration.known ?? standing.declarers[0]?.agent ?? itself;
    if (!known || old.some((it) => it.kind === kind && it.user.id === user.id && isAbout(it, known))) continue;
    const knew = knownOf(olds.get(known.id) ?? known);
    if (kind === "retyped") {
      // Most languages let an override narrow or widen its types, so only the declaration's own change says anything.
      const isDeclarationNew = knew.shape && known.shape && isBreaking(knew.shape, known.shape);
      const isUserSame = (olds.get(user.id) ?? user).signature === user.signature;
      if (!override || !(rules.parameters === "same" || (isDeclarationNew && isUserSame))) continue;
    }
    // A class that lacked members before was never meant to be created.
    if (kind === "missing" && rules.owesOnceCreated && old.some((it) => it.kind === "missing")) continue;
    doubts.push({ user, knew, isNew: kind === "missing" ? !former : !override });
  }
  return doubts;
}
