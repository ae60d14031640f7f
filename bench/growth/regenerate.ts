import { setTimeout as sleep } from "node:timers/promises";
import type { Sandbox } from "@remora/test-kit/sandbox";
import { Wire } from "@remora/test-kit/wire";
import { cpuMilliseconds } from "../swarm/process-use.ts";
import { indexedHost, repeat } from "./host.ts";

const method = (name: string, value: number): string =>
  `    def ${name}(self, request):\n        return self.send(request, ${value}, timeout=self.timeout * 2, retries=3)\n`;

/** A generated file's function `n`, as the generator's run `round` writes it. */
export const GENERATORS = {
  "new bodies": (n, round) => `class Stub${n}:\n${method("call", n + round * 1e5)}`,
  "new names": (n, round) => `class Stub${n}v${round}:\n${method("call", n + round * 1e5)}`,
  "one name": (n, round) => method("_", n + round * 1e5).replace(/^ {4}/gm, ""),
} satisfies Record<string, (n: number, round: number) => string>;

/**
 * Saves a generated file anew, while a second client selects an agent 50 times a second. A wait is counted in the
 * CPU time of the host's main thread, so that a busy machine does not add to it.
 */
export async function regenerate(box: Sandbox, generator: (n: number, round: number) => string, size: number) {
  const generated = (round: number) => ({ "stubs.py": repeat(size, (n) => generator(n, round)) });
  const project = box.project({ ...generated(0), "app.py": "def main():\n    pass\n" });
  const { wire, socket, pid, cpuOf, stop } = await indexedHost(box, project.root);
  const other = await Wire.open(socket, { keepsLines: false });
  const { id } = await other.call("agent.select", { agent_id: "app.py::main" });
  let [longestWait, isSaved] = [0, false];
  project.write(generated(1));
  const saving = cpuOf(() => wire.call("buffer.changed", { path: "stubs.py" })).finally(() => {
    isSaved = true;
  });
  for (; !isSaved; await sleep(20)) {
    const before = cpuMilliseconds(pid, "main");
    await other.call("agent.select", { agent_id: id });
    longestWait = Math.max(longestWait, cpuMilliseconds(pid, "main") - before);
  }
  const cpu = await saving;
  await stop();
  return { cpu, longestWait };
}
