import { identify } from "../identity/identify.ts";
import { groupBy } from "../identity/likeness.ts";
import { planMoves } from "../identity/plan-moves.ts";
import type { CodeAgent } from "../model/code-agent.ts";
import type { Construct } from "../model/construct.ts";

/** More namesakes than this cannot be told apart anyway. */
const MAX_LOOKALIKES = 50;
/** Stands for the moment of the change, since a comparison has no clock. */
const NOW = 1;

/** Gives a file's constructs ids that hold for one comparison. */
export function withIds(path: string, constructs: Construct[]): CodeAgent[] {
  let count = 0;
  return identify(path, constructs, { known: [], newId: () => `${path}\0${count++}`, born: 0 });
}

/** Gives the constructs of newer texts the ids that they had before, through edits, renames and moves between files. */
export function pairUp(files: { path: string; before: CodeAgent[]; after: Construct[] }[]): CodeAgent[][] {
  let count = 0;
  const newId = (): string => `\0${count++}`;
  const paired = files.map(({ path, before, after }) => {
    const agents = after.length > 0 ? identify(path, after, { known: before, newId, born: NOW }) : [];
    const kept = new Set(agents.map(({ id }) => id));
    const orphans = before.filter(({ id }) => !kept.has(id)).map((agent) => ({ ...agent, orphaned: NOW }));
    const known = new Set(before.map(({ id }) => id));
    return { path, agents, orphans, newcomers: agents.filter(({ id }) => !known.has(id)) };
  });

  const movers = paired.flatMap(({ orphans, newcomers }) => [...orphans, ...newcomers]);
  const [byBody, byName] = [groupBy(movers, ({ bodyHash }) => bodyHash), groupBy(movers, ({ name }) => name)];
  const everIn = new Map(paired.map(({ path, agents, orphans }) => [path, [...agents, ...orphans]]));
  const moves = planMoves(movers, {
    now: NOW,
    lookalikes: ({ bodyHash, name }) => [
      ...new Set([byBody.get(bodyHash), byName.get(name)].flatMap((alike) => alike?.slice(0, MAX_LOOKALIKES) ?? [])),
    ],
    everIn: (path) => everIn.get(path) ?? [],
  });
  const formerIds = new Map(moves.map(({ orphan, newcomer }) => [newcomer.id, orphan.id]));
  const idOf = (id: string): string => formerIds.get(id) ?? id;
  return paired.map(({ agents }) =>
    agents.map((agent) => ({ ...agent, id: idOf(agent.id), parentId: agent.parentId && idOf(agent.parentId) })),
  );
}
