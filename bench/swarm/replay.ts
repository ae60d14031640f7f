// Replays a repository's history through a swarm and counts the ids that were kept.
// Usage: pnpm replay REPOSITORY [COMMITS]
import { openSwarm } from "@remora/swarm";
import { Sandbox } from "@remora/test-kit/sandbox";
import { cloneHistory } from "../history.ts";

const [source, count = "200"] = process.argv.slice(2);
if (!source) throw new Error("Usage: pnpm replay REPOSITORY [COMMITS]");

const box = new Sandbox();
const { project, commits } = cloneHistory(box, source, Number(count));
project.git("checkout", "-q", commits[0] ?? "");
const storage = { indexPath: `${box.dir}/index.db`, notesPath: `${box.dir}/notes.db` };
const swarm = openSwarm({ root: project.root, ...storage, env: box.env, watch: false });
const session = swarm.connect();

/** Selectors by id, for all agents but imports. */
async function snapshot(): Promise<Map<string, { path: string; name: string }>> {
  await session.request("swarm.index", {});
  const { agents } = await session.request("swarm.agents", {});
  const named = agents.filter(({ node_type }) => node_type !== "import");
  return new Map(
    named.map((agent) => [
      agent.id,
      { path: agent.file_path, name: agent.node_type === "file" ? "" : agent.qualified_name },
    ]),
  );
}

const tally = { stayed: 0, stayedKept: 0, inRenamedFile: 0, inRenamedFileKept: 0, followed: 0, orphaned: 0, badges: 0 };
const first = await snapshot();
let before = first;
for (const [index, commit] of commits.slice(1).entries()) {
  const changes = project
    .git("-c", "core.quotePath=false", "diff", "-M", "--name-status", commits[index] ?? "", commit)
    .split("\n");
  // git's own view of which files were touched and renamed is the reference.
  const touched = new Map(changes.map((line) => line.split("\t")).map(([, from = "", to = from]) => [from, to]));
  project.git("checkout", "-q", commit);
  const after = await snapshot();
  const idAt = new Map([...after].map(([id, { path, name }]) => [`${path}::${name}`, id]));
  for (const [id, { path, name }] of before) {
    const now = touched.get(path);
    if (!now) continue;
    const heir = idAt.get(`${now}::${name}`);
    const moved = after.get(id);
    if (heir) {
      tally[now === path ? "stayed" : "inRenamedFile"]++;
      tally[now === path ? "stayedKept" : "inRenamedFileKept"] += Number(heir === id);
    } else {
      tally[moved ? "followed" : "orphaned"]++;
    }
    if (heir !== id && (heir || moved))
      console.log(`${commit.slice(0, 8)} ${path}::${name} -> ${moved ? `${moved.path}::${moved.name}` : "a new id"}`);
  }
  for (const { agent, summary } of (await session.request("ripple.plan", {})).callers) {
    console.log(`${commit.slice(0, 8)} badge on ${agent.file_path}::${agent.qualified_name}: ${summary}`);
    tally.badges++;
  }
  await session.request("agent.clear_inbox", {});
  before = after;
}

console.log(`
${commits.length - 1} commits, ${first.size} agents at the first and ${before.size} at the last. Of the agents in touched files:
  same file and name:        ${tally.stayedKept} of ${tally.stayed} kept their id
  in a file that git renamed: ${tally.inRenamedFileKept} of ${tally.inRenamedFile} kept their id
  name gone:                 ${tally.followed} followed to a new name or file, ${tally.orphaned} orphaned
${[...first.keys()].filter((id) => before.has(id)).length} of the first commit's ids are alive at the last. The commits raised ${tally.badges} badges.`);
await swarm.close();
await box.dispose();
