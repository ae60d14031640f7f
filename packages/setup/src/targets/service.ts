import { dirname, join } from "node:path";
import { homeFolder } from "@remora/config/internal";
import { systemTraits } from "@remora/protocol/internal";
import { findTmux } from "@remora/tmux/internal";
import { OWN_MARK, ownFile } from "../edit/own-file.ts";
import { folderOf, launcher, type Machine, shellQuote, type Target } from "../target.ts";

const UNIT = "agent-status.service";
const LABEL = "remora.agent-status";
const SUMMARY = "runs the status daemon from login";

export const service: Target = {
  name: "service",
  summary: "a systemd user unit or a launchd agent for the status daemon",
  rules(machine) {
    if (systemTraits(machine.platform).services === "launchd")
      return [ownFile(plistPath(machine), SUMMARY, () => plist(machine))];
    const folder = join(folderOf(machine, "XDG_CONFIG_HOME", ".config"), "systemd/user");
    return [
      ownFile(join(folder, UNIT), SUMMARY, () => unit(machine)),
      { path: join(folder, "default.target.wants", UNIT), linkTo: join(folder, UNIT) },
    ];
  },
  advice(machine) {
    const start =
      systemTraits(machine.platform).services === "launchd"
        ? `launchctl bootstrap gui/$(id -u) ${shellQuote(plistPath(machine))}`
        : `systemctl --user daemon-reload && systemctl --user start ${UNIT}`;
    return [`The service starts at your next login. To start it now: agent-status stop; ${start}`];
  },
};

/** A service gets none of the login shell's variables, and must find the same tmux, socket and settings. */
function variables({ env }: Machine): [string, string][] {
  const folders = [
    dirname(findTmux(env) ?? "/usr/bin/tmux"),
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/usr/bin",
    "/bin",
  ];
  const kept = ["AGENT_STATUS_SOCKET", "XDG_CONFIG_HOME", "XDG_STATE_HOME"].filter((name) => env[name]);
  return [["PATH", [...new Set(folders)].join(":")], ...kept.map((name): [string, string] => [name, env[name] ?? ""])];
}

function unit(machine: Machine): string {
  const quote = (text: string): string => JSON.stringify(text).replaceAll("%", "%%");
  return `# ${OWN_MARK}
[Unit]
Description=Remora's status daemon

[Service]
ExecStart=${quote(launcher(machine, "agent-status"))} daemon
${variables(machine)
  .map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`)
  .join("\n")}
Restart=on-failure
KillMode=mixed

[Install]
WantedBy=default.target
`;
}

function plistPath({ env }: Machine): string {
  return join(homeFolder(env), "Library/LaunchAgents", `${LABEL}.plist`);
}

function plist(machine: Machine): string {
  const string = (text: string): string =>
    `<string>${text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</string>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- ${OWN_MARK} -->
<plist version="1.0">
<dict>
  <key>Label</key>${string(LABEL)}
  <key>ProgramArguments</key>
  <array>${string(launcher(machine, "agent-status"))}${string("daemon")}</array>
  <key>EnvironmentVariables</key>
  <dict>
${variables(machine)
  .map(([name, value]) => `    <key>${name}</key>${string(value)}`)
  .join("\n")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key>
  <dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
`;
}
