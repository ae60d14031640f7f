import { type StdioOptions, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Sandbox } from "@remora/test-kit/sandbox";
import { AGENT_STATUS, AGENT_STATUS_HOOK, TestStatus } from "@remora/test-kit/status";
import { TestTmux } from "@remora/test-kit/tmux";
import { until } from "@remora/test-kit/until";
import type { Wire } from "@remora/test-kit/wire";
import { type Figure, percentile, time } from "../measure.ts";

const EVENT = { session_id: "bench", cwd: "/work/shop", tool_name: "Bash", tool_input: { command: "x".repeat(500) } };

interface Rig {
  box: Sandbox;
  tmux: TestTmux;
  status: TestStatus;
  /** That of an agent in the pane `%0`. */
  env: Record<string, string>;
}

export default async function* status(): AsyncIterable<Figure> {
  const box = new Sandbox();
  try {
    const [tmux, daemon] = [new TestTmux(box), new TestStatus(box)];
    const rig = { box, tmux, status: daemon, env: { ...box.env, TMUX: tmux.variable, TMUX_PANE: "%0" } };
    await daemon.start();
    await tmux.attach();
    for (const session of ["a", "b", "c", "d", "e"]) {
      const pane = tmux.newSession(session);
      for (const agent of "1234") await daemon.call("upsert", { session, agent, pane, tmux: tmux.variable });
    }
    yield await hookCost(rig);
    yield await pushLatency(rig);
    yield barCost(rig);
    yield* await underLoad(rig);
  } finally {
    await box.dispose();
  }
}

/** One shell starts both in turn and times them, since starting a process from Node costs more than either. */
async function hookCost({ box, env }: Rig): Promise<Figure> {
  const payload = join(box.dir, "event.json");
  writeFileSync(payload, JSON.stringify({ ...EVENT, hook_event_name: "PreToolUse" }));
  const script =
    'TIMEFORMAT=%R; for _ in $(seq 30); do for c in "$(type -P true)" "$0"; do time (for _ in $(seq 20); do "$c" claude <"$1"; done); done; done';
  const { stderr } = spawnSync("bash", ["-c", script, AGENT_STATUS_HOOK, payload], { env, encoding: "utf8" });
  const batches = stderr
    .trim()
    .split("\n")
    .map((seconds) => (Number(seconds) * 1000) / 20);
  const median = (parity: number): number =>
    percentile(
      batches.filter((_, index) => index % 2 === parity),
      50,
    );
  return ratio("A hook, against /bin/true", median(1), median(0), 7);
}

/** From the hook's start until tmux has set the option, which a hook in tmux reports to a waiting client. */
async function pushLatency({ box, tmux, status, env }: Rig): Promise<Figure> {
  await status.hook("claude", { ...EVENT, hook_event_name: "SessionEnd" }, env);
  await until(() => !tmux.option("@agent_status").includes("dev"));
  const samples: number[] = [];
  tmux.run(
    "set-hook",
    "-g",
    "after-set-option",
    "if -F '#{!=:#{@agent_status},#{@seen}}' { set -gF @seen '#{@agent_status}' ; wait-for -S bench }",
  );
  tmux.run("set", "-gF", "@seen", "#{@agent_status}");
  for (let round = 0; round < 200; round++) {
    const payload = join(box.dir, "event.json");
    writeFileSync(payload, JSON.stringify({ ...EVENT, hook_event_name: round % 2 ? "UserPromptSubmit" : "Interrupt" }));
    const waiter = spawn(
      "tmux",
      ["-S", tmux.socket, "display", "-p", "", ";", "wait-for", "bench", ";", "display", "-p", ""],
      { env },
    );
    await once(waiter.stdout, "data");
    const input = openSync(payload, "r");
    const stdio: StdioOptions = [input, "ignore", "ignore"];
    samples.push(
      await time(() =>
        Promise.all([once(waiter.stdout, "data"), once(spawn(AGENT_STATUS_HOOK, ["claude"], { env, stdio }), "exit")]),
      ),
    );
    closeSync(input);
    await sleep(20);
  }
  tmux.run("set-hook", "-gu", "after-set-option");
  const detail = `median ${percentile(samples, 50).toFixed(1)} ms`;
  return {
    work: "A hook's start to the tmux option, p95",
    value: percentile(samples, 95),
    unit: "ms",
    atMost: 20,
    detail,
  };
}

function barCost({ env }: Rig): Figure {
  const run = (...args: string[]): number => {
    const start = performance.now();
    spawnSync(process.execPath, args, { env });
    return performance.now() - start;
  };
  const pairs = Array.from({ length: 60 }, () => ({ bar: run(AGENT_STATUS, "status"), node: run("-e", "0") }));
  const median = (key: "bar" | "node"): number =>
    percentile(
      pairs.map((pair) => pair[key]),
      50,
    );
  return ratio("agent-status status, against node -e 0", median("bar"), median("node"), 1.4);
}

async function underLoad({ status, tmux }: Rig): Promise<Figure[]> {
  const clients: Wire[] = [];
  for (let index = 0; index < 1000; index++) {
    const client = await status.connect();
    await client.call("register", {
      session: `project-${index % 50}`,
      agent: "pi",
      tmux: tmux.variable,
      cwd: EVENT.cwd,
    });
    clients.push(client);
  }
  await until(() => tmux.option("@agent_status").includes("project-49"));
  const asker = await status.connect({ keepsLines: false });
  const samples: number[] = [];
  for (const client of clients.slice(0, 300)) {
    // A change before each, so that no answer comes from a cache.
    await client.call("update", { state: "working" });
    await sleep(15);
    samples.push(await time(() => asker.call("status")));
  }
  const { pid } = await asker.call("daemon.info");
  const kilobytes = Number(spawnSync("ps", ["-o", "rss=", "-p", `${pid}`], { encoding: "utf8" }).stdout);
  const detail = `p95 ${percentile(samples, 95).toFixed(1)} ms`;
  return [
    {
      work: "status with 1,000 connected agents, median",
      value: percentile(samples, 50),
      unit: "ms",
      atMost: 10,
      detail,
    },
    { work: "The daemon's memory after that", value: kilobytes / 1024, unit: "MB", atMost: 100 },
  ];
}

function ratio(work: string, ms: number, baselineMs: number, atMost: number): Figure {
  return {
    work,
    value: ms / baselineMs,
    unit: "times",
    atMost,
    detail: `${ms.toFixed(2)} ms against ${baselineMs.toFixed(2)} ms`,
  };
}
