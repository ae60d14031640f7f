import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "@remora/protocol";
import { serverOf, Tmux } from "@remora/tmux/internal";
import { withDaemon } from "../daemon.ts";
import type { Finding, Machine } from "../target.ts";

/** Its name sorts last, so it is the first to be cut off. */
const PROBE = "~doctor";
const PROBE_TIMEOUT_MS = 3000;

/** Registers an agent for a moment, and looks for it in the status line of the running server. */
export async function checkLiveBar(machine: Machine): Promise<Finding[]> {
  const tmux = new Tmux(serverOf(machine.env.TMUX), machine.env);
  const expand = async (format: string): Promise<string> => (await tmux.run([["display", "-p", format]])).trim();
  let facts: string;
  try {
    facts = await expand("#{version}\t#{status}\t#{socket_path},#{pid},0");
  } catch (error) {
    if (errorCode(error) !== "no_server") throw error;
    return [{ level: "ok", text: "tmux.conf is wired. No server runs, so the live bar was not checked" }];
  }
  const [version = "", status, variable] = facts.split("\t");
  if (Number.parseFloat(version) < 3.2) return [problem(`tmux ${version} is too old`, "install tmux 3.2 or later")];
  if (status === "off") return [problem("the status line is off", "tmux set -g status on")];

  const rows = Array.from({ length: Number(status) || 1 }, (_, row) => `#{T:status-format[${row}]}`).join("");
  const bar = await withDaemon(machine, true, async (daemon) => {
    await daemon.request("register", { session: PROBE, agent: "doctor", state: "working", tmux: variable });
    for (const deadline = Date.now() + PROBE_TIMEOUT_MS; Date.now() < deadline; await sleep(20)) {
      if (!(await expand("#{@agent_status}")).includes(PROBE)) continue;
      return judge(await expand(rows), await expand("#{status-left}#{status-right}#{status-format}"));
    }
    return undefined;
  });
  return [
    bar ?? problem("the daemon does not reach this tmux server", "agent-status stop, then read its log"),
    ...(await checkKeys(tmux)),
  ];
}

function judge(drawn: string, formats: string): Finding {
  if (drawn.includes(PROBE)) return { level: "ok", text: "a test agent appeared in the live bar" };
  if (/#\([^)]*agent-status/.test(formats)) return { level: "ok", text: "the live bar runs #(agent-status)" };
  if (!formats.includes("@agent_status"))
    return problem("the live bar does not show #{@agent_status}", "remora setup tmux");
  const fix =
    "raise status-right-length or status-left-length; if a theme sets status-format, put #{@agent_status} in that";
  return problem("the live bar cuts off or leaves out #{@agent_status}", fix);
}

async function checkKeys(tmux: Tmux): Promise<Finding[]> {
  const keys = await tmux.run([["list-keys"]]);
  return ["next", "pick"]
    .filter((command) => !new RegExp(`agent.status\\S* ${command}`).test(keys))
    .map((command) => ({
      level: "note",
      text: `no key runs agent-status ${command}`,
      fix: `in tmux.conf: bind KEY run-shell -b '#{q:@agent_status_command} ${command} --client #{q:client_name}'`,
    }));
}

function problem(text: string, fix: string): Finding {
  return { level: "problem", text, fix };
}
