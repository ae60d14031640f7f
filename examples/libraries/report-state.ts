// Shows this process in the tmux bar while it works. The daemon must be running: `agent-status daemon`.
import { setTimeout as sleep } from "node:timers/promises";
import { statusSocketPath } from "@remora/config";
import { reportStatus } from "@remora/rpc";

const reporter = reportStatus({
  socketPath: statusSocketPath(process.env),
  agent: "deploy",
  session: "api",
  pane: process.env.TMUX_PANE,
  tmux: process.env.TMUX,
  state: "working",
});
await sleep(Number(process.argv[2] ?? 5) * 1000);
reporter.close();
