import { type Clash, describeClash, type Feedback } from "@remora/protocol/internal";
import type { SessionState } from "../store/sessions.ts";

const CLASHES_AT_ONCE = 5;
const OWN_NAME = "this worktree";
const KINDS: Clash["kind"][] = ["breaks", "conflict", "same_construct"];

/** Those clashes of the worktree at `root` that lie in files which the session changed, and that it has not heard. */
export function untoldClashes(clashes: Clash[], root: string, session: SessionState): Clash[] {
  const changed = new Set(session.changes.session.map(({ path }) => path));
  const told = new Set(session.toldClashes);
  return clashes.filter((clash) => {
    const paths = clash.a_root === root ? clash.a_paths : [clash.path];
    return paths.some((path) => changed.has(path)) && !told.has(keyOf(clash));
  });
}

/** Words the worst few. All count as told, since the agent hears how to list the rest. */
export function tellClashes(
  clashes: Clash[],
  root: string,
  session: SessionState,
): Pick<Feedback, "clashes" | "more_clashes"> {
  const news = untoldClashes(clashes, root, session);
  session.toldClashes = [...(session.toldClashes ?? []), ...news.map(keyOf)];
  const rank = ({ certain, kind }: Clash): number => (certain ? 0 : KINDS.length) + KINDS.indexOf(kind);
  const lines = news
    .toSorted((one, other) => rank(one) - rank(other))
    .slice(0, CLASHES_AT_ONCE)
    .map((clash) => describeClash({ ...clash, [clash.a_root === root ? "a" : "b"]: OWN_NAME }));
  return { clashes: lines, more_clashes: news.length - lines.length };
}

/** Lines move, so a clash is known by all else. */
function keyOf({ a_root, b_root, kind, path, summary }: Clash): string {
  return [a_root, b_root, kind, path, summary].join(" ");
}
