import type { ParsedFile } from "../discovery/parser.ts";
import type { AgentRow } from "../store/agent-table.ts";

/** One text of a file with its agents, which stand at the same indexes as `parsed.constructs`. */
export interface View {
  path: string;
  text: string;
  parsed: ParsedFile;
  agents: AgentRow[];
}

/** The agent that a line belongs to: the innermost one that holds it. */
export function agentAtLine(agents: AgentRow[], line: number): AgentRow | undefined {
  return agents.findLast((agent) => agent.startLine <= line && line <= agent.endLine);
}
