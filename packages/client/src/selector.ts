import type { Agent } from "@remora/protocol";

/** How a person or a model names this agent in a command. */
export function selectorOf({ file_path, qualified_name, node_type }: Agent): string {
  return node_type === "file" ? file_path : `${file_path}::${qualified_name}`;
}
