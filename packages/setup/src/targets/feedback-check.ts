import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "@remora/config";
import { execa } from "execa";
import { isOlder, knowsEvent } from "../agent-versions.ts";
import { inScratchFolder } from "../scratch.ts";
import { type Finding, launcher, type Machine } from "../target.ts";

/** The first Claude Code that goes on when a Stop hook gives it context. */
const CLAUDE_HOLDS_FROM = "2.1.163";
/** The most that the hook can be given. */
const HOOK_MS = 9000;

export async function checkFeedback(machine: Machine): Promise<Finding[]> {
  const off = Object.entries(loadConfig(machine.env).config.feedback).filter(([, value]) => value === false);
  return [
    await tryEdit(machine),
    ...checkClaude(machine),
    ...off.map(([key]): Finding => ({ level: "note", text: `feedback.${key} is off in your remora.yaml` })),
  ];
}

function checkClaude(machine: Machine): Finding[] {
  const [name, fix] = [`Claude Code ${machine.agentVersions?.claude}`, "update Claude Code"];
  if (!knowsEvent(machine, "claude", "PostToolBatch"))
    return [{ level: "problem", text: `${name} lacks the hook event through which it would hear`, fix }];
  if (!isOlder(machine, "claude", CLAUDE_HOLDS_FROM)) return [];
  return [{ level: "note", text: `${name} hears of breaks, but cannot be held at a stop`, fix }];
}

/** Plays an agent that changes a signature, through the hook that set-up wrote, with data and sockets of its own. */
function tryEdit(machine: Machine): Promise<Finding> {
  return inScratchFolder(async (folder) => {
    const cwd = join(folder, "project");
    const file_path = join(cwd, "callee.py");
    mkdirSync(cwd);
    writeFileSync(file_path, "def greet():\n    pass\n");
    writeFileSync(join(cwd, "caller.py"), "from callee import greet\n\ngreet()\n");
    const env = {
      PATH: machine.env.PATH ?? "",
      HOME: folder,
      XDG_RUNTIME_DIR: folder,
      REMORA_FEEDBACK_MS: `${HOOK_MS}`,
    };
    const options = { cwd, env, extendEnv: false, timeout: 15_000 };
    await execa("git", ["init", "--quiet"], options);
    const hook = (hook_event_name: string) => {
      const call = { hook_event_name, session_id: "trial", cwd, tool_name: "Write", tool_input: { file_path } };
      return execa(launcher(machine, "remora-feedback"), ["pi"], {
        ...options,
        reject: false,
        input: JSON.stringify(call),
      });
    };
    const before = await hook("PreToolUse");
    writeFileSync(file_path, "def greet(name):\n    pass\n");
    const after = await hook("PostToolUse");
    if (after.stdout?.includes("caller.py:3"))
      return { level: "ok", text: "its hook told of the caller that a trial edit broke" };
    if (Math.max(before.durationMs, after.durationMs) > HOOK_MS * 0.9)
      return { level: "problem", text: "its hook ran out of time on a trial edit", fix: "try on a less busy machine" };
    const fix = "mend any problem of the database or the launchers above";
    return { level: "problem", text: "its hook said nothing of the caller that a trial edit broke", fix };
  });
}
