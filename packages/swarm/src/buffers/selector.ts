import { RemoraError } from "@remora/protocol";
import { diffChars } from "diff";
import { languageOf } from "../analysis/languages/index.ts";
import { agentAtLine, type CodeAgent } from "../analysis/model/code-agent.ts";
import { familyOf, overloadNamed } from "../analysis/model/overloads.ts";
import { parseSelector, selectorOf } from "../analysis/model/selector.ts";
import type { Checkout } from "../files/checkout.ts";
import type { Indexer } from "../indexing/indexer.ts";
import type { Store } from "../store/store.ts";
import type { Session } from "./session.ts";

/** The agent that an id or a selector names, as this session sees it. */
export async function findAgent(
  { store, checkout, indexer }: { store: Pick<Store, "agents" | "files">; checkout: Checkout; indexer: Indexer },
  session: Session,
  text: string,
): Promise<CodeAgent> {
  await session.caughtUp();
  const byId = session.agent(text);
  if (byId) return byId;
  const { path: given, name, line } = parseSelector(text, (path) => checkout.isFile(path));
  if (!mayNameFile({ store, checkout }, session, given)) {
    const named = store.agents.find(text, { unread: false, limit: 3, offset: 0 }).rows.map(selectorOf);
    throw unknown(text, named.length > 0 ? named : closest(given, store.files.paths()));
  }
  const path = checkout.canonical(given);
  await indexer.open(path);
  const agents = session.agentsIn(path);
  if (agents.length === 0) {
    const orphan = store.agents.everIn(path).find((agent) => agent.qualifiedName === (name ?? ""));
    if (orphan && !line && !store.files.get(path)?.skipped) return orphan;
    const error = await session.noAgents(path);
    if (error.code !== "unknown_agent") throw error;
    throw unknown(
      text,
      closest(given, store.files.paths()).map((each) => each + text.slice(given.length)),
    );
  }
  if (line !== undefined) {
    const found = agentAtLine(agents, line);
    if (found) return found;
    throw new RemoraError("unknown_agent", `${path} has no line ${line}. Its lines are 1 to ${agents[0]?.endLine}.`);
  }
  const exact = agents.find((agent) => agent.qualifiedName === (name ?? ""));
  const byOwnName = agents.filter(
    (agent) => agent.type !== "import" && (agent.name === name || familyOf(agent) === name),
  );
  const found =
    exact ??
    overloadNamed(name ?? "", agents) ??
    (byOwnName.length === 1 ? byOwnName[0] : undefined) ??
    store.agents.everIn(path).find((agent) => agent.qualifiedName === name);
  if (found) return found;
  const names =
    byOwnName.length > 0
      ? byOwnName.map((agent) => agent.qualifiedName)
      : closest(
          name ?? "",
          agents.map((agent) => agent.qualifiedName),
        );
  throw unknown(
    text,
    names.slice(0, 5).map((each) => `${path}::${each}`),
  );
}

/** A word such as `build` may be a file's path or a construct's name, so only a file that is or was there counts. */
function mayNameFile(
  { store, checkout }: { store: Pick<Store, "files">; checkout: Checkout },
  session: Session,
  given: string,
): boolean {
  if (languageOf(given)) return true;
  const path = checkout.canonicalIfInside(given);
  return checkout.isFile(given) || (path !== undefined && Boolean(store.files.get(path) ?? session.buffer(path)));
}

function unknown(text: string, suggestions: string[]): RemoraError {
  const advice =
    suggestions.length > 0
      ? `Did you mean ${suggestions.join(" or ")}?`
      : "Name one by its id, or as src/a.py, src/a.py::Class.method or src/a.py:42.";
  return new RemoraError("unknown_agent", `There is no agent ${JSON.stringify(text.slice(0, 200))}. ${advice}`);
}

/** The candidates that end with the word, or that a few keystrokes would make of it. */
function closest(word: string, candidates: string[]): string[] {
  const maxEditLength = Math.min(4, Math.ceil(word.length / 2));
  const distance = (candidate: string): number => {
    if (word && candidate.endsWith(word)) return 0;
    // A member may be named without its class.
    const compared = /[./]/.test(word) ? candidate : (candidate.split(".").at(-1) ?? "");
    if (!compared || Math.abs(compared.length - word.length) > maxEditLength) return Infinity;
    const parts = diffChars(word, compared, { ignoreCase: true, maxEditLength });
    return parts?.reduce((sum, part) => sum + (part.added || part.removed ? part.value.length : 0), 0) ?? Infinity;
  };
  const ranked = candidates
    .map((candidate) => ({ candidate, cost: distance(candidate) }))
    .filter(({ cost }) => cost < Infinity);
  const best = Math.min(...ranked.slice(0, 10_000).map(({ cost }) => cost));
  return ranked
    .filter(({ cost }) => cost === best)
    .slice(0, 3)
    .map(({ candidate }) => candidate);
}
