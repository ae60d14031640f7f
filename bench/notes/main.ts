// One clone shares a note on every construct of an old commit. History moves on, and a fresh clone reads them.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { openSwarm } from "@remora/swarm";
import { Sandbox, type TestProject } from "@remora/test-kit/sandbox";
import { cloneHistory } from "../history.ts";
import { hasChanged, heirsOf, type Piece, piecesIn } from "./truth.ts";

const USAGE = "Usage: pnpm bench notes REPOSITORY [--commits 200] [--skip 0] [--notes 1000] [--verbose]";
const { values, positionals } = parseArgs({
  args: process.argv.slice(3),
  allowPositionals: true,
  options: {
    commits: { type: "string", default: "200" },
    skip: { type: "string", default: "0" },
    notes: { type: "string", default: "1000" },
    verbose: { type: "boolean" },
  },
});
const [source] = positionals;
const [steps, skip, most] = [Number(values.commits), Number(values.skip), Number(values.notes)];
if (!source || !(steps > 0 && skip >= 0 && most > 0)) throw new Error(USAGE);

const box = new Sandbox();
try {
  await run(source.includes("://") ? source : resolve(source));
} finally {
  await box.dispose();
}

async function open({ root }: TestProject) {
  const storage = { indexPath: `${root}-index.db`, notesPath: `${root}-notes.db` };
  const swarm = openSwarm({ root, ...storage, env: box.env, watch: false });
  box.defer(() => swarm.close());
  const session = swarm.connect();
  await session.request("swarm.index", {});
  return session;
}

async function run(repository: string): Promise<void> {
  const history = cloneHistory(box, repository, steps + skip);
  const { project } = history;
  const commits = history.commits.slice(0, steps + 1);
  project.git("checkout", "-q", commits[0] ?? "");
  const session = await open(project);
  const files = new Map<string, Piece[]>();
  const { agents } = await session.request("swarm.agents", {});
  for (const path of new Set(agents.map(({ file_path }) => file_path)))
    files.set(path, await piecesIn(project.root, path));

  const all = [...files.values()].flat();
  const chosen = all.filter((_, index) => index % Math.ceil(all.length / most) === 0);
  for (const [index, { selector }] of chosen.entries())
    await session.request("note.add", { agent_id: selector, text: String(index), author: "bench", shared: true });
  project.git("add", "-f", ".remora");
  project.git("commit", "-q", "-m", "Notes");
  const notesCommit = project.git("rev-parse", "HEAD");

  let truth: (Piece | undefined)[] = chosen;
  for (const [index, commit] of commits.slice(1).entries()) {
    const diff = project.git("-c", "core.quotePath=false", "diff", "-M", "--name-status", commits[index] ?? "", commit);
    const renamed = new Map(
      diff
        .split("\n")
        .map((line) => line.split("\t"))
        .map(([, from = "", to = from]) => [from, to]),
    );
    const touched = [...new Set([...renamed].flat())].filter(Boolean);
    project.git("checkout", "-q", commit);
    const before = touched.flatMap((path) => files.get(path) ?? []);
    for (const path of touched) files.set(path, await piecesIn(project.root, path));
    const heirs = heirsOf(
      before,
      touched.flatMap((path) => files.get(path) ?? []),
      renamed,
    );
    truth = truth.map((piece) => (piece && touched.includes(piece.path) ? heirs.get(piece) : piece));
  }
  project.git("checkout", "-q", "-b", "with-notes");
  project.git("cherry-pick", notesCommit);

  // One commit deep, so it cannot have seen the old code.
  const clone = box.project({}, { name: "fresh", git: false });
  clone.git("clone", "-q", "--depth=1", "--branch=with-notes", `file://${project.root}`, ".");
  const reader = await open(clone);
  const { notes, unplaced = [], skipped = [] } = await reader.request("note.list", {});
  const tally = {
    alive: 0,
    found: 0,
    displaced: 0,
    followed: 0,
    stale: 0,
    changed: 0,
    missedChange: 0,
    missed: 0,
    deleted: 0,
    wrong: 0,
  };
  for (const note of notes) {
    const [old, now] = [chosen[Number(note.text)], truth[Number(note.text)]];
    if (!old) throw new Error(`The note ${note.id} was never written.`);
    const isDisplaced = now !== undefined && now.selector !== old.selector;
    tally.alive += Number(now !== undefined);
    tally.displaced += Number(isDisplaced);
    if (unplaced.includes(note.id)) {
      tally[now ? "missed" : "deleted"]++;
      if (now && values.verbose) console.log(`unplaced  ${old.selector}, which is now ${now.selector}`);
    } else if (note.selector === now?.selector) {
      tally.found++;
      tally.followed += Number(isDisplaced);
      tally.stale += Number(note.stale);
      tally.changed += Number(hasChanged(old, now));
      tally.missedChange += Number(hasChanged(old, now) && !note.stale);
      if (values.verbose && hasChanged(old, now) !== note.stale) console.log(`stale is ${note.stale}  ${now.selector}`);
    } else {
      tally.wrong++;
      console.log(`WRONG  ${old.selector} is on ${note.selector}, and should be on ${now?.selector ?? "nothing"}`);
    }
  }
  console.log(`${commits[0]?.slice(0, 8)}..${commits.at(-1)?.slice(0, 8)}, ${commits.length - 1} commits
  notes written              ${chosen.length}, of which ${notes.length} were read and ${skipped.length} skipped
  found                      ${tally.found} of the ${tally.alive} whose construct is still there
    renamed or moved         ${tally.followed} of ${tally.displaced}
    stale                    ${tally.stale}; the text of ${tally.changed} differs, and ${tally.missedChange} of those are not stale
  unplaced                   ${tally.deleted} whose construct is gone, and ${tally.missed} whose construct is not
  on the wrong construct     ${tally.wrong}
  files changed by reading   ${clone.git("status", "--porcelain", "--ignored").split("\n").filter(Boolean).length}`);
}
