import { startModelServer } from "@remora/test-kit/model-server";
import type { Sandbox } from "@remora/test-kit/sandbox";
import { indexedHost, repeat, storedKilobytes } from "./host.ts";

const step = (n: number, factor: number): string =>
  `def step${n}(order, rate):\n    total = order.net * ${factor} + ${(n * 7919) % 10007}\n    return round(total * rate, ${n % 5})\n`;
const steps = (factor: number, from = 0): string => repeat(200, (n) => `${step(from + n, factor)}\n\n`);

/** Kilobytes stored after this many switches between two branches. 200 functions differ, and 200 are in another file. */
export async function switchBranches(box: Sandbox, count: number): Promise<number> {
  const project = box.project({ "a.py": steps(1), "b.py": steps(1, 200) });
  project.git("checkout", "-qb", "other");
  project.git("mv", "b.py", "c.py");
  project.write({ "a.py": steps(2) });
  project.commit("Change");
  const { wire, stop } = await indexedHost(box, project.root);
  for (let n = 0; n < count; n++) {
    project.git("checkout", "-q", "-");
    await wire.call("swarm.index");
  }
  await stop();
  return storedKilobytes(box);
}

/** Kilobytes stored after this many rejected edits of one line in a file of 2,000. */
export async function rejectProposals(box: Sandbox, count: number): Promise<number> {
  const model = await startModelServer(box);
  box.configure({ model: { base_url: `${model.url}/v1` } });
  const project = box.project({ "a.py": repeat(2, (part) => steps(1, part * 200)) });
  const { wire, stop } = await indexedHost(box, project.root);
  for (let n = 0; n < count; n++) {
    model.play([{ calls: [{ name: "rewrite_self", input: { source: step(n, 2) } }] }]);
    const { proposal_id } = await wire.call("agent.chat", { agent_id: `a.py::step${n}`, message: "Double it" });
    await wire.call("proposal.reject", { proposal_id });
    if (n % 10 === 9) await wire.call("swarm.index");
  }
  await stop();
  return storedKilobytes(box);
}

/** Kilobytes stored after this many worktrees have been indexed, and removed by `git worktree remove`. */
export async function removeWorktrees(box: Sandbox, count: number): Promise<number> {
  const project = box.project({ "a.py": steps(1) });
  const { wire, stop } = await indexedHost(box, project.root);
  for (let n = 0; n < count; n++) {
    const root = `${box.dir}/side${n}`;
    project.git("worktree", "add", "-q", root);
    await (await indexedHost(box, root)).stop();
    project.git("worktree", "remove", root);
  }
  await wire.call("swarm.index");
  await stop();
  return storedKilobytes(box);
}
