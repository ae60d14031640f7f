import { setTimeout as sleep } from "node:timers/promises";
import { startModelServer } from "@remora/test-kit/model-server";
import { Sandbox, type TestProject } from "@remora/test-kit/sandbox";
import type { Wire } from "@remora/test-kit/wire";
import { type Figure, percentile } from "../measure.ts";
import { libProject } from "../swarm/corpus.ts";
import {
  besideCtags,
  coldStartMilliseconds,
  median,
  ms,
  type Start,
  saveTimes,
  selectTimes,
  start,
} from "../swarm/measures.ts";
import { cpuMilliseconds, residentMegabytes } from "../swarm/process-use.ts";

const COLD_INDEXES = 5;
const STARTS = 9;

/** The project host on CPython's Lib and on ten times that, beside Universal Ctags. */
export default async function* (): AsyncIterable<Figure> {
  const box = new Sandbox();
  try {
    const lib = libProject(box, 1);
    yield await besideCtags(lib, "Cold start to the open file's agents", 0.4, STARTS, () =>
      coldStartMilliseconds(box, lib),
    );
    const colds: Start[] = [];
    yield await besideCtags(lib, "Cold index with the graph stored", 6, COLD_INDEXES, async () => {
      const run = await start(box, lib, { cold: true });
      colds.push(run);
      await run.stop();
      return run.toIndexed;
    });
    yield { work: "CPU of that index", value: median(colds.map(({ cpu }) => cpu)), unit: "ms" };
    yield atPercentile(
      "agent.select during a cold index",
      colds.flatMap(({ selects }) => selects),
      99,
      20,
    );
    yield await besideCtags(lib, "Restart with nothing changed", 0.5, STARTS, async () => {
      const run = await start(box, lib, { cold: false });
      await run.stop();
      return run.toIndexed;
    });

    const host = await start(box, lib, { cold: true });
    yield* idleUse(host);
    yield atPercentile("agent.select when idle", await selectTimes(host.wire), 99, 2);
    yield atPercentile("Save of 2,000 lines to its callers' mail", await saveTimes(lib, host.wire, 200), 95, 50);
    yield await growth(box, lib, host);
    await host.stop();
    if (!process.env.REMORA_BENCH_SMALL) yield* tenfold(box, lib, median(colds.map(({ toIndexed }) => toIndexed)));
  } finally {
    await box.dispose();
  }
}

async function* tenfold(box: Sandbox, lib: TestProject, coldIndex: number): AsyncIterable<Figure> {
  const project = libProject(box, 10);
  yield await besideCtags(lib, "Ten times Lib: cold start to the open file's agents", 0.4, STARTS, () =>
    coldStartMilliseconds(box, project),
  );
  const { toIndexed, wire, pid, stop } = await start(box, project, { cold: true });
  const work = "Ten times Lib: cold index, against Lib's";
  yield { work, value: toIndexed / coldIndex, unit: "x", atMost: 12, detail: ms(toIndexed) };
  yield atPercentile("Ten times Lib: the same save", await saveTimes(project, wire, 200), 95, 50);
  yield { work: "Ten times Lib: memory", value: residentMegabytes(pid), unit: "MB" };
  await stop();
}

function atPercentile(work: string, times: number[], rank: number, atMost: number): Figure {
  const detail = `median ${median(times).toFixed(1)} ms`;
  return { work: `${work}, p${rank}`, value: percentile(times, rank), unit: "ms", atMost, detail };
}

async function* idleUse({ pid }: Start): AsyncIterable<Figure> {
  await sleep(1000);
  yield { work: "Host memory, one second after a cold index", value: residentMegabytes(pid), unit: "MB", atMost: 200 };
  // V8 collects garbage for a while after any work.
  await sleep(20_000);
  const before = cpuMilliseconds(pid);
  await sleep(10_000);
  yield { work: "Host CPU in 10 idle seconds", value: cpuMilliseconds(pid) - before, unit: "ms", atMost: 0 };
}

async function growth(box: Sandbox, project: TestProject, { wire, pid }: Start): Promise<Figure> {
  const model = await startModelServer(box, () => {
    model.requests.length = 0;
    return { text: "Nothing to do." };
  });
  box.configure({ model: { base_url: `${model.url}/v1` } });
  const sizes: number[] = [];
  for (let stage = 0; stage < 6; stage++) {
    await saveAndChat(project, wire, stage * 1000);
    sizes.push(residentMegabytes(pid));
  }
  const detail = `${sizes.map(Math.round).join(", ")} MB after each 1,000`;
  return {
    work: "Memory growth over 5,000 saves and turns, once warm",
    value: (sizes.at(-1) ?? 0) - (sizes[0] ?? 0),
    unit: "MB",
    atMost: 10,
    detail,
  };
}

async function saveAndChat(project: TestProject, wire: Wire, from: number): Promise<void> {
  for (let n = from; n < from + 1000; n++) {
    project.write({ "edited.py": `import textwrap\n\n\ndef edited(text):\n    return textwrap.fill(text, ${n})\n` });
    await wire.call("buffer.changed", { path: "edited.py" });
    await wire.call("agent.trigger", ["edited.py::edited"]);
  }
}
