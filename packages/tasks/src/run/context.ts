import type { PermissionAnswer, PermissionRequest } from "@remora/claude";
import type { TasksConfig, TurnTool } from "@remora/protocol";
import type { AfterTools } from "../drivers/driver.ts";
import type { Worktree } from "../git/worktree.ts";
import type { TaskStore } from "../store/store.ts";
import type { TaskEvent, TaskRecord } from "../task.ts";
import type { Analyser } from "./breakage.ts";

export interface RunOptions {
  /** These keys of remora.yaml's `tasks` section. Checks, caps and the model belong to the task itself. */
  config?: Partial<
    Pick<
      TasksConfig,
      "copy" | "setup" | "allow" | "max_idle_iterations" | "max_running" | "command_timeout" | "executable" | "agents"
    >
  >;
  /** Whether the agent's settings in the task's checkout apply, with their hooks. The user's always do. */
  trusted?: boolean;
  /** Decides what the task may not do unasked. Without it, that is refused. */
  askPermission?: (request: PermissionRequest & { detail: string }) => Promise<PermissionAnswer>;
  skipPermissions?: boolean;
  /** @internal More tools for the agent, and what its system prompt says about them. */
  tools?: { list: TurnTool[]; guide: string };
  /** @internal Runs before each turn of the agent. */
  beforeTurn?: () => Promise<void>;
  /** @internal What to tell the agent after a batch of its tool calls. */
  afterTools?: AfterTools;
  /** @internal Finds what the task has certainly broken, at COMPLETE and in a merge. */
  analyse?: Analyser;
  onEvent?: (event: TaskEvent) => void;
  /** Ends the run as `cancelled`. */
  signal?: AbortSignal;
}

/** What the steps of one run share. They change `task`, and `save` it. */
export interface Run {
  task: TaskRecord;
  store: TaskStore;
  worktree: Worktree;
  config: TasksConfig;
  options: RunOptions;
  /** For the agent and for every command. */
  env: NodeJS.ProcessEnv;
  /** Fires at a cancel, and when the task's time is up. */
  signal: AbortSignal;
  emit(event: TaskEvent): void;
  save(): void;
}
