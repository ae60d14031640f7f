import type { Sandbox } from "@remora/test-kit/sandbox";
import { BARRELS, indexBarrel } from "../growth/barrels.ts";
import { rejectProposals, removeWorktrees, switchBranches } from "../growth/disk.ts";
import { hookBurst, PANES } from "../growth/hooks.ts";
import { inSandbox } from "../growth/host.ts";
import { GENERATORS, regenerate } from "../growth/regenerate.ts";
import { ripple } from "../growth/ripple.ts";
import type { Figure } from "../measure.ts";

/** The most that ten times the job may cost: about ten times as much, or about the same. */
const [LINEAR, LEVEL] = [12, 1.5];

/** Each job at one size and at ten times that, on the built product. Times are the host's or the daemon's CPU. */
export default async function* (): AsyncIterable<Figure> {
  for (const [name, barrel] of Object.entries(BARRELS)) {
    for (const hasCycles of [false, true]) {
      const runs = await atBothSizes(100, (box, size) => indexBarrel(box, barrel, size, { hasCycles }));
      const work = `100 modules behind ${name}${hasCycles ? " with cycles" : ""}`;
      yield ratio(`${work}: index`, runs, "cpu", "ms");
      yield ratio(`${work}: a save`, runs, "saveCpu", "ms");
      yield ratio(`${work}: memory`, runs, "memory", "MB");
      yield ratio(`${work}: disk`, runs, "disk", "kB");
    }
  }
  for (const change of ["rename", "parameter"] as const) {
    const runs = await atBothSizes(100, (box, size) => ripple(box, size, change));
    const work = `A ripple over 100 callers, ${change === "rename" ? "with no model" : "by turns"}`;
    yield ratio(work, runs, "cpu", "ms");
    yield ratio(`${work}: memory`, runs, "memory", "MB");
  }
  for (const [name, generator] of Object.entries(GENERATORS)) {
    const runs = await atBothSizes(500, (box, size) => regenerate(box, generator, size));
    yield ratio(`500 generated functions, ${name}: the save`, runs, "cpu", "ms");
    yield {
      work: `5,000 of them: another client's longest wait`,
      value: runs[1].longestWait,
      unit: "ms",
      atMost: 1000,
    };
  }
  yield await onDisk("10 branch switches", 10, switchBranches, LEVEL);
  yield await onDisk("30 rejected proposals", 30, rejectProposals, LEVEL);
  yield await onDisk("2 removed worktrees", 2, removeWorktrees, LEVEL);

  const bursts = await atBothSizes(63, hookBurst);
  yield ratio(`${PANES} panes send 63 hooks each`, bursts, "cpu", "ms");
  const stuck = bursts.reduce((sum, { done }) => sum + PANES - done, 0);
  yield { work: "Agents not in their last state", value: stuck, unit: "", atMost: 0 };
  const starts = Math.max(...bursts.map((burst) => burst.starts));
  yield { work: "Daemons started by one burst", value: starts, unit: "", atMost: 1 };
}

async function atBothSizes<T>(size: number, run: (box: Sandbox, size: number) => Promise<T>): Promise<[T, T]> {
  return [await inSandbox((box) => run(box, size)), await inSandbox((box) => run(box, size * 10))];
}

async function onDisk(work: string, size: number, run: typeof switchBranches, atMost: number): Promise<Figure> {
  const runs = await atBothSizes(size, async (box, count) => ({ disk: await run(box, count) }));
  return { ...ratio(`${work}: disk`, runs, "disk", "kB"), atMost };
}

function ratio<K extends string>(
  work: string,
  runs: [Record<K, number>, Record<K, number>],
  key: K,
  unit: string,
): Figure {
  const [small, large] = [runs[0][key], runs[1][key]];
  const detail = `${Math.round(small)} ${unit}, and ${Math.round(large)} ${unit} at ten times the size`;
  return { work, value: large / small, unit: "x", atMost: LINEAR, detail };
}
