import { setTimeout as sleep } from "node:timers/promises";
import { startModelServer } from "@remora/test-kit/model-server";
import { Sandbox, type TestProject } from "@remora/test-kit/sandbox";
import type { Wire } from "@remora/test-kit/wire";
import { type Figure, percentile } from "../measure.ts";
import { libProject } from "../swarm/corpus.ts";
import { ctagsMilliseconds, median, type Start, saveTimes, selectTimes, start } from "../swarm/measures.ts";
import { cpuMilliseconds, residentMegabytes } from "../swarm/process-use.ts";

const ROUNDS = 3;
const ms = (value: number): string => `${Math.round(value)} ms`;

/** The project host on CPython's Lib and on ten times that, beside Universal Ctags. */
export default async function* (): AsyncIterable<Figure> {
  const box = new Sandbox();
  try {
    const lib = libProject(box, 1);
    const [tags, colds, warms]: [number[], Start[], Start[]] = [[], [], []];
    for (let round = 0; round < ROUNDS; round++) {
      tags.push(await ctagsMilliseconds(lib));
      for (const [runs, cold] of [
        [colds, true],
        [warms, false],
      ] as const) {
        runs.push(await start(box, lib, { cold }));
        await runs.at(-1)?.stop();
      }
    }
    const ctags = median(tags);
    const ratio = (work: string, value: number, atMost: number, more = ""): Figure => ({
      work,
      value: value / ctags,
      unit: "x",
      atMost,
      detail: `${ms(value)} against Ctags' ${ms(ctags)}${more}`,
    });
    const coldIndex = median(colds.map(({ toIndexed }) => toIndexed));
    yield ratio("Cold start to the open file's agents", median(colds.map(({ toAgents }) => toAgents)), 0.4);
    yield ratio(
      "Cold index with the graph stored",
      coldIndex,
      6,
      `; ${ms(median(colds.map(({ cpu }) => cpu)))} of CPU`,
    );
    yield ratio("Restart with nothing changed", median(warms.map(({ toIndexed }) => toIndexed)), 0.5);
    yield {
      work: "agent.select during a cold index, p99",
      value: percentile(
        colds.flatMap(({ selects }) => selects),
        99,
      ),
      unit: "ms",
      atMost: 20,
    };

    const host = await start(box, lib, { cold: true });
    yield* idleUse(host);
    yield {
      work: "agent.select when idle, p99",
      value: percentile(await selectTimes(host.wire), 99),
      unit: "ms",
      atMost: 2,
    };
    const saves = await saveTimes(lib, host.wire, 200);
    yield {
      work: "Save of 2,000 lines to its callers' mail, p95",
      value: percentile(saves, 95),
      unit: "ms",
      atMost: 50,
      detail: `median ${ms(median(saves))}`,
    };
    yield await growth(box, lib, host);
    await host.stop();
    if (process.env.REMORA_BENCH_SMALL) return;

    const tenfold = libProject(box, 10);
    const large = await start(box, tenfold, { cold: true });
    yield ratio("Ten times Lib: cold start to the open file's agents", large.toAgents, 0.4);
    yield {
      work: "Ten times Lib: cold index, against Lib's",
      value: large.toIndexed / coldIndex,
      unit: "x",
      atMost: 12,
      detail: ms(large.toIndexed),
    };
    const largeSaves = await saveTimes(tenfold, large.wire, 200);
    yield {
      work: "Ten times Lib: the same save, p95",
      value: percentile(largeSaves, 95),
      unit: "ms",
      atMost: 50,
      detail: `median ${ms(median(largeSaves))}`,
    };
    yield { work: "Ten times Lib: memory", value: residentMegabytes(large.pid), unit: "MB" };
    await large.stop();
  } finally {
    await box.dispose();
  }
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
