// The files that may use a construct, though no graph can show it: in another language, generated, or not on disk.
import { compare, hasNewSignature } from "../analysis/impact/compare.ts";
import { distinct } from "../analysis/impact/impact.ts";
import type { Unchecked } from "../analysis/impact/snapshot.ts";
import { compareTexts } from "../analysis/impact/text-comparison.ts";
import { TextSearch, type Texts } from "../analysis/impact/text-search.ts";
import { editingOf, LANGUAGES, readsReferences } from "../analysis/languages/index.ts";
import type { Bench } from "../analysis/mend/bench.ts";
import { findLeftovers, renamedIn } from "../analysis/mend/leftovers.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { stemOf } from "../analysis/model/paths.ts";
import { MAX_DEPTH } from "../analysis/resolve/evaluator.ts";
import type { SourceParser } from "../analysis/syntax/parser.ts";
import type { Checkout } from "../files/checkout.ts";
import { linksTo } from "../files/links.ts";
import { headOf } from "../files/revision-range.ts";
import { diskTexts, offDisk, pairOf } from "../files/revisions.ts";
import type { Store } from "../store/store.ts";

/** Each is parsed twice while a client waits. */
const MAX_CHANGED_FILES = 100;

interface Needs {
  store: Store;
  checkout: Checkout;
  parser: SourceParser;
}

/** Says so if the graph can hold no caller of this agent, so that nobody takes it for unused. */
export function unreadCallers({ path }: Pick<CodeAgent, "path">): Unchecked[] {
  const reason = "Remora does not read references in this kind of file, so its callers are unknown";
  return readsReferences(path) ? [] : [{ path, reason }];
}

/** The files that spell the name of one of these agents, but whose use of it the graph cannot show. */
export async function unseenUsersOf({ store, checkout }: Needs, agents: CodeAgent[]): Promise<Unchecked[]> {
  if (agents.length === 0) return [];
  const names = agents.map(({ name, path, type }) => ({
    name: type === "file" && readsReferences(path) ? stemOf(name) : name,
    path,
  }));
  const searchIn = async (texts: Texts, why: string): Promise<Unchecked[]> => {
    const search = new TextSearch(texts, LANGUAGES, async () => undefined);
    const found = await search.search({ names, modules: [] });
    const reason = `it mentions ${names.length === 1 ? names[0]?.name : "a name that changed"}, but ${why}`;
    return [...search.unread, ...found.map((path) => ({ path, reason }))];
  };
  const cutOff = new Set(store.edges.filesThatMayUse([]));
  const skipped = new Set(store.files.skipped().map((file) => file.path));
  const paths = (await checkout.files()).filter(
    (each) => !readsReferences(each) || skipped.has(each) || cutOff.has(each),
  );
  const { links, sparse } = await offDisk(checkout);
  const tooFar = `takes names through more than ${MAX_DEPTH} imports or variables in a row`;
  const homes = agents.map(({ path }) => path);
  return [
    ...(await searchIn(diskTexts(checkout, paths), tooFar)),
    ...(await searchIn(sparse, "the sparse checkout leaves it out")),
    ...linksTo(links, homes),
  ];
}

/**
 * The same for what has lost its name, its place or its signature since HEAD, within `source` or anywhere.
 * With a `view`, the code that still spells a renamed member and cannot be resolved is named too.
 */
export async function unseenUsersOfChanges(
  needs: Needs,
  source: CodeAgent | undefined,
  view?: Bench["view"],
): Promise<Unchecked[]> {
  const { checkout, parser } = needs;
  const head = checkout.gitDir ? await headOf(checkout) : "empty";
  if (head === "empty") return [];
  const pair = await pairOf(checkout, head, "disk");
  const touched = pair.touched.filter((path) => (source ? path === source.path : LANGUAGES.of(path)));
  if (touched.length > MAX_CHANGED_FILES) {
    const reason = `over ${MAX_CHANGED_FILES} files have changed, so only indexed callers were looked for. \`remora check\` looks further`;
    return [{ path: ".", reason }];
  }
  const isWithin = (agent: CodeAgent): boolean =>
    !source || source.type === "file" || `${agent.qualifiedName}.`.startsWith(`${source.qualifiedName}.`);
  const comparison = await compareTexts({ ...pair, touched }, { languages: LANGUAGES, parser });
  const olds = compare(comparison).flatMap(({ kind, before, after }) => {
    if (!before || before.type === "import") return [];
    // What was removed from the file may be `source` itself, renamed and rewritten at once.
    if (after && !isWithin(before) && !isWithin(after)) return [];
    return kind !== "modified" || hasNewSignature(before, after) ? before : [];
  });
  const bench = view && { snapshot: comparison.after, editingOf, view };
  const leftovers = bench ? await findLeftovers(renamedIn(comparison, []), [], bench) : [];
  const unknown = source ? [] : olds.flatMap(unreadCallers);
  return [...distinct(unknown), ...(await unseenUsersOf(needs, olds)), ...leftovers];
}
