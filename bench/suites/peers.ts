import { mkdirSync, rmSync } from "node:fs";
import { CHECKOUT, Sandbox, type TestProject } from "@remora/test-kit/sandbox";
import { execa } from "execa";
import { cached, npmTool } from "../breaks/cache.ts";
import { type Figure, time } from "../measure.ts";
import { libProject } from "../swarm/corpus.ts";
import { median, ms, type Start, start } from "../swarm/measures.ts";

const RELEASE = { version: "0.1.0", commit: "1451102" };
const CODEGRAPH_VERSION = "1.6.1";
const ROUNDS = 7;

/** The cold index of CPython's Lib, beside the first release's and CodeGraph's. It builds the one and downloads the other. */
export default async function* (): AsyncIterable<Figure> {
  const box = new Sandbox();
  try {
    const lib = libProject(box, 1);
    const release = await cached(`releases/${RELEASE.commit}`, buildRelease);
    const [ours, released]: [Start[], Start[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      ours.push(await coldIndex(box, lib, CHECKOUT));
      released.push(await coldIndex(box, lib, release));
    }
    const against = (key: "toIndexed" | "cpu") => {
      const [now, then] = [median(ours.map((run) => run[key])), median(released.map((run) => run[key]))];
      return { value: now / then, unit: "x", detail: `${ms(now)} against ${ms(then)}` };
    };
    yield { work: `Cold index, against ${RELEASE.version}`, ...against("toIndexed"), atMost: 1 };
    yield { work: "CPU of the same", ...against("cpu") };
    yield await codegraph(box, lib, median(ours.map(({ toIndexed }) => toIndexed)));
  } finally {
    await box.dispose();
  }
}

async function buildRelease(folder: string): Promise<void> {
  mkdirSync(folder);
  await execa("git", ["archive", RELEASE.commit], { cwd: CHECKOUT }).pipe("tar", ["-x", "-C", folder]);
  await execa("git", ["init"], { cwd: folder });
  await execa(process.execPath, ["scripts/build.js"], { cwd: folder });
}

async function coldIndex(box: Sandbox, lib: TestProject, checkout: string): Promise<Start> {
  const run = await start(box, lib, { cold: true, checkout });
  await run.stop();
  return run;
}

async function codegraph(box: Sandbox, lib: TestProject, ourMilliseconds: number): Promise<Figure> {
  const program = `${await npmTool("@colbymchenry/codegraph", CODEGRAPH_VERSION)}/.bin/codegraph`;
  const offline = { CODEGRAPH_TELEMETRY: "0", CODEGRAPH_NO_UPDATE_CHECK: "1", CODEGRAPH_NO_DOWNLOAD: "1" };
  const run = execa({ cwd: lib.root, env: { ...box.env, ...offline }, extendEnv: false, stdin: "ignore" });
  const elapsed = await time(() => run(program, ["init"]));
  const { edgeCount } = JSON.parse((await run(program, ["status", "--json"])).stdout);
  rmSync(lib.path(".codegraph"), { recursive: true });
  return {
    work: `CodeGraph ${CODEGRAPH_VERSION}'s first index, against Remora's`,
    value: elapsed / ourMilliseconds,
    unit: "x",
    detail: `${ms(elapsed)}, ${edgeCount} edges`,
  };
}
