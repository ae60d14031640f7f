import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Sandbox, writeFiles } from "@remora/test-kit/sandbox";
import { AGENT_STATUS, AGENT_STATUS_HOOK, TestStatus } from "@remora/test-kit/status";
import { until } from "@remora/test-kit/until";
import { cpuMilliseconds } from "../swarm/process-use.ts";

export const PANES = 30;

/** With no daemon running, every pane sends its hooks at once. The last of each is a stop. */
export async function hookBurst(box: Sandbox, hooks: number) {
  const status = new TestStatus(box);
  const hook = join(box.dir, "bin/agent-status-hook");
  const launcher = `#!/bin/sh\necho >>${box.dir}/starts\nexec ${AGENT_STATUS} "$@"\n`;
  writeFiles(box.dir, { "bin/agent-status-hook": readFileSync(AGENT_STATUS_HOOK), "bin/agent-status": launcher });
  for (const program of [hook, join(box.dir, "bin/agent-status")]) chmodSync(program, 0o755);
  const burst = `for pane in $(seq ${PANES}); do (
    for name in $(yes UserPromptSubmit | head -n ${hooks - 1}) Stop; do
      echo '{"session_id":"'$pane'","hook_event_name":"'$name'"}' | CLAUDE_PID=${process.pid} ${hook} claude
    done ) & done; wait`;
  await once(spawn("sh", ["-c", burst], { env: box.env, stdio: "ignore" }), "exit");
  await until(() => status.call("ping"));
  const countDone = async () => (await status.states()).filter((state) => state === "waiting done").length;
  await until(async () => (await countDone()) === PANES).catch(() => {});
  return {
    done: await countDone(),
    starts: readFileSync(join(box.dir, "starts"), "utf8").length,
    cpu: cpuMilliseconds((await status.call("daemon.info")).pid),
  };
}
