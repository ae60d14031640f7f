import { resolve } from "node:path";
import type { ToolCallUpdate, ToolKind } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { ToolUse } from "../driver.ts";
import { toolDetail } from "../tool-detail.ts";

/** Claude Code's names, so that one permission rule holds for every agent. */
const NAMES: Partial<Record<ToolKind, string>> = {
  execute: "Bash",
  edit: "Edit",
  delete: "Edit",
  move: "Edit",
  read: "Read",
  search: "Read",
  fetch: "WebFetch",
};

const inputSchema = z.record(z.string(), z.unknown()).catch({});

/** A tool call in the terms that the task loop has for every agent. */
export interface Described extends ToolUse {
  input: Record<string, unknown>;
  detail: string;
}

export function describeCall(call: ToolCallUpdate, cwd: string): Described {
  const title = call.title ?? "";
  const name = NAMES[call.kind ?? "other"] ?? call.name ?? title;
  const input = inputSchema.parse(call.rawInput);
  const diffs = (call.content ?? []).filter((part) => part.type === "diff");
  const paths = [...new Set([...(call.locations ?? []), ...diffs].map(({ path }) => resolve(cwd, path)))];
  if (name === "Bash") {
    const command = typeof input.command === "string" ? input.command : undefined;
    return { name, paths: [], command, input, detail: command ?? title };
  }
  if (paths.length === 0)
    return { name, paths, input, detail: Object.keys(input).length > 0 ? toolDetail(input, cwd) : title };
  const detail = paths.map((file_path) => toolDetail({ file_path }, cwd)).join(", ");
  return { name, paths, input: { ...input, file_path: paths[0] }, detail };
}

/** What a failed call says. */
export function failureOf({ content, rawOutput }: ToolCallUpdate): string {
  const texts = (content ?? []).flatMap((part) =>
    part.type === "content" && part.content.type === "text" ? [part.content.text] : [],
  );
  return texts.join("\n") || JSON.stringify(rawOutput ?? "It failed.");
}
