import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { errorMessage, RemoraError } from "@remora/protocol";
import { escapeArgument } from "./escape.ts";

const TIMEOUT_MS = 5000;
/** A service's PATH often lacks these. */
const USUAL_FOLDERS = ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/usr/bin"];

export type Command = string[];

/** The socket in a value of `$TMUX`, which is `socket,pid,session`. */
export function serverOf(variable: string | null | undefined): string | null {
  const socket = variable?.replace(/,-?\d+,-?\d+$/, "");
  return socket && isAbsolute(socket) && !socket.includes("\0") ? socket : null;
}

export function findTmux(env: NodeJS.ProcessEnv): string | undefined {
  const folders = [...(env.PATH?.split(":") ?? []), ...USUAL_FOLDERS].filter(isAbsolute);
  return folders.map((folder) => join(folder, "tmux")).find(existsSync);
}

/** The program that a server runs, where /proc tells. A client of another version may be unable to talk to it. */
function programOf(variable: string | null | undefined): string | undefined {
  try {
    const program = realpathSync(`/proc/${/,(\d+),-?\d+$/.exec(variable ?? "")?.[1]}/exe`);
    return basename(program) === "tmux" ? program : undefined;
  } catch {
    return undefined;
  }
}

/** Runs commands on one server. It spawns directly, since each push of the bar waits for it. */
export class Tmux {
  #program: string;
  #spare: string | undefined;
  readonly #flags: string[];
  readonly #env: NodeJS.ProcessEnv;

  /** With no socket, tmux chooses the server as it does for the user. */
  constructor(socket: string | null, env: NodeJS.ProcessEnv) {
    this.#program = findTmux(env) ?? "tmux";
    // Without -u, tmux turns tabs and accents into underscores when the locale is not UTF-8.
    this.#flags = socket ? ["-u", "-S", socket] : ["-u"];
    this.#env = { ...env, TMUX_PANE: undefined };
  }

  /** Names the server's own program, which takes over if the one on PATH cannot reach the server. */
  fallBackOn(variable: string | null | undefined): void {
    this.#spare = programOf(variable) ?? this.#spare;
  }

  /** Starts the commands as one list, which the server runs with nothing in between. */
  spawn(commands: Command[]): ChildProcessWithoutNullStreams {
    const list = commands.flatMap((command) => [";", ...command.map(escapeArgument)]).slice(1);
    const child = spawn(this.#program, [...this.#flags, ...list], { env: this.#env, cwd: "/" });
    child.stdout.setEncoding("utf8");
    return child;
  }

  /** Gives the output. Fails with the code `no_server`, `no_tmux` or `tmux_failed`. */
  async run(commands: Command[], timeoutMs = TIMEOUT_MS): Promise<string> {
    try {
      return await this.#runOnce(commands, timeoutMs);
    } catch (error) {
      const spare = this.#spare;
      const isMismatch = /server exited|version mismatch|Cannot run/.test(errorMessage(error));
      if (!isMismatch || !spare || spare === this.#program) throw error;
      this.#program = spare;
      return this.#runOnce(commands, timeoutMs);
    }
  }

  #runOnce(commands: Command[], timeoutMs: number): Promise<string> {
    return new Promise((resolve, reject) => {
      const child = this.spawn(commands);
      const output = { stdout: "", stderr: "" };
      child.stdout.on("data", (text) => (output.stdout += text));
      child.stderr.on("data", (text) => (output.stderr += text));
      const giveUp = (): void => {
        child.kill("SIGKILL");
        reject(new RemoraError("tmux_failed", "The tmux server does not answer."));
      };
      const timer = Number.isFinite(timeoutMs) ? setTimeout(giveUp, timeoutMs) : undefined;
      child.on("error", ({ message }) => reject(new RemoraError("no_tmux", `Cannot run tmux: ${message}`)));
      child.on("close", (code) => {
        clearTimeout(timer);
        if (code === 0) return resolve(output.stdout);
        const isGone = /no server running|error connecting|server exited|no current target/.test(output.stderr);
        reject(new RemoraError(isGone ? "no_server" : "tmux_failed", `tmux: ${output.stderr.trim()}`));
      });
    });
  }
}
