import * as prompts from "@clack/prompts";
import { loadConfig } from "@remora/config";
import { userConfigPath } from "@remora/config/internal";
import { type ModelConfig, RemoraError } from "@remora/protocol";
import { print } from "../output.ts";
import { type Check, checkModel } from "./check.ts";
import { chooseLocal } from "./choose-local.ts";
import { chooseServer } from "./choose-server.ts";
import { ask, cancelled, hasTerminal } from "./dialog.ts";
import type { ModelOptions } from "./options.ts";
import { type Settings, saveSettings, withSettings } from "./save.ts";

/** Asks which model to use, tries it with one tool call, and writes it to the user's remora.yaml. */
export async function setupModel(options: ModelOptions = {}): Promise<void> {
  const { env } = process;
  const path = userConfigPath(env);
  // A file that cannot be edited should stop us before the questions and the download, not after.
  withSettings(path, { backend: "openai" });
  const current = loadConfig(env).config.model;
  const check: Check = async (choice) => (options.check === false ? {} : wayOfCalling({ ...current, ...choice }));
  const settings = await choose(options, current, check);
  saveSettings(path, settings);
  print(`Saved in ${path}. Try :RemoraChat on a function, or \`remora chat FILE::NAME "what to change"\`.`);
}

/** The `tool_calls` that works, if it is not the one in `config`. */
async function wayOfCalling(config: ModelConfig): Promise<Settings> {
  const worked = await checkModel(config);
  if (worked === undefined) await confirmWithoutTools();
  const tool_calls = config.backend === "openai" ? (worked ?? "text") : "native";
  return tool_calls === config.tool_calls ? {} : { tool_calls };
}

async function choose(options: ModelOptions, current: ModelConfig, check: Check): Promise<Settings> {
  const backend = options.backend ?? impliedBackend(options) ?? (await askBackend());
  if (backend !== "openai" && (options.url ?? options.keyEnv)) {
    throw new RemoraError("usage", `--url and --key-env are for a server, and do not go with --backend ${backend}.`);
  }
  if (backend !== "local" && options.llamaServer) {
    throw new RemoraError("usage", "--llama-server is for --backend local, and does not go with another.");
  }
  if (backend === "openai") return chooseServer(options, current, check);
  const settings =
    backend === "local"
      ? await chooseLocal(options, current)
      : { backend, ...(options.model && { claude_model: options.model }) };
  return { ...settings, ...(await check(settings)) };
}

function impliedBackend({ url, keyEnv, llamaServer, model }: ModelOptions): ModelConfig["backend"] | undefined {
  if (url ?? keyEnv) return "openai";
  return llamaServer || model?.endsWith(".gguf") ? "local" : undefined;
}

function askBackend(): Promise<ModelConfig["backend"]> {
  return ask<ModelConfig["backend"]>("Give --backend local, --backend claude, or --url ADDRESS.", () =>
    prompts.select({
      message: "Which model should code agents use?",
      options: [
        { value: "claude", label: "Claude Code", hint: "your existing login; code goes to Anthropic" },
        { value: "local", label: "A model on this machine", hint: "needs llama.cpp, but no account" },
        { value: "openai", label: "A server", hint: "Ollama, vLLM, OpenAI, or another that speaks its API" },
      ],
    }),
  );
}

async function confirmWithoutTools(): Promise<void> {
  const found =
    "The model answers, but did not call the tool. It can still edit by printing code, though not send mail or keep notes.";
  if (!hasTerminal()) throw new RemoraError("model_tools", `${found} To use it anyway, add --no-check.`);
  if (!(await ask("", () => prompts.confirm({ message: `${found} Use it anyway?` })))) throw cancelled();
}
