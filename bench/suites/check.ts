import { remora } from "@remora/test-kit/commands";
import { Sandbox, type TestProject } from "@remora/test-kit/sandbox";
import type { Wire } from "@remora/test-kit/wire";
import { type Figure, percentile, time } from "../measure.ts";
import { libProject } from "../swarm/corpus.ts";
import { besideCtags, ctagsMilliseconds, firstIndexTimes, median, start } from "../swarm/measures.ts";

const SIGNATURES = 30;
const AT_MOST = 1.5;

interface Mutation {
  path: string;
  text: string;
  /** The callers that the full index lists, as `path::name`. */
  expected: string[];
}

/** `remora check` and `clashes` with no index, and answers during a first index, on CPython's Lib beside Universal Ctags. */
export default async function* (): AsyncIterable<Figure> {
  const box = new Sandbox();
  try {
    const lib = libProject(box, 1);
    const host = await start(box, lib, { cold: true });
    const mutations = await chooseMutations(lib, host.wire);
    await host.stop();
    yield* checks(box, lib, mutations);
    yield await besideCtags(
      lib,
      "First index: from the launch to a function's callers",
      AT_MOST,
      5,
      async () => (await firstIndexTimes(box, lib)).toCallers,
    );
    yield await besideCtags(
      lib,
      "First index: from a save to its badges",
      AT_MOST,
      5,
      async () => (await firstIndexTimes(box, lib)).toBadges,
    );
    yield await clashes(box, lib, mutations);
  } finally {
    await box.dispose();
  }
}

async function* checks(box: Sandbox, lib: TestProject, mutations: Mutation[]): AsyncIterable<Figure> {
  const [tags, times]: [number[], number[]] = [[], []];
  let agreements = 0;
  for (const [at, { path, text, expected }] of mutations.entries()) {
    if (at % 3 === 0) tags.push(await ctagsMilliseconds(lib));
    const original = lib.read(path);
    lib.write({ [path]: text });
    const checking = remora(box, ["check", "--json"], { cwd: lib.root });
    times.push(await time(() => checking));
    lib.write({ [path]: original });
    const broken: { agent: string }[] = JSON.parse(String((await checking).stdout)).broken;
    const found = [...new Set(broken.map(({ agent }) => agent))];
    const disputed = [...found, ...expected].filter((agent) => !found.includes(agent) || !expected.includes(agent));
    if (disputed.length === 0) agreements++;
    else console.error(`After a change to ${path}, only one of the two lists ${disputed.join(", ")}`);
  }
  const ctags = median(tags);
  const against = (value: number) => ({
    value: value / ctags,
    unit: "x",
    detail: `${Math.round(value)} ms against Ctags' ${Math.round(ctags)} ms`,
  });
  yield { work: "remora check of one changed signature, median", ...against(median(times)), atMost: AT_MOST };
  yield { work: "The same, p90", ...against(percentile(times, 90)) };
  yield { work: "The same, slowest", ...against(Math.max(...times)) };
  yield {
    work: "Checks that found just what the full index finds",
    value: agreements,
    unit: "",
    atLeast: mutations.length,
  };
}

/** Ten worktrees. Each changes a signature, and one file that all change. The second calls what the first has changed. */
function clashes(box: Sandbox, lib: TestProject, mutations: Mutation[]): Promise<Figure> {
  for (const [at, { path, text }] of mutations.filter((_, index) => index % 3 === 0).entries()) {
    lib.git("worktree", "add", "--quiet", "-b", `work${at}`, `${box.dir}/work${at}`);
    const added = `import textwrap\n\n\ndef added${at}(text):\n    return textwrap.${at === 1 ? "dedent" : "fill"}(text)\n`;
    const files = { [path]: text, [`added${at}.py`]: added, "this.py": `${lib.read("this.py")}# ${at}\n` };
    const dedent = { "textwrap.py": lib.read("textwrap.py").replace("def dedent(text)", "def dedent(text, by)") };
    box.project({ ...files, ...(at === 0 && dedent) }, { name: `work${at}`, git: false });
  }
  return besideCtags(lib, "remora clashes over ten worktrees", 3, 5, async () => {
    const running = remora(box, ["clashes"], { cwd: lib.root });
    const elapsed = await time(() => running);
    if (!String((await running).stdout).includes("work0 breaks work1")) throw new Error("The clash was not found");
    return elapsed;
  });
}

/** Evenly spread functions and methods, outside the tests, that another file calls. Each gains a required parameter. */
async function chooseMutations(lib: TestProject, wire: Wire): Promise<Mutation[]> {
  type Agent = {
    id: string;
    name: string;
    qualified_name: string;
    file_path: string;
    node_type: string;
    name_line: number;
  };
  const agents: Agent[] = (await wire.call("swarm.agents", {})).agents;
  const functions = agents.filter(
    ({ node_type, file_path }) => /function|method/.test(node_type) && !/test/.test(file_path),
  );
  const mutations: Mutation[] = [];
  for (let share = 0; share < SIGNATURES; share++) {
    for (const { id, file_path: path, name_line } of functions.slice(
      Math.floor((share * functions.length) / SIGNATURES),
    )) {
      const callers: { file_path: string }[] = (await wire.call("agent.callers", { agent_id: id })).callers;
      const original = lib.read(path);
      const lines = original.split("\n");
      const head = lines[name_line - 1] ?? "";
      if (!callers.some(({ file_path }) => file_path !== path) || !/\(\w[^*=]*\):$/.test(head)) continue;
      const text = lines.with(name_line - 1, head.replace(/\):$/, ", one_more):")).join("\n");
      const save = (content: string) => {
        lib.write({ [path]: content });
        return wire.call("swarm.sync", { paths: [path] });
      };
      await save(text);
      const listed: { agent: Agent }[] = (await wire.call("ripple.plan", {})).callers;
      await save(original);
      // Going back can break something too: a call in Lib that was wrong, and fitted the changed signature.
      await wire.call("agent.clear_inbox", {});
      const names = listed.map(
        ({ agent }) => agent.file_path + (agent.node_type === "file" ? "" : `::${agent.qualified_name}`),
      );
      mutations.push({ path, text, expected: [...new Set(names)].sort() });
      break;
    }
  }
  return mutations;
}
