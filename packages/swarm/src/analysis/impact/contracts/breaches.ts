// How a type falls short of its contracts, in one snapshot. Whether a change is to blame is for others to say.
import type { ContractRules } from "../../model/contracts.ts";
import { callFits, isRequired, type Shape } from "../../model/signatures.ts";
import type { Breach, Override } from "./breach.ts";
import { hasMark, isOpaque, type Standing } from "./hierarchy.ts";
import type { Member } from "./holders.ts";
import { overloadedBreachesOf, overloadedOverridesOf } from "./overloaded-breaches.ts";

/** Methods that a class may have from its language's root class, which it need not name. */
const OF_ROOT_CLASS = /^(__\w+__|toString|toLocaleString|valueOf)$/;

export function overridesOf(standing: Standing): Override[] {
  const { type, rules, declarers, suppliers } = standing;
  if (rules.parameters === "overloaded") return overloadedOverridesOf(standing);
  return declarers.flatMap((declarer) =>
    [...declarer.members].flatMap(([name, declaration]) => {
      const supplier = suppliers.find(({ members }) => members.has(name));
      const method = supplier?.members.get(name)?.agent;
      if (!method || method.id === declaration.known.id || rules.exempt?.test(name)) return [];
      // Two bases may have a name in common by chance, unless one of them asks for it.
      const isMeant = supplier === type || isOwed(declaration, rules);
      return isMeant && isStatic(method.shape) === isStatic(declaration.known.shape)
        ? { method, declaration, declarer }
        : [];
    }),
  );
}

export function breachesOf(standing: Standing): Breach[] {
  const { parameters } = standing.rules;
  if (parameters === "overloaded") return overloadedBreachesOf(standing);
  const misfits = overridesOf(standing).flatMap(({ method: user, declaration }): Breach[] => {
    const [own, declared] = [user.shape, declaration.known.shape];
    if (!own || !declared || own.overloads || declared.overloads || isAccessor(own) || isAccessor(declared)) return [];
    if (!FITS[parameters](own, declared)) return [{ kind: "misfit", user, declaration }];
    return haveSameTypes(own, declared) ? [] : [{ kind: "retyped", user, declaration }];
  });
  return [...misfits, ...missingFrom(standing), ...straysOf(standing)];
}

export function isOwed(declaration: Member, { boundBy }: ContractRules): boolean {
  return boundBy === "use" ? declaration.agent !== undefined : hasMark(declaration, "required");
}

function missingFrom(standing: Standing): Breach[] {
  const { type, rules, declarers, suppliers } = standing;
  const user = type.agent;
  if (!user || (rules.boundBy === "bases" && user.type !== "class")) return [];
  if (standing.hasHiddenMembers && !isSingleLine(standing)) return [];
  if (rules.boundBy === "bases" && [type, ...declarers].some(isOpaque)) return [];
  if (rules.owesOnceCreated && !declarers.some((holder) => hasMark(holder, "enforcing"))) return [];

  const missing = new Map<string, Breach>();
  for (const declarer of declarers) {
    const isInherited = rules.boundBy === "bases" && suppliers.includes(declarer);
    if (isInherited ? hasMark(type, "abstract") : standing.hasHiddenMembers) continue;
    for (const [name, declaration] of declarer.members) {
      const isFromRoot = rules.boundBy === "bases" && !isInherited && OF_ROOT_CLASS.test(name);
      if (!isOwed(declaration, rules) || isFromRoot || missing.has(name)) continue;
      const nearest = suppliers.find(({ members }) => members.has(name))?.members.get(name);
      const isMissing = rules.boundBy === "use" ? !nearest : !nearest || nearest.known.id === declaration.known.id;
      if (isMissing) missing.set(name, { kind: "missing", user, declaration });
    }
  }
  return [...missing.values()];
}

/** With one parent each, whatever we cannot see lies above the abstract members that we can, and so supplies none. */
function isSingleLine({ rules, suppliers }: Standing): boolean {
  return rules.boundBy === "bases" && suppliers.every((it) => !it.isDeclaredTwice && (it.parents?.length ?? 0) <= 1);
}

function straysOf({ type, rules, declarers, hasHiddenDeclarations }: Standing): Breach[] {
  if (hasHiddenDeclarations) return [];
  return [...type.members].flatMap(([name, member]) => {
    const mustOverride = rules.boundBy === "block" || hasMark(member, "override");
    const isStray = mustOverride && !declarers.some(({ members }) => members.has(name));
    return isStray && member.agent && !OF_ROOT_CLASS.test(name) ? { kind: "stray", user: member.agent } : [];
  });
}

const requiresNoMore = (own: Shape, declared: Shape): boolean =>
  hasRest(declared) || own.parameters.filter(isRequired).length <= declared.parameters.length;

const FITS: Record<Exclude<ContractRules["parameters"], "overloaded">, (own: Shape, declared: Shape) => boolean> = {
  same: (own, declared) =>
    own.parameters.length === declared.parameters.length &&
    hasRest(own) === hasRest(declared) &&
    haveSameReceiver(own, declared),
  noMore: requiresNoMore,
  any: requiresNoMore,
  callable: (own, declared) =>
    hasRest(declared) || (takesCall(own, declared, "least") && takesCall(own, declared, "most")),
};

/** Whether a method takes the call that gives a declaration only what it requires, or all that it takes. */
export function takesCall(own: Shape, declared: Shape, size: "least" | "most"): boolean {
  const given = declared.parameters.filter(
    (parameter) => isRequired(parameter) || (size === "most" && parameter.optional),
  );
  const keywords = given.filter(({ by }) => by === "keyword").map(({ name }) => name);
  return callFits(own, { count: given.length - keywords.length, keywords, hash: 0 });
}

/** A receiver with its type spelled out, as in `self: &Self`, may be any of the short forms. */
function haveSameReceiver(own: Shape, declared: Shape): boolean {
  const [one, other] = [own, declared].map(({ manner }) => /\S*self.*/.exec(manner ?? "")?.[0] ?? "");
  return one === other || (Boolean(one && other) && `${one}${other}`.includes(":"));
}

function haveSameTypes(own: Shape, declared: Shape): boolean {
  const agree = (one: unknown, other: unknown) => one === undefined || other === undefined || `${one}` === `${other}`;
  return (
    agree(own.result, declared.result) &&
    own.parameters.every(({ type }, at) => agree(type, declared.parameters[at]?.type))
  );
}

const hasRest = ({ parameters }: Shape): boolean => parameters.some(({ by }) => by === "rest");
const isStatic = (shape: Shape | null): boolean => /\bstatic\b/.test(shape?.manner ?? "");
const isAccessor = ({ manner = "" }: Shape): boolean => /\b(get|set|property)\b/.test(manner);
