import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { remora } from "@remora/test-kit/commands";
import { Sandbox } from "@remora/test-kit/sandbox";
import { type Figure, percentile } from "../measure.ts";
import { libProject } from "../swarm/corpus.ts";
import { start } from "../swarm/measures.ts";

const ROUNDS = Number(process.env.REMORA_BENCH_ROUNDS ?? 60);
/** A model takes longer than this to answer, and the host reads the last edit meanwhile. */
const THINKING_MS = 400;

/** Functions that other files call, in files of 350 to 2,700 lines. */
const TARGETS = [
  { path: "ipaddress.py", head: "def ip_address(" },
  { path: "shlex.py", head: "def quote(" },
  { path: "shutil.py", head: "def copyfileobj(" },
  { path: "textwrap.py", head: "def indent(" },
  { path: "calendar.py", head: "def timegm(" },
  { path: "pydoc.py", head: "def render_doc(" },
];

/** The feedback hook with a warm host on CPython's Lib, beside a Node that does nothing. */
export default async function* (): AsyncIterable<Figure> {
  const box = new Sandbox();
  try {
    const lib = libProject(box, 1);
    const host = await start(box, lib, { cold: true });
    await remora(box, ["setup", "--yes", "feedback"]);
    for (const { path } of TARGETS) await host.wire.call("note.add", { agent_id: path, text: "A note" });
    const launcher = join(box.home, ".local/share/remora/bin/remora-feedback");

    function run(program: string, args: string[], input = ""): { ms: number; output: string } {
      const started = performance.now();
      const { stdout } = spawnSync(program, args, { env: box.env, input, encoding: "utf8" });
      return { ms: performance.now() - started, output: stdout };
    }

    /** `change` gives a file's new text. Every round is a new session, so none has heard anything yet. */
    async function measure(
      work: string,
      tool: string,
      expected: string,
      change?: (text: string, head: string) => string,
    ) {
      const [hooks, baseline]: [number[], number[]] = [[], []];
      for (let round = 0; round < ROUNDS; round++) {
        const { path = "", head = "" } = TARGETS[round % TARGETS.length] ?? {};
        const text = lib.read(path);
        const tool_input = tool === "Bash" ? { command: `sh edit.sh ${path}` } : { file_path: lib.path(path) };
        const call = { tool_name: tool, tool_input, tool_use_id: "call" };
        const send = (hook_event_name: string, fields: object = call) =>
          run(
            launcher,
            ["claude"],
            JSON.stringify({ hook_event_name, session_id: work + round, cwd: lib.root, ...fields }),
          );
        const before = change ? send("PreToolUse").ms : 0;
        if (change) lib.write({ [path]: `${change(text, head)}# ${round}\n` });
        const after = change ? send("PostToolUse").ms : 0;
        const { ms, output } = send("PostToolBatch", { tool_calls: [call] });
        if (!output.includes(expected)) throw new Error(`${work}, ${path}: the hook said ${output || "nothing"}`);
        hooks.push(Math.max(before, after, ms));
        if (change) lib.write({ [path]: text });
        await sleep(THINKING_MS);
        baseline.push(run(process.execPath, ["-e", "0"]).ms);
      }
      const [hook, node] = [percentile(hooks, 95), percentile(baseline, 95)];
      const detail = `${Math.round(hook)} ms against ${Math.round(node)}; median ${Math.round(percentile(hooks, 50))} ms`;
      return { work: `${work}, p95 against node -e 0`, value: hook / node, unit: "x", atMost: 3, detail };
    }

    const inBody = (text: string, head: string): string =>
      text.replace(new RegExp(`^${head.replace("(", "\\(")}[^]*?\\):\\n`, "m"), "$&    pass\n");
    const breaking = (text: string, head: string): string =>
      text.replace(`\n${head}`, `\n${head}one, two, three, four, `);
    yield await measure("A read", "Read", "A note");
    yield await measure("An edit of a body", "Edit", "A note", inBody);
    yield await measure("An edit that breaks callers", "Edit", "edits broke", breaking);
    yield await measure("The same by a shell command", "Bash", "edits broke", breaking);
    await host.stop();
  } finally {
    await box.dispose();
  }
}
