import type { Diagnostic, Message } from "@remora/protocol";
import { wholeCharacters } from "@remora/protocol/internal";
import { agentAtLine, type CodeAgent } from "../analysis/model/code-agent.ts";
import { summarise } from "../store/event-table.ts";

const MAX_MESSAGE_LENGTH = 4000;

interface Problem {
  agentId: string;
  message: Message;
}

/** An editor's diagnostics or the failures of checks, as mail that is already read and is never stored. */
export class Problems {
  readonly #now: () => number;
  readonly #shared: Problems | undefined;
  /** By path, then by source. */
  readonly #byPath = new Map<string, Map<string, Problem[]>>();

  /** `shared` are those that every client sees besides its own. */
  constructor(now: () => number, shared?: Problems) {
    this.#shared = shared;
    this.#now = now;
  }

  /** Replaces one source's problems in a file, and gives the ids of the agents that had or have any. */
  set(path: string, source: string, items: Diagnostic[], agents: CodeAgent[]): Set<string> {
    const bySource = this.#byPath.get(path) ?? new Map<string, Problem[]>();
    const before = bySource.get(source) ?? [];
    const after = items.flatMap(({ line, severity, message }, index): Problem | [] => {
      const agentId = (agentAtLine(agents, line) ?? agents[0])?.id;
      if (!agentId) return [];
      const text = `${severity} on line ${line}: ${message}`;
      return {
        agentId,
        message: {
          id: `${source}:${index}`,
          from_agent: source,
          from_name: source,
          action: "notify",
          content: {
            type: "diagnostic",
            summary: summarise(text),
            message: wholeCharacters(text.slice(0, MAX_MESSAGE_LENGTH)),
            path,
          },
          read: true,
          created_at: this.#now(),
        },
      };
    });
    this.#byPath.set(path, bySource.set(source, after));
    return new Set([...before, ...after].map(({ agentId }) => agentId));
  }

  of(agent: CodeAgent): Message[] {
    const { id, path } = agent;
    const all = [...(this.#byPath.get(path)?.values() ?? [])].flat();
    const own = all.filter(({ agentId }) => agentId === id).map(({ message }) => message);
    return [...own, ...(this.#shared?.of(agent) ?? [])];
  }

  forget(path: string): void {
    this.#byPath.delete(path);
  }
}
