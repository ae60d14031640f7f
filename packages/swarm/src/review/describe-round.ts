import type { ChangeList, CodeReport } from "@remora/protocol/internal";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { selectorOf } from "../analysis/model/selector.ts";
import { hunksWithout } from "../analysis/review/list-changes.ts";
import type { Piece } from "../analysis/review/pieces.ts";
import type { Round } from "./round.ts";

const NAMED_UNLISTED = 5;

/** A round as `changes.list` gives it. */
export function describeRound(
  { origin, list, changes, hidesSeen }: Round,
  { broken, unchecked }: Pick<CodeReport, "broken" | "unchecked">,
  notesOf: (agents: CodeAgent[]) => string[],
): ChangeList {
  const { difference } = list;
  const agentsOf = (id: string): CodeAgent[] =>
    [difference.pieces.after, difference.pieces.before].flatMap(
      (side: Map<string, Piece>) => side.get(id)?.agent ?? [],
    );
  const described = [...changes].map(([id, listed]) => {
    const { pieceId, ...change } = listed;
    const agents = [...difference.withDependents([pieceId])].flatMap(agentsOf);
    const selectors = new Set(agents.map(selectorOf));
    return {
      ...change,
      id,
      without: hunksWithout(list, listed).map(({ start, end, lines }) => ({
        start_line: start + 1,
        count: end - start,
        lines,
      })),
      breaks: broken.filter(({ agent, target }) => selectors.has(agent) || selectors.has(target)).length,
      notes: notesOf(agents),
      ...(origin.conflicts?.includes(change.path) && { remark: "conflict" }),
    };
  });
  const unreadable = list.unreadable.map(({ path, change, reason }) => ({
    ...{ id: path, path, name: path, node_type: "file" as const, change },
    ...{ without: [], breaks: 0, notes: [], remark: reason },
  }));
  return {
    changes: [...described, ...unreadable],
    files: list.files.map(({ path, after = "" }) => ({ path, text: after })),
    broken: broken.toSorted((a, b) => Number(b.certain) - Number(a.certain)),
    unchecked: [...(origin.unchecked ?? []), ...unchecked],
    warnings: warningsOf(origin.unlisted ?? []),
    hides_seen: hidesSeen,
  };
}

function warningsOf(unlisted: string[]): string[] {
  const more = unlisted.length > NAMED_UNLISTED ? ` and ${unlisted.length - NAMED_UNLISTED} more` : "";
  const names = unlisted.slice(0, NAMED_UNLISTED).join(", ") + more;
  return names ? [`Not listed, as only a mode, line ends, an encoding or a link changed: ${names}`] : [];
}
