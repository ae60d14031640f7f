import type { ToolUse } from "@remora/protocol/internal";
import { textOf } from "./fields.ts";
import { mayWrite, mentionsOf } from "./shell-command.ts";

// The five agents' names for their tools.
const READS = /^(read|read_file)$/i;
const WRITES = /^(edit|multiedit|write|write_file|replace|notebookedit)$/i;
const PATCHES = /^(apply_)?patch$/;
const SHELLS = /^(bash|shell|exec_command|run_shell_command)$/i;
const MCP_WRITERS = /^mcp_.*(write|edit|replace|insert|rename|delete|create|move|patch|exec|run)/i;
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** What a call does to files. Undefined for a tool that has nothing to do with them. */
export function toolUseOf(name: string, input: unknown, id: string): ToolUse | undefined {
  const use: ToolUse = { id, mentions: [], writes: [], writes_any: false };
  const path = textOf(input, "file_path", "filePath", "path", "notebook_path", "relative_path");
  const paths = path ? [path] : [];
  const command = textOf(input, "command", "cmd", "patchText", "input") ?? "";
  if (READS.test(name)) return { ...use, mentions: paths };
  if (WRITES.test(name)) return { ...use, writes: paths };
  if (PATCHES.test(name))
    return { ...use, writes: [...command.matchAll(PATCHED_FILE)].map(([, file = ""]) => file.trim()) };
  if (MCP_WRITERS.test(name)) return { ...use, mentions: paths, writes_any: true };
  if (!SHELLS.test(name)) return undefined;
  return { ...use, mentions: mentionsOf(command, textOf(input, "workdir", "dir_path")), writes_any: mayWrite(command) };
}

export function mayChangeFiles({ writes, writes_any }: ToolUse): boolean {
  return writes_any || writes.length > 0;
}
