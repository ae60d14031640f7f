import { execFile } from "node:child_process";
import type { Key } from "node:readline";
import type { LiveAgent } from "@remora/protocol";
import type { Task } from "@remora/tasks";
import { REMORA_SCRIPT } from "../../apps.ts";

/** What a stopped task needs to hear about before it can go on. */
export function questionOf(task: Task | undefined): string | undefined {
  return task && ["pending", "blocked"].includes(task.status) ? (task.reason ?? "") : undefined;
}

/** The answer that the user types to one question of a task. Once it is sent, the task goes on in the background. */
export class TaskAnswer {
  text = "";
  state: "typing" | "sending" | "sent" = "typing";
  /** Why the last Enter did not resume the task. */
  problem: string | undefined;
  readonly #task: Task;
  readonly #agent: LiveAgent;
  readonly #current: () => Task | undefined;
  #isPasting = false;

  /** `current` reads the task as it is now. */
  constructor(task: Task, agent: LiveAgent, current: () => Task | undefined) {
    this.#task = task;
    this.#agent = agent;
    this.#current = current;
  }

  get question(): string {
    return questionOf(this.#task) ?? "";
  }

  /** Whether the task still asks what the user saw. */
  isFor(task: Task | undefined): boolean {
    return (
      task?.id === this.#task.id && task.iterations === this.#task.iterations && questionOf(task) === this.question
    );
  }

  async press({ name, ctrl, sequence = "" }: Key): Promise<void> {
    if (this.state !== "typing") return;
    const isEnter = name === "return" || name === "enter";
    if (name === "paste-start" || name === "paste-end") this.#isPasting = name === "paste-start";
    else if (this.#isPasting && (isEnter || name === "tab")) this.text += isEnter ? "\n" : "\t";
    else if (isEnter && this.text.trim()) await this.#send();
    else if (name === "backspace") this.text = this.text.replace(/.$/su, "");
    else if (ctrl && name === "w") this.text = this.text.replace(/\S*\s*$/, "");
    else if (ctrl && name === "u") this.text = "";
    else if (/^\P{Cc}+$/u.test(sequence)) this.text += sequence;
  }

  async #send(): Promise<void> {
    this.state = "sending";
    this.problem = this.isFor(this.#current()) ? await this.#resume() : "It no longer asks this, so nothing was sent.";
    this.state = this.problem ? "typing" : "sent";
  }

  /** Resolves to what went wrong, if anything. */
  #resume(): Promise<string | undefined> {
    const { id, status } = this.#task;
    const args = [REMORA_SCRIPT, "tasks", status === "pending" ? "answer" : "resume", id, "-", "--detach"];
    // It stays in the bar under the pane that started it.
    const env = { ...process.env, TMUX_PANE: this.#agent.pane ?? undefined };
    return new Promise((resolve) => {
      const child = execFile(process.execPath, args, { env }, (error, stdout, stderr) =>
        resolve(error ? `${stderr}${stdout}`.trim() || error.message : undefined),
      );
      child.stdin?.on("error", () => {}).end(this.text);
    });
  }
}
