import { FEEDBACK_HOOKS, hookBridge } from "@remora/bridges";
import type { JSONPath } from "jsonc-parser";
import * as z from "zod";
import { knowsEvent } from "../agent-versions.ts";
import { type FileRule, launcher, type Machine, shellQuote } from "../target.ts";
import { addJson, readJson, removeJson, unlessEmpty } from "./json.ts";

const handlerSchema = z.object({ command: z.string() }).catch({ command: "" });
const groupSchema = z.object({ hooks: z.array(handlerSchema) }).catch({ hooks: [] });
const hooksSchema = z.record(z.string(), z.array(groupSchema).catch([])).catch({});

export type HookProgram = "agent-status-hook" | "remora-feedback";

export interface OwnHook {
  event: string;
  group: number;
  handler: number;
  isAlone: boolean;
  command: string;
}

interface WantedHook {
  event: string;
  matcher?: string | undefined;
  timeout?: number | undefined;
}

/** Adds a bridge's hooks after the user's own, in the `hooks` shape that Claude Code, Codex and Gemini CLI share. */
export function hooksRule(machine: Machine, path: string, bridge: string): FileRule {
  const wanted = hookBridge(bridge).events.map((event) => ({ event }));
  return ruleFor(machine, path, "agent-status-hook", bridge, wanted);
}

export function feedbackHooksRule(machine: Machine, path: string, agent: string): FileRule {
  const { moments = {}, matcher, timeout } = FEEDBACK_HOOKS[agent] ?? {};
  const wanted = Object.entries(moments).map(([event, moment]) => ({
    event,
    matcher: moment === "before_tool" || moment === "after_tool" ? matcher : undefined,
    timeout,
  }));
  return ruleFor(machine, path, "remora-feedback", agent, wanted);
}

function ruleFor(machine: Machine, path: string, program: HookProgram, agent: string, hooks: WantedHook[]): FileRule {
  const wanted = hooks.filter(({ event }) => knowsEvent(machine, agent, event));
  // With exec, the hook's parent is the agent itself.
  const command = `exec ${shellQuote(launcher(machine, program))} ${agent}`;
  const isWanted = (hook: OwnHook): boolean =>
    hook.command === command && wanted.some(({ event }) => event === hook.event);
  return {
    path,
    install(text = "") {
      let result = removeOwn(text, program, (hook) => !isWanted(hook));
      const wired = ownHooks(result, program).map(({ event }) => event);
      for (const { event, matcher, timeout } of wanted.filter((hook) => !wired.includes(hook.event))) {
        const handler = { type: "command", command, ...(timeout && { timeout }) };
        result = addJson(result, ["hooks", event, -1], { ...(matcher && { matcher }), hooks: [handler] });
      }
      return result;
    },
    uninstall: (text) =>
      unlessEmpty(
        text,
        removeOwn(text, program, () => true),
      ),
  };
}

export function ownHooks(text: string, program: HookProgram): OwnHook[] {
  // Only a command that does nothing else. A line of the user's that also calls the hook is theirs.
  const own = new RegExp(`^(exec )?([^\\s;|&]*${program}|'.*${program}') \\w+$`);
  return Object.entries(hooksSchema.parse(readJson(text, ["hooks"]))).flatMap(([event, groups]) =>
    groups.flatMap(({ hooks }, group) =>
      hooks.flatMap(({ command }, handler) =>
        own.test(command) ? { event, group, handler, command, isAlone: hooks.length === 1 } : [],
      ),
    ),
  );
}

function removeOwn(text: string, program: HookProgram, isUnwanted: (hook: OwnHook) => boolean): string {
  const hook = ownHooks(text, program).findLast(isUnwanted);
  if (!hook) return text;
  const group: JSONPath = ["hooks", hook.event, hook.group];
  return removeOwn(removeJson(text, hook.isAlone ? group : [...group, "hooks", hook.handler]), program, isUnwanted);
}
