import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { Described } from "./tool-call.ts";

/** With one of these, a command may do more than its start says. */
const SHELL_SYNTAX = /[;&|<>`$()\n\r]/;

interface Allowance {
  cwd: string;
  rules: string[];
  /** The names of Remora's own tools. */
  tools: string[];
  /** The agent's project settings, which could make it run anything. */
  settings: string[];
}

/** Whether a call that the agent asks about needs no word from the user. */
export function isAllowedUnasked(call: Described, { cwd, rules, tools, settings }: Allowance): boolean {
  const { name, paths } = call;
  if (rules.some((rule) => allows(rule, call))) return true;
  if (name !== "Edit" && name !== "Read")
    return tools.includes(name.match(/^(?:mcp[_.]+)?remora[_./]+(\w+)$/)?.[1] ?? "");
  const closed = name === "Edit" ? ["..", ".git", ...settings] : [".."];
  const isOpen = (path: string): boolean => {
    const real = realPathOf(path);
    const place = real === undefined ? ".." : relative(realpathSync(cwd), real).toLowerCase();
    return !closed.some((folder) => `${place}/`.startsWith(`${folder.toLowerCase()}/`));
  };
  return paths.length > 0 && paths.every(isOpen);
}

/** Knows a tool's bare name, and `Bash(COMMAND)` with its wildcards. Any other rule allows nothing here. */
function allows(rule: string, { name, input }: Described): boolean {
  if (rule === name) return true;
  const pattern = rule.match(/^Bash\((.*)\)$/s)?.[1];
  if (pattern === undefined || name !== "Bash" || typeof input.command !== "string") return false;
  const command = input.command.trim();
  if (pattern === "*" || pattern === command) return true;
  const start = pattern.replace(/[ :]\*$/, "");
  const source = start.replace(/[\\^$.+?()[\]{}|]/g, "\\$&").replaceAll("*", ".*");
  return !SHELL_SYNTAX.test(command) && new RegExp(`^${source}${start === pattern ? "" : "( .*)?"}$`).test(command);
}

/** Where a write to `path` would land, be it new or not. Nothing for a link that leads nowhere. */
function realPathOf(path: string): string | undefined {
  if (existsSync(path)) return realpathSync(path);
  if (lstatSync(path, { throwIfNoEntry: false })) return undefined;
  const parent = realPathOf(dirname(path));
  return parent && join(parent, basename(path));
}
