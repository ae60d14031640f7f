import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";

/**
 * Waits for its input to close, which also happens when its owner is killed, and then ends the program's process
 * group. Processes that left the group still carry the variable named by $1, and are found by it. A living
 * owner is in a hurry and says how often to look before using force; otherwise they get about a second.
 */
const WATCHDOG = `
read -r group; read -r patience || patience=25
marked() {
  if [ -r /proc/self/environ ]; then grep -lsF "$1=" /proc/[0-9]*/environ | cut -d/ -f3
  else ps -xEww -o pid= -o command= | awk -v name="$1" 'index($0, name "=") { print $1 }'
  fi
}
left=$(marked "$1")
kill -s TERM -- \${group:+-$group} $left
while [ -n "$left" ] && [ $((patience -= 1)) -ge 0 ]; do
  sleep 0.03
  left=$(marked "$1")
done
kill -s KILL -- \${group:+-$group} $left
`;

export interface GuardedProcess {
  child: ChildProcessWithoutNullStreams;
  /** Ends the program and all that it started: politely, and after about 0.1 s by force. */
  end(): Promise<void>;
}

/** Starts a program that leaves no process behind, even when this one is killed with SIGKILL. */
export function spawnGuarded(
  command: string,
  args: string[],
  { cwd, env }: { cwd?: string; env: NodeJS.ProcessEnv },
): GuardedProcess {
  const mark = `REMORA_GUARD_${randomBytes(8).toString("hex")}`;
  const child = spawn(command, args, { cwd, env: { ...env, [mark]: "1" }, detached: true });
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "remora-guard", mark], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${env.PATH ?? ""}` },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  const ended = new Promise((resolve) => watchdog.once("exit", resolve).once("error", resolve));
  watchdog.stdin.on("error", () => {}).write(`${child.pid ?? ""}\n`);
  return {
    child,
    async end() {
      if (watchdog.stdin.writable) watchdog.stdin.end("3\n");
      await ended;
      child.kill("SIGKILL");
    },
  };
}
