import { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { ndJsonStream, RequestError, type Stream } from "@agentclientprotocol/sdk";
import { type GuardedProcess, spawnGuarded } from "@remora/guard";
import { errorCode, errorMessage, RemoraError } from "@remora/protocol";
import type { Turn } from "../driver.ts";
import type { AcpAgent } from "./agent.ts";

const MAX_STDERR_LENGTH = 2000;
/** How long an agent whose input has closed has to save its session and leave. */
const LINGER_MS = 1000;
const SHELL_NOT_FOUND = 127;
const AUTH_REQUIRED = RequestError.authRequired().code;

/** The agent's process, for one turn. */
export class AgentProcess {
  readonly stream: Stream;
  readonly #agent: AcpAgent;
  readonly #guarded: GuardedProcess;
  readonly #closed: Promise<unknown>;
  #spawnError: Error | undefined;
  #stderr = "";

  constructor(agent: AcpAgent, turn: Turn) {
    const [program = "", ...args] = agent.command;
    if (agent.modelFlag && turn.model !== null) args.push(`${agent.modelFlag}=${turn.model}`);
    this.#agent = agent;
    this.#guarded = spawnGuarded(program, args, { cwd: turn.cwd, env: { ...turn.env, ...agent.env?.(turn) } });
    const { child, end } = this.#guarded;
    this.#closed = new Promise((resolve) => child.once("close", resolve));
    child.once("error", (error) => {
      this.#spawnError = error;
    });
    // What it started may hold its output open.
    child.once("exit", () => void end());
    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-MAX_STDERR_LENGTH);
    });
    this.stream = ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout));
  }

  async end(): Promise<void> {
    this.#guarded.child.stdin.end();
    await Promise.race([this.#closed, sleep(LINGER_MS, undefined, { ref: false })]);
    await this.#guarded.end();
  }

  /** Once the process has ended: why the turn failed, for the user. */
  explain(cause: unknown): RemoraError {
    if (cause instanceof RemoraError) return cause;
    const { title, command, howToInstall, howToLogIn } = this.#agent;
    const stderr = stripVTControlCharacters(this.#stderr).trim();
    const failure = (code: string, message: string): RemoraError => new RemoraError(code, message.trim(), { cause });
    if (cause instanceof RequestError) {
      const said = [cause.message, detailsOf(cause.data)].filter(Boolean).join(": ");
      if (needsLogin(cause))
        return failure("not_logged_in", `${title} is not logged in. ${howToLogIn} Then resume the task.\n${said}`);
      const isBusy = cause.code === 429 || /rate.?limit|too many requests|overloaded/i.test(said);
      return failure(isBusy ? "rate_limited" : "agent_failed", `${title} failed: ${said}`);
    }
    const isMissing = errorCode(this.#spawnError) === "ENOENT";
    if (isMissing || this.#guarded.child.exitCode === SHELL_NOT_FOUND) {
      const what = isMissing ? `\`${command[0]}\` was not found` : stderr;
      return failure("executable_missing", `${title} cannot start: ${what}. ${howToInstall} Then resume the task.`);
    }
    const why = errorMessage(this.#spawnError ?? cause);
    return failure("process_failed", `${title} stopped before the end of its turn (${why}).\n${stderr}`);
  }
}

export function needsLogin(error: RequestError): boolean {
  return error.code === AUTH_REQUIRED || error.code === 401;
}

function detailsOf(data: unknown): string {
  if (data === undefined || data === null) return "";
  return typeof data === "string" ? data : JSON.stringify(data);
}
