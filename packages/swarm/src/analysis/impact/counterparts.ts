// A function's prototype and its definition are counterparts. When one changes without the other, the other is broken.
import type { CodeAgent } from "../model/code-agent.ts";
import { Mark } from "../model/facts.ts";
import { familyOf } from "../model/overloads.ts";
import { compareHeads } from "../model/prototypes.ts";
import { knownOf } from "./contracts/holders.ts";
import { type Place, placeOfName } from "./contracts/place-of-name.ts";
import type { Fault } from "./judge-call.ts";
import type { Site, SiteFinder } from "./sites.ts";
import type { CurrentSnapshot } from "./snapshot.ts";
import type { Known, Suspect } from "./suspect.ts";

/** How many callers of a function that has lost its definition are listed beside its prototype. */
const MAX_ECHOES = 3;

/** The site at a definition's name, which leads to the prototypes that its file sees. */
export function isDefining({ marks }: Site): boolean {
  return Boolean(marks & Mark.defines);
}

/** `olds` and `news` are the defining sites of the changed names, before and after. */
export function findCounterpartSuspects(olds: Site[], news: Site[], after: CurrentSnapshot): Suspect[] {
  const hasChanged = (old: CodeAgent): boolean => {
    const now = after.agent(old.id);
    return now?.name !== old.name || JSON.stringify(now.shape?.head) !== JSON.stringify(old.shape?.head);
  };
  const suspects = olds.flatMap((site) =>
    prototypesOf(site).flatMap((prototype) => {
      const [isDefinitionNew, isPrototypeNew] = [hasChanged(site.user), hasChanged(prototype)];
      // Two spellings that were one type may well be one still.
      const isExcused = isDefinitionNew && isPrototypeNew && compareHeads(site.user, prototype) === "unsure";
      if (isExcused || !(isDefinitionNew || isPrototypeNew)) return [];
      return isPrototypeNew
        ? suspectOf(site.user, prototype, "prototype")
        : suspectOf(prototype, site.user, "definition");
    }),
  );
  const seen = new Set(olds.flatMap((site) => (prototypesOf(site).length > 0 || strayFrom(site) ? site.user.id : [])));
  const added = news.flatMap((site) => {
    const knew = seen.has(site.user.id) ? undefined : strayFrom(site);
    return knew ? suspectOf(site.user, knew, "prototype") : [];
  });
  return [...suspects, ...added];
}

function suspectOf(user: CodeAgent, knew: Known, counterpart: Suspect["counterpart"]): Suspect {
  const use = { written: [], calls: [], certain: true, isImplied: false, isAccompanied: false, modules: [] };
  return { userId: user.id, userHash: user.ownHash, knew: knownOf(knew), origin: "reached", ...use, counterpart };
}

/** Those that a definition agrees with. If there is none, a lone one that may only spell its types otherwise. */
function prototypesOf({ user, reaches }: Site): CodeAgent[] {
  const those = (likeness: string) =>
    reaches.flatMap(({ agent }) => (compareHeads(user, agent) === likeness ? agent : []));
  const [same, unsure] = [those("same"), those("unsure")];
  return same.length > 0 ? same : unsure.length === 1 ? unsure : [];
}

/** The prototype or the class that a definition is surely at odds with. */
function strayFrom({ user, reaches, undeclaredIn }: Site): Known | undefined {
  if (undeclaredIn) return undeclaredIn;
  const isAtOdds = reaches.every(({ agent }) => compareHeads(user, agent) === "different");
  return isAtOdds && !mayBeOverload(user) ? reaches[0]?.agent : undefined;
}

/** A method must be declared in its class. Any other function with overloads needs no prototype. */
function mayBeOverload({ type, shape }: CodeAgent): boolean {
  return type !== "method" && shape?.overload !== undefined;
}

type Found = (Fault & Place)[];

export async function judgeCounterpart(
  suspect: Suspect,
  user: CodeAgent,
  snapshot: CurrentSnapshot,
  finder: SiteFinder,
): Promise<Found> {
  const { knew } = suspect;
  const target = snapshot.agent(knew.id);
  const [prototype, definition] = suspect.counterpart === "prototype" ? [target, user] : [user, target];
  const sitesOf = async (path: string, name: string) => {
    const file = await snapshot.file(path);
    return file ? (await finder.sitesIn(file, new Set([name]))).sites : [];
  };
  const site =
    definition &&
    (await sitesOf(definition.path, definition.name)).find((it) => isDefining(it) && it.user.id === definition.id);
  const at = async (agent: CodeAgent, summary: string, certain: boolean, more: Partial<Fault> = {}): Promise<Found> => [
    {
      summary,
      certain: certain && !((site?.marks ?? 0) & Mark.unsure),
      target,
      isLoss: false,
      ...(await placeOfName(agent, snapshot)),
      ...more,
    },
  ];
  const isSame = (agent: CodeAgent) => definition !== undefined && compareHeads(definition, agent) === "same";
  const agreeing = site?.reaches.filter(({ agent }) => isSame(agent)) ?? [];
  if (agreeing.some(({ agent }) => agent.id === prototype?.id) || (agreeing.length > 0 && user === definition))
    return [];
  if (!prototype?.shape || prototype.id === site?.undeclaredIn?.id) {
    return site && strayFrom(site)
      ? at(user, `${familyOf(user)} is not declared in this way in ${knew.path}`, true)
      : [];
  }

  const uses = await usesOf(prototype, snapshot, sitesOf);
  const isDefined =
    uses.isDefinedApart ||
    uses.sites.some(
      (it) => it.user.id !== definition?.id && isDefining(it) && prototypesOf(it).some(({ id }) => id === prototype.id),
    );
  if (definition?.name === prototype.name && agreeing.length === 0) {
    const likeness = compareHeads(definition, prototype);
    if (likeness === "same" || !site?.reaches.length || (isDefined && mayBeOverload(definition))) return [];
    const summary = `${definition.signature} in ${definition.path} does not match its declaration in ${prototype.path}, ${prototype.signature}`;
    const certain = likeness === "different";
    return [
      ...(await at(user, summary, certain)),
      ...(await at(user === prototype ? definition : prototype, summary, certain, { isEcho: true })),
    ];
  }
  if (isDefined)
    return site && user === definition && strayFrom(site)
      ? at(user, `${familyOf(user)} is not declared in this way in ${knew.path}`, true)
      : [];

  const callers = uses.sites.filter((it) => !isDefining(it));
  const isRenamed = target !== undefined && target.name !== knew.name && agreeing.length === 0;
  const [changed, left] = user === prototype ? ["definition", "declaration"] : ["declaration", "definition"];
  const summary = isRenamed
    ? `the ${changed} of ${knew.name} was renamed to ${target.name} in ${target.path}, and its ${left} was not`
    : `${prototype.name} is still declared in ${prototype.path}, but its definition is gone from ${knew.path}`;
  const rename =
    isRenamed && user.name === knew.name ? { from: user.name, to: target.name, text: target.name } : undefined;
  const own = await at(user, summary, isRenamed || (callers.length > 0 && !uses.mayBeGenerated), {
    isLoss: true,
    rename,
  });
  const echoes = user === prototype ? callers.slice(0, MAX_ECHOES) : [];
  return own.flatMap((fault) => [
    fault,
    ...echoes.map(({ user, line, column }) => ({ ...fault, user, line, column, rename: undefined, isEcho: true })),
  ]);
}

/** The sites that lead to a prototype, and what else may define it. */
async function usesOf(
  prototype: CodeAgent,
  snapshot: CurrentSnapshot,
  sitesOf: (path: string, name: string) => Promise<Site[]>,
) {
  const { id, name, path } = prototype;
  const spelling = await snapshot.search({ names: [{ name: name.replace(/^\W/, ""), path }], modules: [] });
  const uses = { sites: [] as Site[], isDefinedApart: false, mayBeGenerated: false };
  for (const other of new Set([path, ...spelling, ...(snapshot.linkedTo?.([id]) ?? [])])) {
    for (const site of await sitesOf(other, name)) {
      const leadsThere = site.reaches.some(({ agent }) => agent.id === id);
      if (leadsThere) uses.sites.push(site);
      // A macro at the top of a file may define what it is given.
      uses.mayBeGenerated ||= leadsThere && site.user.type === "file" && Boolean(site.marks & Mark.unsure);
      // A file need not include the header of what it defines.
      const isNamesake = isDefining(site) && familyOf(site.user) === familyOf(prototype);
      uses.isDefinedApart ||=
        isNamesake && site.reaches.length === 0 && !site.undeclaredIn && !site.user.shape?.head?.isPrivate;
    }
  }
  return uses;
}
