import type { CodeAgent } from "../model/code-agent.ts";
import { clearPairs, DISTINCTIVE_SIZE, groupBy, kindOf, likeness, SAME_BODY } from "./likeness.ts";

/** A copy counts as the first half of a move for this long. After that it is a function in its own right. */
const MOVE_WINDOW_SECONDS = 24 * 60 * 60;
/** A move that keeps its name outranks one that keeps only its body. */
const SAME_NAME_AND_BODY = SAME_BODY + 1;
export const EDITED_MOVE_THRESHOLD = 0.7;

export interface Move {
  orphan: CodeAgent;
  newcomer: CodeAgent;
}

export interface MoveEvidence {
  now: number;
  /** Orphans and later-born agents with this one's body or name. */
  lookalikes(agent: CodeAgent): CodeAgent[];
  /** Every agent that a file has or had. */
  everIn(path: string): CodeAgent[];
}

/**
 * Finds the newcomers that are really orphans from another file. `changed` holds the agents that have just appeared
 * or vanished, so it makes no difference which of the two files was saved first.
 */
export function planMoves(changed: CodeAgent[], { now, lookalikes, everIn }: MoveEvidence): Move[] {
  const moves: Move[] = [];
  const paired = new Set<string>();
  const isOrphan = (agent: CodeAgent): boolean => agent.orphaned !== null && !paired.has(agent.id);
  const isNewcomer = (agent: CodeAgent): boolean =>
    agent.orphaned === null && agent.born > now - MOVE_WINDOW_SECONDS && !paired.has(agent.id);
  const families = new Map<string, Map<string | null, CodeAgent[]>>();
  const childrenOf = ({ id, path }: Pick<CodeAgent, "path"> & { id: string | null }): CodeAgent[] => {
    const family = families.get(path) ?? groupBy(everIn(path), (agent) => agent.parentId);
    return families.set(path, family).get(path)?.get(id) ?? [];
  };
  const add = (orphan: CodeAgent, newcomer: CodeAgent): void => {
    paired.add(orphan.id).add(newcomer.id);
    moves.push({ orphan, newcomer });
    // Members go with their owner, by name. The ones that left with it come before older orphans.
    const left = childrenOf(orphan)
      .filter(isOrphan)
      .sort((a, b) => (b.orphaned ?? 0) - (a.orphaned ?? 0));
    const byName = groupBy(
      left,
      (agent) => `${kindOf(agent)} ${agent.qualifiedName.slice(orphan.qualifiedName.length)}`,
    );
    for (const member of childrenOf(newcomer).filter(isNewcomer)) {
      const former = byName.get(`${kindOf(member)} ${member.qualifiedName.slice(newcomer.qualifiedName.length)}`)?.[0];
      if (former) add(former, member);
    }
  };

  const outerFirst = changed.filter((agent) => agent.type !== "import").sort((a, b) => a.position - b.position);
  for (const agent of outerFirst) {
    if (!isOrphan(agent) && !isNewcomer(agent)) continue;
    const others = lookalikes(agent);
    const pairs = clearPairs(others.filter(isOrphan), others.filter(isNewcomer), score, EDITED_MOVE_THRESHOLD);
    const found = pairs.find((pair) => pair.some(({ id }) => id === agent.id));
    if (found) add(...found);
  }

  // A file that was renamed and edited at once is known by where most of its definitions went.
  for (const [route, moved] of groupBy([...moves], ({ orphan, newcomer }) => `${orphan.path}\0${newcomer.path}`)) {
    const [from, to] = route.split("\0").map((path) => childrenOf({ id: null, path })[0]);
    if (!from || !to || !isOrphan(from) || !isNewcomer(to)) continue;
    const definitions = childrenOf(from).filter((agent) => agent.type !== "import" && agent.orphaned === from.orphaned);
    if (moved.filter(({ orphan }) => orphan.parentId === from.id).length * 2 >= definitions.length) add(from, to);
  }

  // One that has no definitions is known by its text.
  const bare = changed.filter((agent) => agent.type === "file" && childrenOf(agent).length === 0);
  const byText = (a: CodeAgent, b: CodeAgent): number => (a.size < DISTINCTIVE_SIZE ? 0 : likeness(a, b));
  for (const pair of clearPairs(bare.filter(isOrphan), bare.filter(isNewcomer), byText, EDITED_MOVE_THRESHOLD))
    add(...pair);
  return moves;
}

/** Whether `planMoves` could pair an agent with one of its lookalikes. Most have none in another file. */
export function mayHaveMoved(agent: CodeAgent, lookalikes: CodeAgent[]): boolean {
  const [isOrphan, isItself] = [agent.orphaned !== null, ({ id }: CodeAgent) => id === agent.id];
  const fits = (other: CodeAgent): boolean =>
    isOrphan === (other.orphaned === null) &&
    (isOrphan ? score(agent, other) : score(other, agent)) >= EDITED_MOVE_THRESHOLD;
  return lookalikes.some(isItself) && lookalikes.some(fits);
}

function score(orphan: CodeAgent, newcomer: CodeAgent): number {
  if (orphan.path === newcomer.path || newcomer.born < orphan.born) return 0;
  const value = likeness(orphan, newcomer);
  if (orphan.name !== newcomer.name) return value === SAME_BODY && orphan.size >= DISTINCTIVE_SIZE ? value : 0;
  // Many classes have the same short method, or nearly the same one.
  const isSure = value === SAME_BODY && orphan.size >= DISTINCTIVE_SIZE;
  const isSameOwner = orphan.qualifiedName === newcomer.qualifiedName;
  const hasLeftOrJoinedClass = value < SAME_BODY && orphan.type !== newcomer.type;
  if (!isSure && !isSameOwner && !hasLeftOrJoinedClass) return 0;
  return value === SAME_BODY ? SAME_NAME_AND_BODY : value;
}
