import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { CHECKOUT, type Sandbox, type TestProject } from "@remora/test-kit/sandbox";
import { Wire } from "@remora/test-kit/wire";
import { percentile, time } from "../measure.ts";
import { cpuMilliseconds } from "./process-use.ts";

/** About 2,000 lines, with a function that other files call. */
const SAVED_FILE = "ipaddress.py";
const [HEAD, CHANGED_HEAD] = ["def ip_address(address):", "def ip_address(address, family):"];

export interface Start {
  wire: Wire;
  pid: number;
  /** Milliseconds from the launch. */
  toAgents: number;
  toIndexed: number;
  cpu: number;
  /** Of each `agent.select` made meanwhile. */
  selects: number[];
  stop(): Promise<void>;
}

export function ctagsMilliseconds(project: TestProject): Promise<number> {
  return time(() =>
    execFileSync("ctags", ["-R", "-f", "../tags", "."], {
      cwd: project.root,
      stdio: "ignore",
    }),
  );
}

/** Starts a host as the plugin does, opens one file, and waits for the index while it selects an agent 50 times a second. */
export async function start(box: Sandbox, project: TestProject, { cold }: { cold: boolean }): Promise<Start> {
  if (cold) rmSync(`${box.home}/.local/share`, { recursive: true, force: true });
  const launched = performance.now();
  const attach = [`${CHECKOUT}/apps/nvim-host/dist/attach.js`, "--root", project.root];
  const { socket } = JSON.parse(execFileSync(process.execPath, attach, { env: box.env, encoding: "utf8" }));
  const wire = await Wire.open(socket, { keepsLines: false });
  await wire.call("client.hello", { root: project.root });
  const { agents } = await wire.call("buffer.update", {
    path: "textwrap.py",
    version: 1,
    text: project.read("textwrap.py"),
    modified: false,
  });
  const toAgents = performance.now() - launched;
  const selects: number[] = [];
  let isIndexed = false;
  // Listing a folder waits for the index, and this one is small.
  const indexed = wire.call("swarm.agents", { path: "xmlrpc" }).then(() => {
    isIndexed = true;
    return performance.now() - launched;
  });
  for (; !isIndexed; await sleep(20))
    selects.push(await time(() => wire.call("agent.select", [agents[selects.length % agents.length].id])));
  const toIndexed = await indexed;
  const { pid, indexing } = await wire.call("swarm.status");
  if (indexing) throw new Error("The host is still indexing");
  const stop = async (): Promise<void> => {
    await wire.call("host.stop");
    await wire.closed;
  };
  return { wire, pid, toAgents, toIndexed, cpu: cpuMilliseconds(pid), selects, stop };
}

/** From the write of a changed signature until the host says that its callers' mail is stored. */
export async function saveTimes(project: TestProject, wire: Wire, count: number): Promise<number[]> {
  const original = project.read(SAVED_FILE);
  const times: number[] = [];
  for (let round = 0; round < count; round++) {
    const breaks = round % 2 === 0;
    const elapsed = await time(async () => {
      project.write({ [SAVED_FILE]: breaks ? original.replace(HEAD, CHANGED_HEAD) : original });
      const { agents_notified } = await wire.call("buffer.changed", { path: SAVED_FILE });
      if (breaks && agents_notified < 2) throw new Error("No caller was told of the change");
    });
    if (breaks) times.push(elapsed);
  }
  return times;
}

export async function selectTimes(wire: Wire): Promise<number[]> {
  const { agents } = await wire.call("swarm.agents", { path: "asyncio" });
  const times: number[] = [];
  for (let n = 0; n < 5000; n++)
    times.push(await time(() => wire.call("agent.select", [agents[(n * 37) % agents.length].id])));
  return times;
}

export function median(samples: number[]): number {
  return percentile(samples, 50);
}
