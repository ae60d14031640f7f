import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { errorCode } from "@remora/protocol";
import { systemTraits } from "@remora/protocol/internal";

const MAX_DEPTH = 32;
const SHELL = /^(\S*\/|-)?(ba|da|z|k|fi)?sh( |$)/;
const PROMPT_SHELL = /^(\S*\/|-)?(ba|da|z|k|fi)?sh( -[il]+| --\w+)*$/;

export interface ProcessInfo {
  pid: number;
  parent: number;
  /** Its own process group. */
  group: number;
  /** The process group that has its terminal. */
  foreground: number;
  /** Its arguments, joined by spaces. */
  command: string;
}

/** A process and then its ancestors. Empty if it has ended. */
export function ancestry(pid: number): ProcessInfo[] {
  const find = systemTraits().hasProc ? readProc : readProcessTable();
  const chain: ProcessInfo[] = [];
  for (let next = find(pid); next && chain.length < MAX_DEPTH; next = next.parent > 1 ? find(next.parent) : undefined) {
    chain.push(next);
  }
  return chain;
}

/** The part of a hook's ancestry that may be the agent: the shells that ran the hook, and what started them. */
export function agentCandidates(chain: ProcessInfo[]): ProcessInfo[] {
  const first = chain.findIndex(({ command }) => !SHELL.test(command) || PROMPT_SHELL.test(command));
  const starter = chain[first];
  const isTerminal = starter && first > 0 && (PROMPT_SHELL.test(starter.command) || /^\S*tmux\b/.test(starter.command));
  return first === -1 ? chain : chain.slice(0, isTerminal ? first : first + 1);
}

/** The program that has the terminal of a pane's process, unless that is a shell at its prompt. */
export function foregroundOf(pid: number): number | undefined {
  const leader = ancestry(ancestry(pid)[0]?.foreground ?? 0)[0];
  return leader && !PROMPT_SHELL.test(leader.command) ? leader.pid : undefined;
}

/** Whether keys sent to the pane of `panePid` reach `pid`. They do not once it has ended or been suspended. */
export function readsKeysOf(pid: number, panePid: number): boolean {
  const [agent, pane] = [ancestry(pid)[0], ancestry(panePid)[0]];
  return agent !== undefined && agent.group === pane?.foreground && !PROMPT_SHELL.test(agent.command);
}

/** Gives a check that starts no process. On Linux it is not fooled by a zombie, or by a pid that is used again. */
export function livenessCheck(pid: number): () => boolean {
  const born = systemTraits().hasProc && readStat(pid)?.born;
  if (born) return () => readStat(pid)?.born === born;
  if (systemTraits().hasProc) return () => false;
  return () => {
    try {
      return process.kill(pid, 0);
    } catch (error) {
      return errorCode(error) === "EPERM";
    }
  };
}

/** Reads the output of `ps -axww -o pid=,ppid=,pgid=,tpgid=,args=`. */
export function parseProcessTable(output: string): Map<number, ProcessInfo> {
  const rows = [...output.matchAll(/^ *(\d+) +(\d+) +(\d+) +(-?\d+) +(.*)$/gm)];
  return new Map(
    rows.map(([, pid, parent, group, foreground, command = ""]) => [
      Number(pid),
      { pid: Number(pid), parent: Number(parent), group: Number(group), foreground: Number(foreground), command },
    ]),
  );
}

function readProc(pid: number): ProcessInfo | undefined {
  const stat = readStat(pid);
  const command = readText(`/proc/${pid}/cmdline`).replaceAll("\0", " ").trim();
  return stat && { pid, parent: stat.parent, group: stat.group, foreground: stat.foreground, command };
}

function readStat(pid: number): { parent: number; group: number; foreground: number; born: string } | undefined {
  const text = readText(`/proc/${pid}/stat`);
  // The name before these fields can hold spaces and parentheses.
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
  const born = fields[19];
  if (!born || fields[0] === "Z") return undefined;
  return { parent: Number(fields[1]), group: Number(fields[2]), foreground: Number(fields[5]), born };
}

function readProcessTable(): (pid: number) => ProcessInfo | undefined {
  try {
    const options = { encoding: "utf8", timeout: 1000, maxBuffer: 64 << 20 } as const;
    const table = parseProcessTable(execFileSync("/bin/ps", ["-axww", "-o", "pid=,ppid=,pgid=,tpgid=,args="], options));
    return (pid) => table.get(pid);
  } catch {
    return () => undefined;
  }
}

function readText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
