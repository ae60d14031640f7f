import type { CodeAgent } from "../model/code-agent.ts";
import type { Construct } from "../model/construct.ts";
import { areOverloads, familyOf } from "../model/overloads.ts";
import { similarity } from "../model/similarity.ts";
import { clearPairs, DISTINCTIVE_SIZE, groupBy, kindOf, likeness, SAME_BODY, withoutOrdinals } from "./likeness.ts";

const RENAME_THRESHOLD = 0.55;
/** Comparing every leftover with every other is quadratic. Past this, only equal bodies are matched. */
const MAX_COMPARISONS = 250_000;
/** What it counts for that two namesakes have the same number. Alone, that is just enough to pair them. */
const SAME_ORDINAL = 0.3;
/** The same types of parameters outweigh a body, which often passes to a new overload. */
const SAME_OVERLOAD = 2;
const MAX_OWNER_COMPARISONS = 2500;

type Matches = (CodeAgent | undefined)[];
interface Slot {
  construct: Construct;
  index: number;
}

/**
 * Says which known agent each construct of a file is: by name, then by body. `known` may hold orphans, which return
 * for their name or their exact body. `fixed` holds matches that are already decided.
 */
export function planReconcile(known: CodeAgent[], constructs: Construct[], fixed: Matches = []): Matches {
  const matches = constructs.map((_, index) => fixed[index]);
  const taken = new Set(matches.map((agent) => agent?.id));
  const open = (): Slot[] => constructs.flatMap((construct, index) => (matches[index] ? [] : { construct, index }));
  const free = (orphans: boolean): CodeAgent[] =>
    known.filter((agent) => !taken.has(agent.id) && (agent.orphaned !== null) === orphans);
  const pair = (pairs: [CodeAgent, Slot][]): number => {
    for (const [agent, { index }] of pairs) {
      matches[index] = agent;
      taken.add(agent.id);
    }
    return pairs.length;
  };
  const parentOf = ({ construct }: Slot): string | undefined => matches[construct.parent]?.id;
  // Each round goes one level deeper, since a construct's place is its parent and its name.
  const matchPlaces = (orphans: boolean): void => {
    const agentPlace = (agent: CodeAgent): string => place(agent.parentId, agent, agent.parentId === matches[0]?.id);
    const slotPlace = (slot: Slot): string => place(parentOf(slot), slot.construct, slot.construct.parent === 0);
    const placed = (): Slot[] => open().filter(parentOf);
    // A new overload is not one that was deleted beside its siblings.
    const isPossible = ([agent, { construct }]: [CodeAgent, Slot]): boolean =>
      !orphans || !areOverloads(agent, construct) || familyOf(construct) === construct.qualifiedName;
    while (pair(byKey(free(orphans), placed(), agentPlace, slotPlace).filter(isPossible)) > 0);
  };

  matches[0] ??= known.find((agent) => agent.type === "file");
  taken.add(matches[0]?.id);
  matchPlaces(false);
  if (open().length === 0) return matches;

  // An orphan returning exactly as it left is surer than any rename, and one that only shares a name is less sure.
  pair(byKey(free(true), open(), exactly, (slot) => exactly(slot.construct)));
  const score = (agent: CodeAgent, slot: Slot): number => {
    if (agent.type === "import" && agent.parentId !== parentOf(slot)) return 0;
    const value = likeness(agent, slot.construct);
    // With another owner, another name and another body, likeness alone is too little.
    const hasSameOwner =
      ownerOf(agent) === ownerOf(slot.construct) || (slot.construct.parent > 0 && agent.parentId === parentOf(slot));
    if (value < SAME_BODY && !hasSameOwner && agent.name !== slot.construct.name) return 0;
    if (value < SAME_BODY || agent.size >= DISTINCTIVE_SIZE) return value;
    return agent.type !== "import" && agent.parentId === parentOf(slot) && agent.position === slot.index ? value : 0;
  };
  // Outer constructs go first, so that the members of a renamed class follow by name.
  for (const depth of new Set(
    open()
      .map((slot) => depthOf(constructs, slot.index))
      .sort((a, b) => a - b),
  )) {
    const [agents, slots] = [free(false), open()];
    const pairs =
      agents.length * slots.length <= MAX_COMPARISONS
        ? clearPairs(agents, slots, score, RENAME_THRESHOLD)
        : sameBodies(agents, slots);
    if (pair(pairs.filter(([, slot]) => depthOf(constructs, slot.index) === depth)) > 0) matchPlaces(false);
  }
  if (pair(withRenamedOwners(known, constructs, matches)) > 0) matchPlaces(false);
  matchPlaces(true);
  pair(byKey(free(false), open(), qualified, (slot) => qualified(slot.construct)));
  pair(sameBodies(free(true), open()));
  matchPlaces(true);
  return matches;
}

type Named = Pick<Construct, "name" | "qualifiedName" | "type" | "bodyHash">;

/** A method that stands beside its type has the file for its parent, so its place takes in the receiver that its qualified name starts with. */
function place(parentId: string | null | undefined, item: Named, isTopLevel: boolean): string {
  return `${parentId}\0${kindOf(item)}\0${isTopLevel ? withoutOrdinals(familyOf(item)) : item.name}`;
}

function ownerOf(item: Named): string {
  return withoutOrdinals(familyOf(item)).slice(0, -item.name.length);
}

function qualified(item: Named): string {
  return `${item.type === "import"}\0${withoutOrdinals(item.qualifiedName)}`;
}

function exactly(item: Named): string {
  return `${qualified(item)}\0${item.bodyHash}`;
}

function byKey(
  agents: CodeAgent[],
  slots: Slot[],
  agentKey: (agent: CodeAgent) => string,
  slotKey: (slot: Slot) => string,
): [CodeAgent, Slot][] {
  if (agents.length === 0) return [];
  const groups = groupBy(agents, agentKey);
  return [...groupBy(slots, slotKey)].flatMap(([key, same]) => amongNamesakes(groups.get(key) ?? [], same));
}

/** Getters and setters, overloads and `impl` blocks share a name, and their order proves nothing. */
function amongNamesakes(agents: CodeAgent[], slots: Slot[]): [CodeAgent, Slot][] {
  const [agent, slot] = [agents[0], slots[0]];
  if (!agent || !slot) return [];
  if (agents.length === 1 && slots.length === 1) return [[agent, slot]];
  const twins = groupBy(agents, (each) => each.bodyHash);
  const unchanged = slots.flatMap((each): [CodeAgent, Slot][] => {
    const twin = twins.get(each.construct.bodyHash)?.shift();
    return twin ? [[twin, each]] : [];
  });
  if (unchanged.length > 0 || agents.length * slots.length > MAX_COMPARISONS) return unchanged;
  const score = (a: CodeAgent, { construct }: Slot): number =>
    Number(a.qualifiedName === construct.qualifiedName && agents.length === slots.length) * SAME_ORDINAL +
    Number(a.signature === construct.signature) +
    Number(a.shape?.overload !== undefined && a.shape.overload === construct.shape?.overload) * SAME_OVERLOAD +
    similarity(a.sketch, construct.sketch);
  return clearPairs(agents, slots, score, SAME_ORDINAL);
}

/**
 * A method that stands beside its owner and spells its name cannot follow that owner as a child
 * does. An owner was renamed if it was matched so itself, or else if one of its members was or all their names recur.
 */
function withRenamedOwners(known: CodeAgent[], constructs: Construct[], matches: Matches): [CodeAgent, Slot][] {
  const live = known.filter((agent) => agent.orphaned === null && agent.type !== "import");
  const slots = constructs.flatMap((construct, index) => (construct.type === "import" ? [] : { construct, index }));
  const before = groupBy(live, ownerOf);
  const after = groupBy(slots, ({ construct }) => ownerOf(construct));
  const gone = [...before].filter(([owner]) => owner && !after.has(owner));
  const come = [...after].filter(([owner]) => owner && !before.has(owner));
  if (gone.length * come.length > MAX_OWNER_COMPARISONS) return [];
  const heirs = new Map(slots.map(({ construct, index }) => [matches[index]?.id, construct]));
  const owners = new Map(live.map((agent) => [`${agent.qualifiedName}.`, agent]));
  const names = (items: Named[]): string => String(items.map(({ name }) => name).sort());
  const score = ([from, agents]: [string, CodeAgent[]], [to, members]: [string, Slot[]]): number => {
    const owner = owners.get(from);
    if (owner) return Number(`${heirs.get(owner.id)?.qualifiedName}.` === to);
    if (members.some(({ index }) => agents.some(({ id }) => id === matches[index]?.id))) return 1;
    return Number(agents.length > 1 && names(agents) === names(members.map(({ construct }) => construct)));
  };
  return clearPairs(gone, come, score, 1).flatMap(([[, agents], [, members]]) =>
    byKey(
      agents.filter(({ id }) => !heirs.has(id)),
      members.filter(({ index }) => !matches[index]),
      (agent) => `${kindOf(agent)} ${agent.name}`,
      ({ construct }) => `${kindOf(construct)} ${construct.name}`,
    ),
  );
}

function sameBodies(agents: CodeAgent[], slots: Slot[]): [CodeAgent, Slot][] {
  const distinctive = agents.filter((agent) => agent.size >= DISTINCTIVE_SIZE && agent.type !== "import");
  const groups = groupBy(distinctive, (agent) => agent.bodyHash);
  return [...groupBy(slots, (slot) => slot.construct.bodyHash)].flatMap(([hash, same]) =>
    clearPairs(
      groups.get(hash)?.slice(0, 2) ?? [],
      same.slice(0, 2),
      (agent, slot) => likeness(agent, slot.construct),
      SAME_BODY,
    ),
  );
}

function depthOf(constructs: Construct[], index: number): number {
  let depth = 0;
  for (let at = constructs[index]; at && at.parent >= 0; at = constructs[at.parent]) depth++;
  return depth;
}
