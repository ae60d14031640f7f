import { setTimeout as sleep } from "node:timers/promises";
import { ClaudeError, type ClaudeEvent, SessionManager, type SessionOptions, type Signal } from "@remora/claude";
import { Discoveries } from "../store/discoveries.ts";
import type { Run } from "./context.ts";
import { permissions, toolDetail } from "./permissions.ts";
import { unvettedSettings } from "./project-settings.ts";
import { iterationPrompt, signalFeedback, systemPrompt } from "./prompt.ts";
import { isStop, stopSignals } from "./stop-signals.ts";

/** Without this an agent that only ever calls tools would never reach the cap on iterations. */
const MAX_REQUESTS = 200;
const FIRST_WAIT_SECONDS = 2;
const LONGEST_WAIT_SECONDS = 300;
/** How long Claude Code has to end a turn whose last text stops the task. Its Stop hooks run in that time. */
const RESULT_MS = 30_000;
const MAX_SIGNAL_ERRORS = 5;
const MAX_LOGGED_LENGTH = 20_000;
/** These would take the agent out of its worktree, or have it woken after its turn has ended. */
const UNFIT_TOOLS = "EnterWorktree,ExitWorktree,EnterPlanMode,AskUserQuestion,CronCreate,ScheduleWakeup";

export interface Report {
  /** The COMPLETE, BLOCKED and PENDING that count. */
  stops: Signal[];
  /** The turn's last text, without its signals. It is empty if a tool call followed. */
  reply: string;
  isOutOfMoney: boolean;
  /** Whether it signalled RESOLVED. */
  isResolved: boolean;
}

/** The task's agent, for the length of one run. */
export class Agent {
  readonly #run: Run;
  readonly #sessions: SessionManager;
  readonly #discoveries: Discoveries;
  readonly #knownDiscoveries = new Set<string>();
  #lastText = "";
  #hasAnswered = false;
  #isResolved = false;

  constructor(run: Run) {
    this.#run = run;
    this.#sessions = new SessionManager(run.store.path(run.task.id, "sessions"));
    this.#discoveries = new Discoveries(run.store.folder, run.task.repository);
  }

  /** One turn of Claude Code. A rate limit is waited out within it. */
  async iterate(): Promise<Report> {
    const { task, signal, emit } = this.#run;
    this.#hasAnswered = false;
    this.#isResolved = false;
    for (let attempt = 0; ; attempt++) {
      this.#lastText = "";
      try {
        const key = { task: task.id, agent: task.persona.name };
        for await (const event of this.#sessions.run(key, this.#options())) this.#read(event);
        return this.#report(false);
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof ClaudeError)) throw error;
        const isOutOfMoney = error.code === "max_budget" || task.cost_usd >= (task.budget_usd ?? Infinity);
        if (error.code === "max_turns" || error.code === "max_budget") return this.#report(isOutOfMoney);
        if (stopSignals(this.#lastText).length > 0) {
          emit({ type: "notice", message: `After the agent's last reply, which stands: ${error.message}` });
          return this.#report(isOutOfMoney);
        }
        if (error.code !== "rate_limited" && error.code !== "overloaded") throw error;
        if (isOutOfMoney) return this.#report(true);
        const wait_seconds = waitSeconds(attempt, error.resetsAt);
        emit({ type: "rate_limited", wait_seconds });
        await sleep(wait_seconds * 1000, undefined, { signal });
      }
    }
  }

  #report(isOutOfMoney: boolean): Report {
    this.#countIteration();
    const stops = stopSignals(this.#lastText);
    for (const { type, payload } of stops) this.#run.emit({ type: "signal", signal: type, payload });
    const reply = withoutSignals(this.#lastText.slice(0, MAX_LOGGED_LENGTH));
    return { stops, reply, isOutOfMoney, isResolved: this.#isResolved };
  }

  #options(): SessionOptions {
    const { task, config, options, env, signal } = this.#run;
    return {
      prompt: (isContinued) => this.#prompt(isContinued),
      systemPrompt: systemPrompt(task, options.tools?.guide),
      cwd: task.worktree,
      model: task.model ?? undefined,
      executable: config.executable ?? undefined,
      baseEnv: env,
      ...permissions(this.#run),
      settingSources: this.#usesProjectSettings() ? ["user", "project", "local"] : ["user"],
      tools: options.tools?.list,
      extraArgs: { "disallowed-tools": UNFIT_TOOLS },
      lastWord: { test: (text) => stopSignals(text).length > 0, patienceMs: RESULT_MS },
      maxTurns: MAX_REQUESTS,
      maxBudgetUsd: task.budget_usd === null ? undefined : task.budget_usd - task.cost_usd,
      signal,
    };
  }

  #usesProjectSettings(): boolean {
    const { task, options, emit } = this.#run;
    if (!options.trusted) return false;
    const path = unvettedSettings(task);
    if (path)
      emit({ type: "notice", message: `${path} is not as you trusted it, so the project's Claude settings are off.` });
    return path === undefined;
  }

  #prompt(isContinued: boolean): string {
    const { task } = this.#run;
    // A conversation that the model never answered may not have been saved.
    const remembers = isContinued && task.iterations > 0;
    const discoveries = this.#discoveries
      .list()
      .filter(({ persona }) => persona === null || persona === task.persona.name)
      .filter(({ id }) => !(remembers && this.#knownDiscoveries.has(id)));
    for (const { id } of discoveries) this.#knownDiscoveries.add(id);
    return iterationPrompt(task, discoveries, remembers);
  }

  /** An iteration counts once the model has answered, so a refused login or a rate limit costs none. */
  #countIteration(): void {
    if (this.#hasAnswered) return;
    this.#hasAnswered = true;
    this.#run.task.iterations++;
    this.#run.task.feedback = [];
    this.#run.save();
  }

  #read(event: ClaudeEvent): void {
    const { task, emit, save } = this.#run;
    switch (event.type) {
      case "started":
        task.session_id = event.sessionId;
        break;
      case "text": {
        this.#countIteration();
        this.#lastText = event.text;
        const text = withoutSignals(event.text.slice(0, MAX_LOGGED_LENGTH));
        if (text === "") break;
        task.summary = text;
        emit({ type: "text", text });
        break;
      }
      case "tool_call": {
        this.#countIteration();
        const detail = toolDetail(event.input, task.worktree);
        if (!event.bySubagent) this.#lastText = "";
        emit({ type: "tool", name: event.name, detail: detail.slice(0, MAX_LOGGED_LENGTH) });
        break;
      }
      case "tool_result":
        if (event.isError) emit({ type: "tool_error", name: event.name, message: event.content.slice(0, 2000) });
        break;
      case "signal":
        if (!isStop(event.signal)) this.#readSignal(event.signal);
        break;
      case "signal_error":
        if (task.feedback.length >= MAX_SIGNAL_ERRORS) break;
        task.feedback.push(signalFeedback(event.error));
        emit({ type: "notice", message: signalFeedback(event.error) });
        break;
      case "cost":
        task.cost_usd = Number((task.cost_usd + event.usd).toFixed(8));
        save();
        break;
      case "retry":
        emit({ type: "notice", message: `The request failed (${event.code.replaceAll("_", " ")}). Trying again.` });
        break;
    }
  }

  #readSignal(signal: Signal): void {
    const { task, emit, save } = this.#run;
    const { type, payload } = signal;
    this.#isResolved ||= type === "RESOLVED";
    if (type === "PROGRESS") {
      task.progress = Number(payload);
      save();
    } else if (type.startsWith("DISCOVERY_") && payload !== null) {
      const persona = type === "DISCOVERY_LOCAL" ? task.persona.name : null;
      this.#discoveries.add({ text: payload, persona, task: task.id });
    }
    emit({ type: "signal", signal: type, payload });
  }
}

function waitSeconds(attempt: number, resetsAt: number | undefined): number {
  const backoff = Math.min(FIRST_WAIT_SECONDS * 2 ** attempt, LONGEST_WAIT_SECONDS);
  return Math.max(backoff, Math.min(Math.ceil((resetsAt ?? 0) - Date.now() / 1000), 86_400));
}

/** For people to read. A tag in backticks is part of a sentence, and stays. */
function withoutSignals(text: string): string {
  return text
    .replace(/(?<!`)<axiom>(?:(?!<axiom>).)*?<\/axiom>/gs, "")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}
