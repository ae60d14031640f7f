// Gives a task's agent the feedback of a terminal agent. The hook is silent in a task, so nothing comes twice.
import { setTimeout as sleep } from "node:timers/promises";
import { toolUseOf } from "@remora/bridges";
import { feedbackText } from "@remora/client";
import { findProject } from "@remora/config";
import { existingNotesPath, sessionsPath } from "@remora/config/internal";
import type { Config } from "@remora/protocol";
import type { Feedback, FeedbackEvent, ToolUse } from "@remora/protocol/internal";
import type { FeedbackListener } from "@remora/swarm/feedback";
import type { RunOptions, Task } from "@remora/tasks";

type AfterTools = NonNullable<RunOptions["afterTools"]>;
type Batch = Parameters<AfterTools>[0];

/** Nobody watches a task work, so it can wait longer than a terminal agent. */
const PATIENCE_MS = 10_000;
/** Drivers tell of tools only afterwards. So one call that could change anything is kept open, from batch to batch. */
const OPEN_CALL: ToolUse = { id: "work", mentions: [], writes: [], writes_any: true };

export class TaskFeedback {
  readonly #task: Task;
  readonly #config: Config;
  #listener: FeedbackListener | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(task: Task, config: Config) {
    this.#task = task;
    this.#config = config;
  }

  /** What setup, a check or a merge has changed since the last turn is not the agent's. */
  readonly beforeTurn = async (): Promise<void> => {
    await this.#inTurn(async () => {
      await this.#hear({ moment: "prompt", tools: [] });
      await this.#hear({ moment: "before_tool", tools: [OPEN_CALL] });
    });
  };

  readonly afterTools: AfterTools = (batch, actor) =>
    this.#inTurn(async (deadline) => {
      const named: ToolUse = { id: "named", mentions: batch.flatMap(filesOf), writes: [], writes_any: false };
      const ending = batch.every(onlyReads) ? [] : [OPEN_CALL];
      if (ending.length > 0) {
        await this.#hear({ moment: "after_tool", tools: ending });
        await this.#hear({ moment: "before_tool", tools: ending });
      }
      return feedbackText(await this.#hear({ moment: "results", tools: [named], actor, deadline }));
    });

  async close(): Promise<void> {
    await this.#queue;
    await this.#listener?.close();
  }

  /** Subagents' batches may end together. After an error, or too long a wait, the agent goes on with no feedback. */
  #inTurn<T>(work: (deadline: number) => Promise<T>): Promise<T | undefined> {
    const { notes, broken, clashes } = this.#config.feedback;
    if (!notes && !broken && !clashes) return Promise.resolve(undefined);
    const deadline = Date.now() + PATIENCE_MS;
    const result = this.#queue.then(() => work(deadline)).catch(() => undefined);
    this.#queue = result;
    return Promise.race([result, sleep(PATIENCE_MS, undefined, { ref: false })]);
  }

  async #hear(event: Pick<FeedbackEvent, "moment" | "tools" | "actor" | "deadline">): Promise<Feedback> {
    this.#listener ??= await this.#open();
    return this.#listener.hear({ ...event, agent: "task", session_id: this.#task.id, cwd: this.#task.worktree });
  }

  async #open(): Promise<FeedbackListener> {
    const { env } = process;
    const { openFeedback } = await import("@remora/swarm/feedback");
    const { root } = findProject(this.#task.worktree);
    return openFeedback({
      root,
      env,
      sessionsPath: sessionsPath(env, root),
      notesPath: existingNotesPath(env, findProject(this.#task.root), this.#config),
      // A task has its own gate, on COMPLETE.
      switches: { ...this.#config.feedback, on_stop: false },
    });
  }
}

function filesOf({ name, paths, command }: Batch[number]): string[] {
  return [...paths, ...(toolUseOf(name, { command }, "")?.mentions ?? [])];
}

function onlyReads({ name, command }: Batch[number]): boolean {
  return name === "Read" || (name === "Bash" && !!command && !toolUseOf(name, { command }, "")?.writes_any);
}
