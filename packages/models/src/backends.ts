// The one place that knows which backends there are.
import { dataHome } from "@remora/config/internal";
import type { ModelBackend, ModelConfig } from "@remora/protocol";
import { createOpenAiBackend } from "@remora/swarm";
import { createLocalBackend } from "./local.ts";

export interface BackendPlace {
  /** The folder in which Claude Code runs. */
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** The backend that `config` names. It starts nothing before its first turn. */
export async function createBackend(config: ModelConfig, { cwd, env }: BackendPlace): Promise<ModelBackend> {
  switch (config.backend) {
    case "openai":
      return createOpenAiBackend(config);
    case "local":
      return createLocalBackend({ config, env, dataFolder: dataHome(env) });
    case "claude": {
      // Loaded only when chosen, so that a host starts without it.
      const { createClaudeBackend } = await import("@remora/claude");
      return createClaudeBackend({ cwd, env, model: config.claude_model });
    }
  }
}

/** The model that `config` names, in a few words for the user. */
export function describeModel({ backend, default_model, base_url, claude_model, local_model }: ModelConfig): string {
  const address = new URL(base_url);
  return {
    openai: `${default_model} at ${address.origin}${address.pathname}`,
    claude: `Claude Code${claude_model ? ` (${claude_model})` : ""}`,
    local: `${local_model} on llama.cpp`,
  }[backend];
}
