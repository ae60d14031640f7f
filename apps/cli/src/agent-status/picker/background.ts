import { dataHome } from "@remora/config/internal";
import type { Task, Tasks } from "@remora/tasks";
import { ClashWatch, describeClashesIn, describeUnchecked } from "../../clash-watch.ts";
import type { Row } from "./rows.ts";

/** What the daemon does not know of an agent: its task, and its clashes. Both join the rows once they are known. */
export class Background {
  /** By a repository's git folder. */
  readonly #watches = new Map<string, ClashWatch>();
  #tasks: Tasks | undefined;
  #isLoading = false;

  addTo(rows: Row[]): Row[] {
    const tasks = rows.some(isTask) ? this.#listTasks() : [];
    return rows.map((row) => ({
      ...row,
      ...this.#clashesOf(row),
      task: isTask(row) ? tasks.find(({ worktree }) => worktree === row.folder) : undefined,
    }));
  }

  task(id: string): Task | undefined {
    return this.#listTasks().find((task) => task.id === id);
  }

  close(): void {
    for (const watch of this.#watches.values()) watch.close();
  }

  #listTasks(): Task[] {
    if (!this.#isLoading) {
      this.#isLoading = true;
      void import("@remora/tasks").then(({ Tasks }) => (this.#tasks = new Tasks(dataHome(process.env))));
    }
    return this.#tasks?.list().tasks ?? [];
  }

  #clashesOf({ project }: Row): Pick<Row, "clashes" | "unchecked"> {
    if (!project?.git) return {};
    const watch = this.#watches.get(project.git.commonDir) ?? new ClashWatch();
    this.#watches.set(project.git.commonDir, watch);
    watch.poll(project.root);
    return { clashes: describeClashesIn(watch.report, project.root), unchecked: describeUnchecked(watch.report) };
  }
}

function isTask({ agent }: Row): boolean {
  return agent.agent === "task";
}
