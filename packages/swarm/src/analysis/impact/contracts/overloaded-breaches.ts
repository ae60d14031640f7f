// Overrides and breaches where methods have overloads, so that a method overrides by its name and its parameters.
import { hasSameParameters } from "../../model/overloads.ts";
import type { Breach, Override } from "./breach.ts";
import { hasMark, isOpaque, type Standing } from "./hierarchy.ts";
import { type Holder, type Member, membersNamed } from "./holders.ts";

export function overloadedOverridesOf({ type, declarers }: Standing): Override[] {
  return [...type.members.values()].flatMap((member) => {
    const method = member.agent;
    if (!method || hasMark(member, "unshared")) return [];
    return declarers.flatMap((declarer) =>
      matchesIn(declarer, member).flatMap((declaration) =>
        declaration.agent ? { method, declaration, declarer } : [],
      ),
    );
  });
}

export function overloadedBreachesOf(standing: Standing): Breach[] {
  return [...missingFrom(standing), ...straysOf(standing)];
}

function missingFrom({ type, declarers, hasHiddenMembers }: Standing): Breach[] {
  const user = type.agent;
  const lineage = [type, ...declarers];
  if (!user || hasHiddenMembers || hasMark(type, "abstract") || lineage.some(isOpaque)) return [];
  const isSupplied = (declaration: Member): boolean =>
    lineage.some((holder) => matchesIn(holder, declaration).some((member) => !hasMark(member, "required")));
  return declarers
    .flatMap(({ members }) => [...members.values()])
    .filter((declaration) => hasMark(declaration, "required") && !isSupplied(declaration))
    .map((declaration) => ({ kind: "missing", user, declaration }));
}

function straysOf({ type, declarers, hasHiddenDeclarations }: Standing): Breach[] {
  if (hasHiddenDeclarations || declarers.some(isOpaque)) return [];
  return [...type.members.values()].flatMap((member) => {
    const isStray = hasMark(member, "override") && !declarers.some((holder) => matchesIn(holder, member).length > 0);
    return isStray && member.agent ? { kind: "stray", user: member.agent } : [];
  });
}

/** A member whose parameters are not known, such as a library's, matches by its name. */
function matchesIn(holder: Holder, { known: { name, shape } }: Member): Member[] {
  return membersNamed(holder, name).filter((member) => {
    if (!member.agent) return hasMark(member, "supplied");
    const other = member.known.shape;
    return !hasMark(member, "unshared") && (!shape || !other || hasSameParameters(shape, other));
  });
}
