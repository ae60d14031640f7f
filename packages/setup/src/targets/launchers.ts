import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { retireOlderDaemon } from "@remora/rpc/internal";
import { execa } from "execa";
import { planChange } from "../change.ts";
import { withDaemon } from "../daemon.ts";
import { OWN_MARK, ownFile } from "../edit/own-file.ts";
import { type FileRule, type Finding, launcher, type Machine, shellQuote, type Target } from "../target.ts";

/** Lists the folders where another Node or Remora may be: PATH, then those of the usual version managers. */
const SEARCH = `here=\${0%/*}
folders() {
  printf '%s\\n' "$PATH" | tr : '\\n'
  printf '%s\\n' "\${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin "$HOME"/.volta/tools/image/node/*/bin \\
    "$HOME"/.local/share/fnm/node-versions/*/installation/bin "$HOME"/.local/share/mise/installs/node/*/bin \\
    "$HOME"/.asdf/installs/nodejs/*/bin /opt/homebrew/bin /usr/local/bin /usr/bin
}
PATH=$PATH:/usr/bin:/bin
IFS='
'`;

export const launchers: Target = {
  name: "launchers",
  summary: "commands that do not depend on PATH or on the Node in use",
  rules: (machine) => [
    nodeRule(machine),
    commandRule(machine, "remora"),
    commandRule(machine, "agent-status"),
    hookRule(machine),
  ],
  activate: (machine, action) =>
    withDaemon(machine, false, async (daemon) => {
      if (action === "install") return (await retireOlderDaemon(daemon, machine.installation.version)).advice;
      if (existsSync(launcher(machine, "agent-status"))) return undefined;
      await daemon.request("daemon.stop", {});
      await daemon.closed;
      return "stopped the status daemon";
    }),
  check,
};

function nodeRule(machine: Machine): FileRule {
  const { node } = machine.installation;
  const body = `[ -x ${shellQuote(node)} ] && exec ${shellQuote(node)} "$@"

# That Node has gone. One of the same major version can load the same native modules, so it comes first.
${SEARCH}
for test in 'process.versions.modules === "${process.versions.modules}"' 'parseInt(process.versions.node) >= 20'; do
  for folder in $(folders); do
    [ -x "$folder/node" ] && ! [ "$folder" -ef "$here" ] || continue
    "$folder/node" -e "process.exit($test ? 0 : 1)" </dev/null >/dev/null 2>&1 && exec "$folder/node" "$@"
  done
done
echo "remora: found no Node 20 or later. Install one, then run: remora setup" >&2
exit 127
`;
  return script(machine, "node", `runs ${node}, or another Node if that has gone`, () => body);
}

function commandRule(machine: Machine, name: "remora" | "agent-status"): FileRule {
  const path = join(machine.installation.binFolder, `${name}.js`);
  const body = `[ -f ${shellQuote(path)} ] && exec ${shellQuote(launcher(machine, "node"))} ${shellQuote(path)} "$@"

# Remora has moved, as it does when it is installed again under another Node.
${SEARCH}
for folder in $(folders); do
  [ -x "$folder/${name}" ] && ! [ "$folder/${name}" -ef "$0" ] || continue
  PATH=$folder:$PATH:$here exec "$folder/${name}" "$@"
done
echo "remora: ${name} has gone. Install Remora again, then run: remora setup" >&2
exit 127
`;
  return script(machine, name, `runs ${path}`, () => body);
}

/** A copy, so that a hook starts one shell and not two. */
function hookRule(machine: Machine): FileRule {
  const body = (): string =>
    readFileSync(join(machine.installation.binFolder, "agent-status-hook"), "utf8").replace(/.*\n/, "");
  return script(machine, "agent-status-hook", "what the agents' hooks run", body);
}

export function script(
  machine: Machine,
  name: Parameters<typeof launcher>[1],
  summary: string,
  body: () => string,
): FileRule {
  return {
    ...ownFile(launcher(machine, name), summary, () => `#!/bin/sh\n# ${OWN_MARK}\n${body()}`),
    executable: true,
  };
}

/** They are run, not compared, since another Node than the doctor's own may have written them. */
async function check(machine: Machine): Promise<Finding[]> {
  const problem = (text: string): Finding[] => [{ level: "problem", text, fix: "remora setup" }];
  const path = launcher(machine, "agent-status");
  if (!existsSync(path)) return problem("not written yet");
  const options = { env: machine.env, extendEnv: false, reject: false, timeout: 20_000 };
  const { stdout, stderr, failed } = await execa(path, ["--version"], options);
  if (failed) return problem(`${path} does not run: ${stderr || "it may lack its run bit"}`);
  if (stdout !== machine.installation.version) return problem(`${path} runs version ${stdout} of Remora`);
  if (planChange(hookRule(machine), "install")) return problem("agent-status-hook is missing or out of date");
  return [{ level: "ok", text: `they run, from ${join(path, "..")}` }];
}
