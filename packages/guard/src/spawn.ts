import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { systemTraits } from "@remora/protocol/internal";

/**
 * `ps` hides the environment of Apple's own programs, so those are found as descendants. This awk program reads the marked
 * processes, an empty line and then every process, and prints those that are marked, known, in the group, or below any such.
 */
const WITH_DESCENDANTS = `
BEGIN { split(known, pids); for (at in pids) ours[pids[at]] = 1 }
NF == 0 { isTable = 1; next }
!isTable { ours[$1] = 1; next }
$4 !~ /^Z/ { parent[$1] = $2; if ($3 == group) ours[$1] = 1 }
END {
  for (pid in parent) {
    for (up = pid; up > 1 && !(up in ours) && (up in parent); ) up = parent[up]
    if (up in ours) print pid
  }
}`;

/**
 * Waits for its input to close, which also happens when its owner is killed, and then ends the program's process
 * group. Processes that left the group still carry the variable named by $1, and are found by it. A living
 * owner is in a hurry and says how often to look before using force; otherwise they get about a second.
 */
const WATCHDOG = `
read -r group; read -r patience || patience=25
marked() {
  if [ "$2" = proc ]; then grep -lsF "$1=" /proc/[0-9]*/environ | cut -d/ -f3
  else { ps -xEww -o pid= -o command= | grep "$1[=]"; echo; ps -Ao pid= -o ppid= -o pgid= -o stat=; } |
    awk -v group="$group" -v known="$(echo $left)" '${WITH_DESCENDANTS}'
  fi
}
left=$(marked "$@")
kill -s TERM -- \${group:+-$group} $left
while [ -n "$left" ] && [ $((patience -= 1)) -ge 0 ]; do
  sleep 0.03
  left=$(marked "$@")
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
  // First, so that the program never runs unwatched. Until the watchdog is told the group, it goes by the mark.
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "remora-guard", mark, systemTraits().hasProc ? "proc" : "ps"], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${env.PATH ?? ""}` },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  const ended = new Promise((resolve) => watchdog.once("exit", resolve).once("error", resolve));
  watchdog.stdin.on("error", () => {});
  let child: ChildProcessWithoutNullStreams;
  try {
    child = spawn(command, args, { cwd, env: { ...env, [mark]: "1" }, detached: true });
  } catch (error) {
    watchdog.stdin.end();
    throw error;
  }
  watchdog.stdin.write(`${child.pid ?? ""}\n`);
  return {
    child,
    async end() {
      if (watchdog.stdin.writable) watchdog.stdin.end("3\n");
      await ended;
      child.kill("SIGKILL");
    },
  };
}
