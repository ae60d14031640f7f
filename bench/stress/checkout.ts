import assert from "node:assert/strict";
import { Sandbox } from "@remora/test-kit/sandbox";
import { serve } from "@remora/test-kit/serve";
import { until } from "@remora/test-kit/until";

const FILES = 5000;

/** Switches branch under a host that only its watcher tells. Every file changes, and so does the function that all call. */
export async function switchBranch(): Promise<string> {
  const box = new Sandbox();
  try {
    const project = box.project(version("value"));
    project.git("checkout", "-q", "-b", "other");
    project.write({ ...version("value, unit"), "added.py": "" });
    project.commit("Add a parameter");
    project.git("checkout", "-q", "main");
    const { wire } = await serve(box, project.root);
    const ids = async (): Promise<string[]> => {
      const { agents } = await wire.call("swarm.agents", { path: "users" });
      return agents.map(({ id }: { id: string }) => id);
    };
    const before = await ids();

    project.git("checkout", "-q", "other");
    await until(async () => (await wire.call("swarm.status")).files === FILES + 2);
    assert.deepEqual(await ids(), before);
    assert.equal((await wire.call("agent.callers", { agent_id: "lib.py::show" })).total, FILES);
    assert.equal((await wire.call("swarm.status")).unread, 0);
    return `Checkout of ${FILES} files: every agent kept its id, every caller was linked, and nobody got a badge.`;
  } finally {
    await box.dispose();
  }
}

function version(parameters: string): Record<string, string> {
  const user = `import lib\n\n\ndef use(${parameters}):\n    lib.show(${parameters})\n`;
  const users = Array.from({ length: FILES }, (_, n) => [`users/p${n % 50}/m${n}.py`, user]);
  return { ...Object.fromEntries(users), "lib.py": `def show(${parameters}):\n    pass\n` };
}
