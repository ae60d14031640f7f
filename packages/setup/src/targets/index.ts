import type { Target } from "../target.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { feedback } from "./feedback.ts";
import { gemini } from "./gemini.ts";
import { mcp } from "./mcp.ts";
import { nvim } from "./nvim.ts";
import { opencode } from "./opencode.ts";
import { pi } from "./pi.ts";
import { service } from "./service.ts";
import { tmux } from "./tmux.ts";

export const TARGETS: readonly Target[] = [tmux, claude, codex, pi, gemini, opencode, feedback, nvim, mcp, service];
