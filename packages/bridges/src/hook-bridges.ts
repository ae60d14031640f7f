import { RemoraError } from "@remora/protocol";
import type { HookBridge } from "./bridge.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";

const HOOK_BRIDGES = [claude, codex, gemini];

export function hookBridge(name: string): HookBridge {
  const bridge = HOOK_BRIDGES.find((known) => known.name === name);
  if (bridge) return bridge;
  const names = HOOK_BRIDGES.map((known) => known.name).join(", ");
  throw new RemoraError("unknown_bridge", `There is no bridge "${name}". There are: ${names}.`);
}
