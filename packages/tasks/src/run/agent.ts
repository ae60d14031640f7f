import { setTimeout as sleep } from "node:timers/promises";
import { parseSignals, type Signal } from "@remora/claude";
import { RemoraError } from "@remora/protocol";
import { wholeCharacters } from "@remora/protocol/internal";
import type { Driver, DriverEvent, Turn } from "../drivers/driver.ts";
import { driverOf } from "../drivers/index.ts";
import { Discoveries } from "../store/discoveries.ts";
import type { Run } from "./context.ts";
import { permissions } from "./permissions.ts";
import { usesProjectSettings } from "./project-settings.ts";
import { iterationPrompt, signalFeedback, systemPrompt } from "./prompt.ts";
import { isStop, stopSignals } from "./stop-signals.ts";

/** Without this an agent that only ever calls tools would never reach the cap on iterations. */
const MAX_STEPS = 200;
const FIRST_WAIT_SECONDS = 2;
const LONGEST_WAIT_SECONDS = 300;
const MAX_SIGNAL_ERRORS = 5;
const MAX_LOGGED_LENGTH = 20_000;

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
  readonly #driver: Driver;
  readonly #discoveries: Discoveries;
  readonly #knownDiscoveries = new Set<string>();
  #lastText = "";
  #hasAnswered = false;
  #isResolved = false;

  constructor(run: Run) {
    this.#run = run;
    this.#driver = driverOf(run.task.driver, run.config);
    this.#discoveries = new Discoveries(run.store.folder, run.task.repository);
  }

  /** One turn of the agent. A rate limit is waited out within it. */
  async iterate(): Promise<Report> {
    const { task, signal, emit } = this.#run;
    this.#hasAnswered = false;
    this.#isResolved = false;
    for (let attempt = 0; ; attempt++) {
      const last = await this.#takeTurn();
      if (last?.type !== "busy" && last?.type !== "capped") return this.#report(false);
      const isOutOfMoney = task.cost_usd >= (task.budget_usd ?? Infinity);
      if (last.type === "capped") return this.#report(isOutOfMoney || last.by === "money");
      if (this.#lastReplyStands(last.message) || isOutOfMoney) return this.#report(isOutOfMoney);
      const wait_seconds = waitSeconds(attempt, last.resetsAt);
      emit({ type: "rate_limited", wait_seconds });
      await sleep(wait_seconds * 1000, undefined, { signal });
    }
  }

  /** Returns the turn's last event. */
  async #takeTurn(): Promise<DriverEvent | undefined> {
    this.#lastText = "";
    await this.#run.options.beforeTurn?.();
    let last: DriverEvent | undefined;
    try {
      for await (last of this.#driver.runTurn(this.#turn())) this.#read(last);
    } catch (error) {
      this.#run.signal.throwIfAborted();
      if (!(error instanceof RemoraError && this.#lastReplyStands(error.message))) throw error;
    }
    return last;
  }

  /** A failure that follows COMPLETE, BLOCKED or PENDING is only worth a notice. */
  #lastReplyStands(failure: string): boolean {
    if (stopSignals(this.#lastText).length === 0) return false;
    this.#run.emit({ type: "notice", message: `After the agent's last reply, which stands: ${failure}` });
    return true;
  }

  #report(isOutOfMoney: boolean): Report {
    this.#countIteration();
    const stops = stopSignals(this.#lastText);
    for (const { type, payload } of stops) this.#run.emit({ type: "signal", signal: type, payload });
    const reply = withoutSignals(this.#lastText.slice(0, MAX_LOGGED_LENGTH));
    return { stops, reply, isOutOfMoney, isResolved: this.#isResolved };
  }

  #turn(): Turn {
    const { task, store, options, env, signal } = this.#run;
    return {
      prompt: (isContinued) => this.#prompt(isContinued),
      systemPrompt: systemPrompt(task, options.tools?.guide),
      cwd: task.worktree,
      env,
      model: task.model,
      conversation: { folder: store.path(task.id, "sessions"), task: task.id, persona: task.persona.name },
      usesProjectSettings: usesProjectSettings(this.#run, this.#driver),
      permissions: permissions(this.#run),
      tools: options.tools?.list ?? [],
      afterTools: options.afterTools,
      isLastWord: (text) => stopSignals(text).length > 0,
      maxSteps: MAX_STEPS,
      maxUsd: task.budget_usd === null ? null : task.budget_usd - task.cost_usd,
      signal,
    };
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
    return wholeCharacters(iterationPrompt(task, discoveries, remembers));
  }

  /** An iteration counts once the model has answered, so a refused login or a rate limit costs none. */
  #countIteration(): void {
    if (this.#hasAnswered) return;
    this.#hasAnswered = true;
    this.#run.task.iterations++;
    this.#run.task.feedback = [];
    this.#run.save();
  }

  #read(event: DriverEvent): void {
    const { task, emit, save } = this.#run;
    switch (event.type) {
      case "started":
        task.session_id = event.sessionId;
        break;
      case "text":
        this.#readText(event.text);
        break;
      case "tool_call":
        this.#countIteration();
        if (!event.bySubagent) this.#lastText = "";
        emit({ type: "tool", name: event.name, detail: event.detail.slice(0, MAX_LOGGED_LENGTH) });
        break;
      case "tool_error":
        emit({ ...event, message: event.message.slice(0, 2000) });
        break;
      case "for_next_prompt":
        task.feedback.push(event.text);
        break;
      case "cost":
        task.cost_usd = Number((task.cost_usd + event.usd).toFixed(8));
        save();
        break;
      case "notice":
        emit(event);
        break;
    }
  }

  #readText(whole: string): void {
    const { task, emit } = this.#run;
    this.#countIteration();
    this.#lastText = whole;
    const text = withoutSignals(whole.slice(0, MAX_LOGGED_LENGTH));
    if (text !== "") {
      task.summary = text;
      emit({ type: "text", text });
    }
    const { signals, errors } = parseSignals(whole);
    for (const signal of signals) if (!isStop(signal)) this.#readSignal(signal);
    for (const error of errors) {
      if (task.feedback.length >= MAX_SIGNAL_ERRORS) break;
      task.feedback.push(signalFeedback(error));
      emit({ type: "notice", message: signalFeedback(error) });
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
