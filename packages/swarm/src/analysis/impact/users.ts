import type { CodeAgent } from "../model/code-agent.ts";
import { WantedNames } from "./changed-names.ts";
import { isDefining } from "./counterparts.ts";
import { type Site, SiteFinder } from "./sites.ts";
import type { CurrentSnapshot, FileFacts } from "./snapshot.ts";

/** The files that may use the wanted names, following aliases and re-exports until nothing new turns up. */
export async function filesUsing(
  names: WantedNames,
  snapshot: CurrentSnapshot,
  known: FileFacts[],
): Promise<FileFacts[]> {
  const found: FileFacts[] = [];
  const seen = new Set(known.map(({ path }) => path));
  for (;;) {
    for (const file of [...known, ...found]) names.followAliases(file);
    const search = names.takeSearch();
    if (!search) return found;
    const paths = (await snapshot.search(search)).filter((path) => !seen.has(path));
    for (const path of paths) seen.add(path);
    for (const file of await Promise.all(paths.map((path) => snapshot.file(path)))) if (file) found.push(file);
  }
}

/** Every place that uses a construct, found with no index. */
export async function usesOf(agent: CodeAgent, snapshot: CurrentSnapshot): Promise<{ site: Site; certain: boolean }[]> {
  const finder = new SiteFinder(snapshot);
  const names = new WantedNames(finder);
  await names.addAgent(agent);
  const home = await snapshot.file(agent.path);
  // Other files call a function through its prototypes.
  const own = home && agent.shape?.head ? (await finder.sitesIn(home, names.all)).sites : [];
  const prototypes = own.find((site) => isDefining(site) && site.user.id === agent.id)?.reaches ?? [];
  const ids = [agent.id, ...prototypes.map((target) => target.agent.id)];
  const uses: { site: Site; certain: boolean }[] = [];
  for (const file of home ? [home, ...(await filesUsing(names, snapshot, [home]))] : []) {
    for (const site of (await finder.sitesIn(file, names.all)).sites) {
      const reached = site.reaches.find((target) => ids.includes(target.agent.id));
      if (reached && !isDefining(site)) uses.push({ site, certain: reached.certain && !reached.isTied });
    }
  }
  return uses;
}
