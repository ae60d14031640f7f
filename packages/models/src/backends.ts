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
      return createOpenAiBackend(config, env);
    case "local":
      return createLocalBackend({ config, env, dataFolder: dataHome(env) });
    case "claude": {
      // Loaded only when chosen, so that a host starts without it.
      const { createClaudeBackend } = await import("@remora/claude");
      return createClaudeBackend({ cwd, env, model: config.claude_model });
    }
  }
}

/** While this stays the same, so can the backend. Of the environment, only a proxy and a CA matter to a server. */
export function backendKey(config: ModelConfig, env: NodeJS.ProcessEnv): string {
  const matters = (name: string): boolean =>
    config.backend === "claude" || (config.backend === "openai" && /_proxy$|_CERT/i.test(name));
  return JSON.stringify([config, Object.entries(env).filter(([name]) => matters(name))]);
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
