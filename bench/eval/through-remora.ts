import { join } from "node:path";
import type { ModelConfig } from "@remora/protocol";
import { turnResultSchema } from "@remora/protocol/internal";
import { REMORA } from "@remora/test-kit/commands";
import type { Sandbox, TestProject } from "@remora/test-kit/sandbox";
import { execa } from "execa";
import { type Attempt, applyTo } from "./judge.ts";
import type { Suite, Task } from "./task.ts";

/** Does a task as a user would, with the built `remora`: chat or ripple, then accept. */
export async function runRemora(
  box: Sandbox,
  model: ModelConfig,
  project: TestProject,
  suite: Suite,
  task: Task,
): Promise<Attempt> {
  box.configure({ model, swarm: { turn_seconds: 3600 } });
  // HOME stays the user's, where Claude Code finds its login. Remora's own files are all in the sandbox.
  const env = {
    XDG_CONFIG_HOME: join(box.home, ".config"),
    XDG_DATA_HOME: join(box.dir, "data"),
    XDG_STATE_HOME: join(box.dir, "state"),
    AGENT_STATUS_SOCKET: join(box.dir, "status.sock"),
    TMUX: undefined,
    TMUX_PANE: undefined,
  };
  const remora = execa({ cwd: project.root, env, stdin: "ignore" });
  const run = (...args: string[]): Promise<{ stdout: string }> => remora(process.execPath, [REMORA, ...args]);
  box.defer(() => run("stop"));
  await run("index");
  if (task.kind === "signature") {
    applyTo(project, suite.library, task.change);
    await run("index");
  }
  const args = task.kind === "signature" ? ["ripple", "--yes"] : ["chat", `${suite.file}::${task.agent}`, task.request];
  const turn = await remora({ reject: false })(process.execPath, [REMORA, ...args, "--json"]);
  // A setting that is wrong says nothing about the model.
  if (turn.failed && turn.stderr.includes("remora setup model`.") && !turn.stderr.includes("still calling"))
    throw new Error(turn.stderr);
  if (turn.failed) return { input_tokens: 0, output_tokens: 0, reply: "", problem: turn.stderr };
  const { output, usage, proposal_id, notices } = turnResultSchema.parse(JSON.parse(turn.stdout));
  if (proposal_id) await run("accept", proposal_id);
  return { ...usage, reply: output, problem: notices.join(" ") || undefined };
}
