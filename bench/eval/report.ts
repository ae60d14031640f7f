import type { Attempt } from "./judge.ts";
import type { Task } from "./task.ts";

export interface Result extends Attempt, Pick<Task, "half" | "kind"> {
  name: string;
  way: "remora" | "baseline";
  passed: boolean;
  damaged: boolean;
  diff: string;
}

/** A Markdown table with a row for each half and way. Tokens are means over the runs that reported them. */
export function summarize(results: Result[]): string {
  const rows = ["fresh", "held-out", "tuning"].flatMap((half) =>
    ["remora", "baseline"].flatMap((way) => {
      const group = results.filter((result) => result.half === half && result.way === way);
      if (group.length === 0) return [];
      const counted = group.filter((result) => result.input_tokens > 0);
      const mean = (key: "input_tokens" | "output_tokens"): number =>
        Math.round(counted.reduce((sum, result) => sum + result[key], 0) / Math.max(1, counted.length));
      const kinds = ["edit", "import", "signature", "search", "new-file"].map((kind) =>
        passRate(group.filter((result) => result.kind === kind)),
      );
      const damaged = group.filter((result) => result.damaged).length;
      return [[half, way, passRate(group), ...kinds, mean("input_tokens"), mean("output_tokens"), damaged]];
    }),
  );
  const head = [
    "Tasks",
    "Way",
    "Passed",
    "Edits",
    "Imports",
    "Signatures",
    "Searches",
    "New files",
    "Prompt tokens",
    "Reply tokens",
    "Damaged files",
  ];
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function passRate(results: Result[]): string {
  if (results.length === 0) return "";
  return `${results.filter((result) => result.passed).length}/${results.length}`;
}
