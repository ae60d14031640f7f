import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isRunning } from "@remora/test-kit/processes";
import { CHECKOUT, type Sandbox, type TestProject } from "@remora/test-kit/sandbox";
import { until } from "@remora/test-kit/until";
import { Wire } from "@remora/test-kit/wire";
import { type Figure, percentile, time } from "../measure.ts";
import { cpuMilliseconds } from "./process-use.ts";

/** About 2,000 lines, with a function that other files call. */
const SAVED_FILE = "ipaddress.py";
const [HEAD, CHANGED_HEAD] = ["def ip_address(address):", "def ip_address(address, family):"];

export interface Start {
  wire: Wire;
  pid: number;
  /** Milliseconds from the launch. */
  toIndexed: number;
  cpu: number;
  /** Of each `agent.select` made meanwhile. */
  selects: number[];
  stop(): Promise<void>;
}

export function ctagsMilliseconds(project: TestProject): Promise<number> {
  // The baseline must not pay for writing back the last index.
  execFileSync("sync");
  return time(() =>
    execFileSync("ctags", ["-R", "-f", "../tags", "."], {
      cwd: project.root,
      stdio: "ignore",
    }),
  );
}

export const ms = (value: number): string => `${Math.round(value)} ms`;

/** Runs Ctags on Lib and the work in turn, so that both meet the same machine, and compares their medians. */
export async function besideCtags(
  lib: TestProject,
  work: string,
  atMost: number,
  rounds: number,
  measure: () => Promise<number>,
): Promise<Figure> {
  const [tags, times]: [number[], number[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    tags.push(await ctagsMilliseconds(lib));
    times.push(await measure());
  }
  const [ctags, time] = [median(tags), median(times)];
  return { work, value: time / ctags, unit: "x", atMost, detail: `${ms(time)} against Ctags' ${ms(ctags)}` };
}

interface Launch {
  cold: boolean;
  /** Another built Remora than this one. */
  checkout?: string;
}

/** Starts a host as the plugin does, and opens one file. */
async function open(box: Sandbox, project: TestProject, { cold, checkout = CHECKOUT }: Launch) {
  if (cold) rmSync(`${box.home}/.local/share`, { recursive: true, force: true });
  const text = project.read("textwrap.py");
  const launched = performance.now();
  const attach = [`${checkout}/apps/nvim-host/dist/attach.cjs`, "--root", project.root];
  const { socket } = JSON.parse(execFileSync(process.execPath, attach, { env: box.env, encoding: "utf8" }));
  const wire = await Wire.open(socket, { keepsLines: false });
  await wire.call("client.hello", { root: project.root });
  const { agents } = await wire.call("buffer.update", { path: "textwrap.py", version: 1, text, modified: false });
  const stop = async (): Promise<void> => {
    const { pid } = await wire.call("host.stop");
    await until(() => !isRunning(pid));
  };
  return { wire, agents, launched, stop };
}

/** From a launch with no index to the open file's agents. */
export async function coldStartMilliseconds(box: Sandbox, project: TestProject): Promise<number> {
  const { launched, stop } = await open(box, project, { cold: true });
  const elapsed = performance.now() - launched;
  await stop();
  return elapsed;
}

/** With the first index under way: from the launch to a function's callers, and then from a save to their badges. */
export async function firstIndexTimes(
  box: Sandbox,
  project: TestProject,
): Promise<{ toCallers: number; toBadges: number }> {
  const { wire, launched, stop } = await open(box, project, { cold: true });
  const { total } = await wire.call("agent.callers", { agent_id: `${SAVED_FILE}::ip_address` });
  const toCallers = performance.now() - launched;
  const [toBadges = Number.NaN] = await saveTimes(project, wire, 2);
  if (total === 0 || !(await wire.call("swarm.status")).indexing) throw new Error("The answer did not come early");
  await stop();
  return { toCallers, toBadges };
}

/** Opens one file, and waits for the index while it selects an agent 50 times a second. */
export async function start(box: Sandbox, project: TestProject, options: Launch): Promise<Start> {
  const { wire, agents, launched, stop } = await open(box, project, options);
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
  return { wire, pid, toIndexed, cpu: cpuMilliseconds(pid), selects, stop };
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
