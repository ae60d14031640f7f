import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { dataHome, homeFolder } from "@remora/config/internal";

/** Where this copy of Remora is. */
export interface Installation {
  version: string;
  node: string;
  /** Holds `remora.js`, `agent-status.js`, `agent-status-hook` and `remora-feedback.js`. */
  binFolder: string;
  /** Holds the bundled plugins for Pi and OpenCode. */
  agentPluginFolder: string;
  neovimPluginFolder: string;
}

export interface Machine {
  env: NodeJS.ProcessEnv;
  platform: NodeJS.Platform;
  installation: Installation;
  /** The versions of the terminal agents that told theirs, by command. See `withAgentVersions`. */
  agentVersions?: Record<string, string | undefined>;
}

/** A file that set-up edits or owns. Texts have no BOM and end their lines in `\n`; undefined stands for no file. */
export interface FileRule {
  path: string;
  install(text: string | undefined): string | undefined;
  uninstall(text: string): string | undefined;
  /** The whole file is Remora's, so a line describes it better than a diff. */
  summary?: string;
  executable?: boolean;
}

export interface LinkRule {
  path: string;
  linkTo: string;
}

export interface Finding {
  level: "ok" | "note" | "problem";
  text: string;
  /** What to do about it. */
  fix?: string;
}

export type Action = "install" | "uninstall";

/** Something that `remora setup` can wire. Each function of a rule is pure, and leaves a finished file as it is. */
export interface Target {
  name: string;
  summary: string;
  /** Whether plain `remora setup` includes it. Without this function, it must be named. */
  isFound?(machine: Machine): boolean;
  /** Set-up offers it, but `remora doctor` does not count its absence as a problem. */
  isOptional?: boolean;
  rules(machine: Machine): (FileRule | LinkRule)[];
  /** Carries the change into a running program. Gives a line about what it did. */
  activate?(machine: Machine, action: Action): Promise<string | undefined>;
  /** What is left for the user to do after installing. */
  advice?(machine: Machine): string[];
  /** What `remora doctor` checks beyond the files. */
  check?(machine: Machine): Promise<Finding[]>;
  /** The user may have wired it in a way of their own, so `check` alone decides. */
  hasOtherWays?: boolean;
  /** What goes wrong because its files are out of date, where that can be told. */
  whyOutdated?(machine: Machine): string | undefined;
}

/** The stable path of a command, which users' settings point at. */
export function launcher(
  { env }: Machine,
  name: "node" | "remora" | "agent-status" | "agent-status-hook" | "remora-feedback",
): string {
  return join(dataHome(env), "bin", name);
}

/** The folder that a variable names, or else its usual place in the home folder. */
export function folderOf({ env }: Machine, variable: string, usual: string): string {
  const value = env[variable];
  return value && isAbsolute(value) ? value : join(homeFolder(env), usual);
}

export function findProgram({ env }: Machine, name: string): string | undefined {
  return env.PATH?.split(":")
    .filter(isAbsolute)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

/** An agent counts as installed if it has run before, even when this shell's PATH lacks it. */
export function hasAgent(machine: Machine, program: string, folder: string): boolean {
  return findProgram(machine, program) !== undefined || existsSync(folder);
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
