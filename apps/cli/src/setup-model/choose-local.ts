import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import * as prompts from "@clack/prompts";
import { dataHome, homeFolder } from "@remora/config/internal";
import { loadLocalModel } from "@remora/models";
import { errorCode, type ModelConfig, modelConfigSchema, RemoraError } from "@remora/protocol";
import { ask, cancelled, hasTerminal, showWhile } from "./dialog.ts";
import type { ModelOptions } from "./options.ts";
import type { Settings } from "./save.ts";

const DEFAULT_MODEL = modelConfigSchema.parse({}).local_model;
const DEFAULT_MEGABYTES = 2500;

/** The local backend's settings, with its model on disk. Nothing is downloaded without a yes. */
export async function chooseLocal(options: ModelOptions, current: ModelConfig): Promise<Settings> {
  const { env } = process;
  const named =
    options.model ?? (hasTerminal() && !options.yes ? await askModel(current.local_model) : current.local_model);
  const isFile = /\.gguf$/i.test(named) || existsSync(named);
  const local_model = isFile ? resolve(named.replace(/^~(?=\/)/, homeFolder(env))) : named;
  const command = options.llamaServer?.includes("/") ? resolve(options.llamaServer) : options.llamaServer;
  // The model is written even when it is the default, so that a later default starts no second download.
  const settings: Settings = { backend: "local", local_model, ...(command && { local_command: command }) };
  if (isFile && !existsSync(local_model)) throw new RemoraError("model_missing", `There is no file ${local_model}.`);
  if (isFile || (options.check === false && !options.yes)) return settings;

  const local = { config: { ...current, ...settings }, env, dataFolder: dataHome(env) };
  const isThere = await showWhile(`Looking for llama.cpp and ${local_model}`, () =>
    loadLocalModel(local, { mayDownload: false }).then(
      () => true,
      (error) => (errorCode(error) === "model_not_downloaded" ? false : Promise.reject(error)),
    ),
  );
  if (isThere) return settings;
  const folder = join(local.dataFolder, "models");
  const size = local_model === DEFAULT_MODEL ? ` (${DEFAULT_MEGABYTES / 1000} GB)` : "";
  const message = `Download ${local_model}${size} from Hugging Face into ${folder}?`;
  if (!options.yes && !(await ask(`${message} To agree, add --yes.`, () => prompts.confirm({ message }))))
    throw cancelled();
  await showWhile("Downloading", async (report) => {
    const timer = reportGrowth(folder, local_model === DEFAULT_MODEL ? ` of about ${DEFAULT_MEGABYTES}` : "", report);
    await loadLocalModel(local, { mayDownload: true }).finally(() => clearInterval(timer));
  });
  return settings;
}

async function askModel(current: string): Promise<string> {
  const message = "Which model? A .gguf file, or owner/repository:quant on Hugging Face";
  return (
    (await ask<string>("", () => prompts.text({ message, placeholder: current, defaultValue: current }))).trim() ||
    current
  );
}

/** llama.cpp draws its progress only on a terminal of its own, so the folder's growth stands in for it. */
function reportGrowth(folder: string, total: string, report: (detail: string) => void): NodeJS.Timeout {
  const sizes = (): [string, number][] =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => [
      name,
      lstatSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0,
    ]);
  // A download that was interrupted goes on where it stopped, and counts.
  const before = new Set(sizes().flatMap(([name]) => (name.endsWith(".downloadInProgress") ? [] : name)));
  return setInterval(
    () => {
      const bytes = sizes().reduce((sum, [name, size]) => sum + (before.has(name) ? 0 : size), 0);
      report(`${Math.round(bytes / 1e6)}${total} MB`);
    },
    hasTerminal() ? 500 : 5000,
  );
}
