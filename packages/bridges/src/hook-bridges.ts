import type { HookBridge } from "./bridge.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";

export const HOOK_BRIDGES: readonly HookBridge[] = [claude, codex, gemini];
