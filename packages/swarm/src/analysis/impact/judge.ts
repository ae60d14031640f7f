import { groupBy, kindOf } from "../identity/likeness.ts";
import type { CodeAgent } from "../model/code-agent.ts";
import { Mark } from "../model/facts.ts";
import { MAX_DEPTH } from "../resolve/evaluator.ts";
import { wordsOf } from "../text/words.ts";
import { Hierarchy } from "./contracts/hierarchy.ts";
import { judgeContract } from "./contracts/judge-contract.ts";
import { judgeMisdeclared } from "./contracts/misdeclared.ts";
import { isDefining, judgeCounterpart } from "./counterparts.ts";
import { type Fault, judgeCall } from "./judge-call.ts";
import { judgeLoss } from "./judge-loss.ts";
import { hasLeftOverload, judgeLeftOverload } from "./judge-overload.ts";
import { judgeRecord } from "./judge-record.ts";
import { ANY_MODULE, lastWordOf, type Site, SiteFinder } from "./sites.ts";
import type { CurrentSnapshot, Unchecked } from "./snapshot.ts";
import type { Suspect } from "./suspect.ts";

/** One place that is broken. */
export interface Break extends Fault {
  user: CodeAgent;
  line: number;
  /** Of the name, in UTF-8 bytes from 0. */
  column: number;
}

export interface Verdict<S extends Suspect = Suspect> {
  suspect: S;
  /** Empty if it is fine, or if that cannot be told. */
  breaks: Break[];
  /** Why it cannot be told. */
  unsure?: Unchecked;
}

/** Says of each suspect whether it is broken in this snapshot. Nothing but the code decides that. */
export async function judge<S extends Suspect>(
  suspects: S[],
  snapshot: CurrentSnapshot,
  finder = new SiteFinder(snapshot),
): Promise<Verdict<S>[]> {
  const verdicts: Verdict<S>[] = [];
  const hierarchy = new Hierarchy(finder);
  for (const [path, own] of groupBy(suspects, ({ userId }) => snapshot.agent(userId)?.path)) {
    const file = path === undefined ? undefined : await snapshot.file(path);
    const names = own.flatMap(({ written, knew }) => [
      ...written.map(lastWordOf),
      knew.name,
      snapshot.agent(knew.id)?.name ?? ANY_MODULE,
      ...(snapshot.agent(knew.id)?.type === "file" ? [ANY_MODULE] : []),
    ]);
    const sites = groupBy(file ? (await finder.sitesIn(file, new Set(names))).sites : [], ({ user }) => user.id);
    for (const suspect of own) {
      const user = snapshot.agent(suspect.userId);
      const found = sites.get(user?.id ?? "") ?? [];
      const unsure = user && (await reasonForDoubt(suspect, user, found, snapshot));
      const newName = await newNameOf(suspect, snapshot);
      const breaks = unsure ? [] : found.flatMap((site) => judgeSite(suspect, site, snapshot, newName));
      const { contract, knew } = suspect;
      if (user && contract && !unsure)
        breaks.unshift(...(await judgeContract({ contract, knew, user }, snapshot, hierarchy)));
      if (user && suspect.counterpart && !unsure)
        breaks.unshift(...(await judgeCounterpart(suspect, user, snapshot, finder)));
      if (user && suspect.isMisdeclared) breaks.push(...(await judgeMisdeclared(suspect, user, snapshot)));
      // A construct that is half typed may seem to have lost the use that it still has.
      const unread = user && breaks.length === 0 ? await syntaxErrorIn(user, snapshot) : undefined;
      verdicts.push({ suspect, breaks, unsure: unsure ?? unread });
    }
  }
  return verdicts;
}

/** What a field, a constant or a variant was renamed to, if it is still called that. */
async function newNameOf({ knew, successor }: Suspect, snapshot: CurrentSnapshot): Promise<string | undefined> {
  const variables = successor ? (await snapshot.file(knew.path))?.references.variables : undefined;
  return successor && Object.hasOwn(variables ?? {}, successor) ? lastWordOf(successor) : undefined;
}

function judgeSite(suspect: Suspect, site: Site, snapshot: CurrentSnapshot, newName: string | undefined): Break[] {
  const { user, line, column, reaches } = site;
  const target = snapshot.agent(suspect.knew.id);
  const isSameUse = suspect.written.includes(site.written) || reaches.some(({ agent }) => agent.id === target?.id);
  if (!isSameUse || isDefining(site)) return [];
  let fault: Fault | undefined;
  if (suspect.origin === "listed") fault = judgeRecord(suspect, site);
  else if (hasLeftOverload(suspect, site, snapshot)) fault = judgeLeftOverload(suspect, site, snapshot);
  else fault = reaches.length > 0 ? judgeCall(suspect, site, snapshot) : judgeLoss(suspect, site, target, newName);
  if (!fault || (site.marks & Mark.tested && !fault.rename)) return [];
  const isUnsure = fault.certain && site.marks & (Mark.unsure | Mark.tested);
  return [{ ...fault, ...(isUnsure && { certain: false, isSafeToMend: true }), user, line, column }];
}

async function reasonForDoubt(
  { knew, written, origin }: Suspect,
  user: CodeAgent,
  sites: Site[],
  snapshot: CurrentSnapshot,
): Promise<Unchecked | undefined> {
  if (sites.some((site) => site.isCutOff && written.includes(site.written))) {
    const reason = `${knew.name} comes through more than ${MAX_DEPTH} imports or variables in a row, which is the limit`;
    return { path: user.path, reason };
  }
  // As when a module's `__getattr__` keeps an old name working.
  const dynamic = origin !== "invented" && sites.find((site) => site.isDynamic && written.includes(site.written))?.lack;
  const text = dynamic && dynamic.of === "member" ? await snapshot.text(dynamic.holder.path) : undefined;
  if (text?.includes(`"${knew.name}"`) || text?.includes(`'${knew.name}'`)) {
    return { path: user.path, reason: `${knew.name} is no longer declared, but may be supplied as the code runs` };
  }
  const target = snapshot.agent(knew.id);
  const home = await snapshot.file(target?.path ?? knew.path);
  if (!home || home.errorLine === null) return undefined;
  const isHidden =
    !target && origin !== "invented" && wordsOf((await snapshot.text(home.path)) ?? "").includes(knew.name);
  const isHeadless = target && kindOf(target) === "function" && target.shape === null;
  return isHidden || isHeadless || origin === "invented" ? syntaxError(home.path, home.errorLine) : undefined;
}

async function syntaxErrorIn(user: CodeAgent, snapshot: CurrentSnapshot): Promise<Unchecked | undefined> {
  const line = (await snapshot.file(user.path))?.errorLine;
  const isInside = line && user.type !== "file" && line >= user.startLine && line <= user.endLine;
  return line && (isInside || (kindOf(user) === "function" && !user.shape)) ? syntaxError(user.path, line) : undefined;
}

export function syntaxError(path: string, line: number): Unchecked {
  return { path, reason: `Remora cannot parse line ${line}` };
}
