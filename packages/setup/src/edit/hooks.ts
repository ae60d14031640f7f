import { hookBridge } from "@remora/bridges";
import type { JSONPath } from "jsonc-parser";
import * as z from "zod";
import { type FileRule, launcher, type Machine, shellQuote } from "../target.ts";
import { addJson, readJson, removeJson, unlessEmpty } from "./json.ts";

const handlerSchema = z.object({ command: z.string() }).catch({ command: "" });
const groupSchema = z.object({ hooks: z.array(handlerSchema) }).catch({ hooks: [] });
const hooksSchema = z.record(z.string(), z.array(groupSchema).catch([])).catch({});

/** Only a command that does nothing else. A line of the user's that also calls the hook is theirs. */
const OWN_COMMAND = /^(exec )?([^\s;|&]*agent-status-hook|'.*agent-status-hook') \w+$/;

export interface OwnHook {
  event: string;
  group: number;
  handler: number;
  isAlone: boolean;
  command: string;
}

/** Adds a bridge's hooks after the user's own, in the `hooks` shape that Claude Code, Codex and Gemini CLI share. */
export function hooksRule(machine: Machine, path: string, bridge: string): FileRule {
  // With exec, the hook's parent is the agent itself.
  const command = `exec ${shellQuote(launcher(machine, "agent-status-hook"))} ${bridge}`;
  const { events } = hookBridge(bridge);
  return {
    path,
    install(text = "") {
      let result = removeOwn(text, (hook) => hook.command !== command || !events.includes(hook.event));
      const wired = ownHooks(result).map(({ event }) => event);
      for (const event of events.filter((name) => !wired.includes(name))) {
        result = addJson(result, ["hooks", event, -1], { hooks: [{ type: "command", command }] });
      }
      return result;
    },
    uninstall: (text) =>
      unlessEmpty(
        text,
        removeOwn(text, () => true),
      ),
  };
}

export function ownHooks(text: string): OwnHook[] {
  return Object.entries(hooksSchema.parse(readJson(text, ["hooks"]))).flatMap(([event, groups]) =>
    groups.flatMap(({ hooks }, group) =>
      hooks.flatMap(({ command }, handler) =>
        OWN_COMMAND.test(command) ? { event, group, handler, command, isAlone: hooks.length === 1 } : [],
      ),
    ),
  );
}

function removeOwn(text: string, isUnwanted: (hook: OwnHook) => boolean): string {
  const hook = ownHooks(text).findLast(isUnwanted);
  if (!hook) return text;
  const group: JSONPath = ["hooks", hook.event, hook.group];
  return removeOwn(removeJson(text, hook.isAlone ? group : [...group, "hooks", hook.handler]), isUnwanted);
}
