import type { CodeAgent } from "../analysis/model/code-agent.ts";
import type { ParsedFile } from "../analysis/syntax/parser.ts";

/** One text of a file with its agents, which stand at the same indexes as `parsed.constructs`. */
export interface View {
  path: string;
  text: string;
  parsed: ParsedFile;
  agents: CodeAgent[];
}
