import { Readable } from "node:stream";
import { setImmediate as nextTick, setTimeout as sleep } from "node:timers/promises";
import {
  type ClientConnection,
  client,
  type McpServer,
  type RequestPermissionOutcome,
  type RequestPermissionRequest,
  type SessionNotification,
  type StopReason,
} from "@agentclientprotocol/sdk";
import { RemoraError } from "@remora/protocol";
import type { DriverEvent, Turn } from "../driver.ts";
import type { AcpAgent } from "./agent.ts";
import { AgentProcess } from "./process.ts";
import { openSession, type Session, storeSession } from "./session.ts";
import { serveTools } from "./tool-server.ts";
import { Transcript } from "./transcript.ts";
import { isAllowedUnasked } from "./unasked.ts";

const START_SECONDS = 120;
/** How long a cancelled agent has to end its turn. */
const CANCEL_MS = 300;

/** Starts the agent, sends it one prompt, and ends it. */
export async function* runAcpTurn(agent: AcpAgent, turn: Turn): AsyncGenerator<DriverEvent> {
  turn.signal.throwIfAborted();
  const tools = await serveTools(turn.tools);
  const events = new Readable({ objectMode: true, read() {} });
  const agentProcess = new AgentProcess(agent, turn);
  const exchange = new Exchange(agent, turn, agentProcess, (event) => events.push(event));
  const outcome = exchange
    .run(tools.entries)
    .then(
      () => undefined,
      (cause: unknown) => ({ cause }),
    )
    .finally(() => events.push(null));
  try {
    yield* events;
  } finally {
    exchange.close();
    await agentProcess.end();
    tools.close();
  }
  turn.signal.throwIfAborted();
  const failed = await outcome;
  if (!failed) return;
  const error = agentProcess.explain(failed.cause);
  if (error.code !== "rate_limited") throw error;
  yield { type: "busy", message: error.message };
}

/** The messages of one turn, in both directions. */
class Exchange {
  readonly #agent: AcpAgent;
  readonly #turn: Turn;
  readonly #emit: (event: DriverEvent) => void;
  readonly #connection: ClientConnection;
  readonly #tooManySteps = new AbortController();
  readonly #stop: AbortSignal;
  /** ACP's refusal carries no reason, so these wait for the next prompt. */
  readonly #refusals = new Set<string>();
  /** Unset until the prompt is sent, so that a replay counts for nothing. */
  #live: { sessionId: string; transcript: Transcript } | undefined;
  #storedUsd: number | undefined;

  constructor(agent: AcpAgent, turn: Turn, { stream }: AgentProcess, emit: (event: DriverEvent) => void) {
    this.#agent = agent;
    this.#turn = turn;
    this.#emit = emit;
    this.#stop = AbortSignal.any([turn.signal, this.#tooManySteps.signal]);
    this.#connection = client({ name: "remora" })
      .onNotification("session/update", ({ params }) => this.#read(params))
      .onRequest("session/request_permission", async ({ params, signal }) => ({
        outcome: await this.#decide(params, signal),
      }))
      .connect(stream);
  }

  async run(mcpServers: McpServer[]): Promise<void> {
    const cancel = (): void => void this.#cancel();
    this.#stop.addEventListener("abort", cancel);
    try {
      this.#stop.throwIfAborted();
      await this.#prompt(await this.#open(mcpServers));
    } finally {
      this.#stop.removeEventListener("abort", cancel);
    }
  }

  close(): void {
    this.#connection.close();
  }

  async #open(mcpServers: McpServer[]): Promise<Session> {
    const { title, howToLogIn } = this.#agent;
    const silence = `${title} opened no session within ${START_SECONDS} s. It may not speak ACP, or wait for a login. ${howToLogIn}`;
    const timer = setTimeout(() => this.#connection.close(new RemoraError("timeout", silence)), START_SECONDS * 1000);
    const session = await openSession(this.#connection.agent, this.#agent, this.#turn, mcpServers).finally(() =>
      clearTimeout(timer),
    );
    // The last updates of a replay may still await their handlers.
    await nextTick();
    return session;
  }

  async #prompt({ sessionId, isContinued, usd }: Session): Promise<void> {
    const { cwd, prompt, systemPrompt, afterTools, signal } = this.#turn;
    this.#stop.throwIfAborted();
    this.#emit({ type: "started", sessionId });
    const transcript = new Transcript(this.#agent, cwd, usd, this.#emit);
    this.#live = { sessionId, transcript };
    const text = isContinued ? prompt(true) : `${systemPrompt}\n\n${prompt(false)}`;
    let stopReason: StopReason | undefined;
    try {
      ({ stopReason } = await this.#connection.agent.request("session/prompt", {
        sessionId,
        prompt: [{ type: "text", text }],
      }));
    } catch (error) {
      if (!this.#tooManySteps.signal.aborted) throw error;
    } finally {
      // The answer can overtake the handlers of the last updates.
      await nextTick();
      this.#live = undefined;
      transcript.flush();
    }
    signal.throwIfAborted();
    const calls = transcript.completedCalls;
    const feedback = calls.length > 0 && (await afterTools?.(calls));
    // The next prompt may come days later, when a worktree that this names has long been merged.
    for (const text of [...this.#refusals, feedback && `As things stood when your last turn ended:\n${feedback}`])
      if (text) this.#emit({ type: "for_next_prompt", text });
    if (stopReason === "refusal") throw new RemoraError("agent_failed", `${this.#agent.title} refused to go on.`);
    if (stopReason === "max_turn_requests" || this.#tooManySteps.signal.aborted)
      this.#emit({ type: "capped", by: "steps" });
  }

  #read({ sessionId, update }: SessionNotification): void {
    if (sessionId !== this.#live?.sessionId) return;
    const { transcript } = this.#live;
    transcript.read(update);
    // Stored only now, since a session that never took the prompt does not know the task.
    const hasTakenPrompt = /^(agent_|tool_|usage_)/.test(update.sessionUpdate);
    if (hasTakenPrompt && this.#storedUsd !== transcript.usd) {
      storeSession(this.#turn, sessionId, transcript.usd);
      this.#storedUsd = transcript.usd;
    }
    if (transcript.callCount > this.#turn.maxSteps) this.#tooManySteps.abort();
  }

  async #decide(
    { toolCall, options }: RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<RequestPermissionOutcome> {
    // The request can overtake the handler of the update that describes its call.
    await nextTick();
    const isAllowed = await this.#isAllowed(toolCall, AbortSignal.any([this.#stop, withdrawn]));
    // Never an option for always, which the agent would store in the user's settings.
    const option = options.find(({ kind }) => kind === (isAllowed ? "allow_once" : "reject_once"));
    return option && !this.#stop.aborted
      ? { outcome: "selected", optionId: option.optionId }
      : { outcome: "cancelled" };
  }

  async #isAllowed(toolCall: RequestPermissionRequest["toolCall"], signal: AbortSignal): Promise<boolean> {
    const { permissions, cwd, tools } = this.#turn;
    const call = this.#live?.transcript.asked(toolCall);
    if (!call || signal.aborted) return false;
    if (permissions === "skip") return true;
    const { rules, ask } = permissions;
    const settings = this.#agent.projectSettings;
    if (isAllowedUnasked(call, { cwd, rules, settings, tools: tools.map(({ name }) => name) })) return true;
    const answer = await ask({ tool: call.name, input: call.input, detail: call.detail, signal });
    if (!answer.allow)
      this.#refusals.add(`About your call of ${call.name} (${call.detail.slice(0, 200)}): ${answer.reason}`);
    return answer.allow;
  }

  async #cancel(): Promise<void> {
    if (this.#live) {
      this.#connection.agent.notify("session/cancel", { sessionId: this.#live.sessionId }).catch(() => {});
      await sleep(CANCEL_MS);
    }
    this.close();
  }
}
