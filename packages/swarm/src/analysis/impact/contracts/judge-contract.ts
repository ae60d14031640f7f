// Judges a method against what it overrides, and a type against what it owes.
import type { CodeAgent } from "../../model/code-agent.ts";
import { hasSameParameters } from "../../model/overloads.ts";
import { callFits } from "../../model/signatures.ts";
import type { Fault } from "../judge-call.ts";
import type { CurrentSnapshot } from "../snapshot.ts";
import type { Contract, Known } from "../suspect.ts";
import { keyOf } from "./bound-types.ts";
import type { Breach } from "./breach.ts";
import { breachesOf, isOwed, takesCall } from "./breaches.ts";
import { isAbout } from "./find-contract-suspects.ts";
import { type Hierarchy, hasMark, type Standing } from "./hierarchy.ts";
import { type Holder, membersNamed, ownerOf } from "./holders.ts";
import { type Place, placeOfName } from "./place-of-name.ts";
import { creationsOf, usesAsInterfaces } from "./witnesses.ts";

/** How many of the places that bind a type are listed beside its own break. */
const MAX_ECHOES = 3;

interface Case {
  contract: Contract;
  user: CodeAgent;
  knew: Known;
  /** What the user knew, as it is now. */
  target: CodeAgent | undefined;
  standing: Standing;
  /** Where the type is created, or used as the interface. */
  witnesses: Place[];
  hierarchy: Hierarchy;
}

export async function judgeContract(
  { contract, knew, user }: Pick<Case, "contract" | "knew" | "user">,
  snapshot: CurrentSnapshot,
  hierarchy: Hierarchy,
): Promise<(Fault & Place)[]> {
  const holderWith = (id: string): Promise<Holder | undefined> | undefined => {
    const agent = snapshot.agent(id);
    return agent && hierarchy.holderOf(agent);
  };
  const type = await (contract.typeId ? holderWith(contract.typeId) : hierarchy.holderAt(user.path, ownerOf(user)));
  const usedAs = contract.interfaceId ? await holderWith(contract.interfaceId) : undefined;
  if (!type) return [];
  const witnesses = await witnessesOf(type, usedAs, contract.witnesses, hierarchy);
  if (contract.interfaceId && witnesses.length === 0) return [];

  const standing = await hierarchy.standingOf(type, usedAs);
  const it: Case = { contract, user, knew, target: snapshot.agent(knew.id), standing, witnesses, hierarchy };
  const breach = breachesOf(standing).find(
    (each) => each.user.id === user.id && isAbout(each, knew) && !contract.excused.includes(each.kind),
  );
  const fault = (await judgeLeftBehind(it)) ?? (breach ? await judgeBreach(breach, it) : judgeRenamedAway(it));
  if (!fault) return [];

  const own = { ...fault, ...(await placeOfName(user, snapshot)) };
  const summary = `${type.name} is ${usedAs ? `used as ${usedAs.name}` : "created"} here, but ${fault.summary}`;
  const echoes = breach && fault.certain && !fault.rename ? witnesses.slice(0, MAX_ECHOES) : [];
  return [own, ...echoes.map(({ user, line, column }) => ({ ...own, user, line, column, summary, isEcho: true }))];
}

/** Whether a type has a member of this name, and if that can have overloads, with these parameters. */
function hasLike(holder: Holder, { name, shape }: Known): boolean {
  return membersNamed(holder, name).some(
    ({ known }) => shape?.overload === undefined || !known.shape || hasSameParameters(shape, known.shape),
  );
}

/** The declaration has been renamed, and its override has not. */
async function judgeLeftBehind({ user, knew, target, standing, hierarchy }: Case): Promise<Fault | undefined> {
  if (!target || target.name === knew.name || user.name !== knew.name || user === standing.type.agent) return undefined;
  const home = standing.declarers.find((it) =>
    membersNamed(it, target.name).some(({ agent }) => agent?.id === target.id),
  );
  if (!home || hasLike(standing.type, target)) return undefined;
  for (const declarer of standing.declarers.filter((it) => hasLike(it, user))) {
    // It still overrides something, unless that has been left behind too.
    const isBelow = (await hierarchy.lineageOf(declarer)).slice(1).some((base) => keyOf(base) === keyOf(home));
    if (!isBelow) return undefined;
  }
  const summary = `${knew.qualifiedName} was renamed to ${target.name} in ${target.path}, so ${user.qualifiedName} no longer overrides it`;
  const rename = { from: user.name, to: target.name, text: target.name };
  return { summary, certain: true, target, isLoss: true, rename };
}

/** The override has been renamed. That is an error only if something required it, and its type then hears of that. */
function judgeRenamedAway({ user, knew, target, standing }: Case): Fault | undefined {
  const { type, declarers, rules } = standing;
  if (target?.name !== knew.name || user.name === knew.name || user.id === type.agent?.id) return undefined;
  const declaration = declarers.flatMap((it) => membersNamed(it, knew.name)).find((it) => it.known.id === target.id);
  if (!declaration || isOwed(declaration, rules) || hasLike(type, knew)) return undefined;
  const summary = `${user.qualifiedName} no longer overrides ${target.qualifiedName}`;
  return { summary, certain: false, target, isLoss: false };
}

async function judgeBreach(breach: Breach, it: Case): Promise<Fault | undefined> {
  const { user, knew, target, standing, contract, witnesses } = it;
  const fault = (summary: string, certain: boolean): Fault => ({ summary, certain, target, isLoss: false });
  if (breach.kind === "stray") {
    const names = standing.declarers.map(({ name }) => name).join(" or ");
    const member = user.shape?.overload === undefined ? user.name : `${user.name}(${user.shape.overload})`;
    const reason = names ? `${names} has no ${member}` : `no supertype has ${member}`;
    return fault(`${user.qualifiedName} overrides nothing: ${reason}`, true);
  }
  const declared = breach.declaration.known;
  if (breach.kind === "missing") {
    const isLeftBehind = declared.name !== knew.name && standing.suppliers.some((holder) => hasLike(holder, knew));
    const isExcusable = standing.rules.owesOnceCreated && (contract.isNew || witnesses.length === 0);
    // A class that nothing creates may be one more abstract class.
    if (isExcusable && witnesses.length === 0 && (isLeftBehind || contract.isNew)) return undefined;
    const summary = `${user.name} does not implement ${declared.qualifiedName} of ${declared.path}`;
    return { ...fault(summary, !isExcusable && !(await mayHideMembers(it))), ...(isLeftBehind && { isEcho: true }) };
  }
  const isCertain = breach.kind === "misfit" && (await isSureMisfit(breach, it));
  // Where overrides may differ, one that is written so is meant so.
  if (!isCertain && contract.isNew) return undefined;
  const relation = breach.kind === "misfit" ? "does not fit" : "has other types than";
  return fault(`${user.signature} ${relation} ${declared.qualifiedName}, which is ${declared.signature}`, isCertain);
}

/** A syntax error can hide a member that is there. */
async function mayHideMembers({ standing, hierarchy }: Case): Promise<boolean> {
  const { type, suppliers, rules } = standing;
  const files = await Promise.all(suppliers.map(({ path }) => hierarchy.finder.snapshot.file(path)));
  const beside = rules.boundBy === "use" ? await hierarchy.packageOf(type.path) : [];
  return [...files, ...beside].some((file) => file?.errorLine);
}

async function isSureMisfit({ user, declaration }: Breach, { standing, contract, hierarchy }: Case): Promise<boolean> {
  const { parameters } = standing.rules;
  const [own, declared] = [user.shape, declaration?.known];
  if (parameters !== "callable") return parameters !== "any";
  if (contract.isNew || !own || !declaration || !declared?.shape) return false;
  if (hasMark(declaration, "required") && !takesCall(own, declared.shape, "least")) return true;
  // A call that the base class makes on itself comes to the override.
  const home = await hierarchy.finder.snapshot.file(declared.path);
  const { sites = [] } = home ? await hierarchy.finder.sitesIn(home, new Set([declared.name])) : {};
  return sites.some(
    ({ user: caller, written, reaches }) =>
      ownerOf(caller) === ownerOf(declared) &&
      /^(self|cls)\./.test(written) &&
      reaches.some(({ agent, call }) => agent.id === declared.id && call && !callFits(own, call)),
  );
}

async function witnessesOf(
  type: Holder,
  usedAs: Holder | undefined,
  paths: string[],
  hierarchy: Hierarchy,
): Promise<Place[]> {
  const places: Place[] = [];
  for (const path of paths) {
    const file = await hierarchy.finder.snapshot.file(path);
    if (!file || !type.agent) continue;
    if (!usedAs) places.push(...(await creationsOf(type.agent, file, hierarchy)));
    else {
      const uses = await usesAsInterfaces(file, hierarchy);
      places.push(...uses.filter((use) => keyOf(use.type) === keyOf(type) && keyOf(use.usedAs) === keyOf(usedAs)));
    }
  }
  return places;
}
