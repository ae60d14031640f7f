import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { spawnGuarded } from "@remora/guard";
import { type ModelConfig, RemoraError } from "@remora/protocol";
import { WHERE } from "@remora/swarm/internal";
import * as z from "zod";

/** Through a shell, every way in which the command is no program ends in one of two exit statuses. */
const LAUNCHER = 'exec "$@" </dev/null';
const NOT_FOUND = [126, 127];
const LOAD_SECONDS = 300;
const propsSchema = z.object({
  chat_template_caps: z.object({ supports_tools: z.boolean(), supports_tool_calls: z.boolean().optional() }),
});

export interface LocalOptions {
  config: ModelConfig;
  env: NodeJS.ProcessEnv;
  /** Downloaded models are kept in its folder `models`. */
  dataFolder: string;
}

export interface LlamaServer {
  /** The settings by which an OpenAI client reaches it. */
  config: ModelConfig;
  exited: Promise<unknown>;
  stop(): Promise<void>;
}

/** Starts llama.cpp's server on a free loopback port, behind a key of its own, and waits until its model is loaded. */
export async function startLlamaServer(
  options: LocalOptions,
  { mayDownload, signal }: { mayDownload: boolean; signal?: AbortSignal },
): Promise<LlamaServer> {
  const { config, env, dataFolder } = options;
  const model = modelArguments(options, mayDownload);
  const port = await freePort();
  const key = randomBytes(16).toString("hex");
  const models = join(dataFolder, "models");
  mkdirSync(models, { recursive: true, mode: 0o700 });
  const [command = "", ...extra] = [config.local_command].flat();
  const own = [...model, "--jinja", "--ctx-size", String(config.local_context_tokens)];
  const address = ["--host", "127.0.0.1", "--port", String(port)];
  const argv = [expandHome(command, env), ...own, ...extra, ...address];
  const { child, end } = spawnGuarded("/bin/sh", ["-c", LAUNCHER, "sh", ...argv], {
    // Not the project, so that a relative command is never a cloned repository's.
    cwd: models,
    env: { ...env, LLAMA_CACHE: models, LLAMA_API_KEY: key },
  });
  child.once("exit", end).once("error", end);
  let log = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      log = (log + chunk).slice(-8000);
    });
  }
  let hasExited = false;
  const exited = once(child, "close")
    .catch(() => {})
    .finally(() => {
      hasExited = true;
    });
  const stop = async (): Promise<void> => {
    await end();
    await exited;
  };

  const origin = `http://127.0.0.1:${port}`;
  const get = (path: string): Promise<Response | undefined> =>
    fetch(origin + path, { headers: { authorization: `Bearer ${key}` }, signal: AbortSignal.timeout(5000) }).catch(
      () => undefined,
    );
  const deadline = mayDownload ? Number.POSITIVE_INFINITY : Date.now() + LOAD_SECONDS * 1000;
  try {
    while (!(await get("/health"))?.ok) {
      if (hasExited || Date.now() > deadline) throw startFailure(config, child.exitCode, log, mayDownload);
      await sleep(50, undefined, { signal });
    }
  } catch (error) {
    await stop();
    signal?.throwIfAborted();
    throw error;
  }
  // The server drops the tools without a word when the model's template has no place for them. It drops the
  // model's earlier calls in the same way, and a model that cannot see a refused call makes it again.
  const props = propsSchema.safeParse(await (await get("/props"))?.json().catch(() => undefined)).data;
  const { supports_tools, supports_tool_calls } = props?.chat_template_caps ?? {};
  const tool_calls = supports_tools === false || supports_tool_calls === false ? "text" : config.tool_calls;
  // Reports of progress keep the connection alive while a slow machine reads a long prompt.
  const extra_body = { return_progress: true, ...config.extra_body };
  return { config: { ...config, base_url: `${origin}/v1`, api_key: key, tool_calls, extra_body }, exited, stop };
}

function modelArguments({ config: { local_model }, env }: LocalOptions, mayDownload: boolean): string[] {
  const path = expandHome(local_model, env);
  if (isAbsolute(path) && existsSync(path)) return ["--model", path];
  if (/^\w[\w.-]*\/[\w.-]+(?::[\w.-]+)?$/.test(local_model) && !/\.gguf$/i.test(local_model)) {
    return ["--hf-repo", local_model, "--no-mmproj", ...(mayDownload ? [] : ["--offline"])];
  }
  const expected = "the full path of a .gguf file, or owner/repository:quant on Hugging Face";
  throw new RemoraError(
    "model_missing",
    `There is no model at ${local_model}. Set model.local_model ${WHERE} to ${expected}.`,
  );
}

function startFailure(config: ModelConfig, status: number | null, log: string, mayDownload: boolean): RemoraError {
  const [command] = [config.local_command].flat();
  if (status !== null && NOT_FOUND.includes(status) && !/shared librar/.test(log)) {
    const advice = `Install llama.cpp (\`brew install llama.cpp\`, or from conda-forge), or set model.local_command ${WHERE}.`;
    return new RemoraError("llama_missing", `${command} was not found, or is not a program. ${advice}`);
  }
  if (!mayDownload && /offline|not available in cache|no GGUF files|failed to download/i.test(log)) {
    return new RemoraError(
      "model_not_downloaded",
      `${config.local_model} is not downloaded yet. Run \`remora setup model\`.`,
    );
  }
  const lines = log.trim().split("\n");
  const errors = lines.filter((line) => /error|failed|invalid/i.test(line));
  const said = (errors.length > 0 ? errors.slice(0, 3) : lines.slice(-3)).join(" ").replace(/\s+/g, " ").slice(0, 500);
  const advice = `Check model.local_model and model.local_context_tokens ${WHERE}.`;
  return new RemoraError("llama_failed", `${command} could not load ${config.local_model}. ${advice} It said: ${said}`);
}

function expandHome(path: string, env: NodeJS.ProcessEnv): string {
  return path.startsWith("~/") ? join(env.HOME || homedir(), path.slice(1)) : path;
}

async function freePort(): Promise<number> {
  const listener = createServer();
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const address = listener.address();
  await once(listener.close(), "close");
  return typeof address === "object" && address ? address.port : 0;
}
