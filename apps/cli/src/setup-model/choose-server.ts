import * as prompts from "@clack/prompts";
import { type ModelConfig, RemoraError } from "@remora/protocol";
import { printable } from "@remora/protocol/internal";
import * as z from "zod";
import { ask, hasTerminal } from "./dialog.ts";
import type { ModelOptions } from "./options.ts";
import type { Choice } from "./save.ts";

const NO_KEY = "EMPTY";
const modelListSchema = z.object({ data: z.array(z.object({ id: z.string() })) });

/** A server's address, key and model. The server is asked for whatever it can tell. */
export async function chooseServer(options: ModelOptions, current: ModelConfig): Promise<Choice> {
  const base_url = completeAddress(
    options.url ?? (hasTerminal() ? await askAddress(current.base_url) : current.base_url),
  );
  // The key that was saved for one server is never sent to another.
  const isSameServer = new URL(base_url).origin === new URL(current.base_url).origin;
  let saved = options.keyEnv ? `\${${options.keyEnv}}` : isSameServer ? undefined : NO_KEY;
  const key = (): string => (saved === undefined ? current.api_key : keyFrom(saved));
  let offered = options.check === false && options.model ? [] : await listModels(base_url, key());
  if (offered === "refused") {
    const message = "The server wants a key. Paste it, or type $NAME for an environment variable";
    const instead = "The server refused the key. Put the right one in a variable, and give --key-env NAME.";
    saved = (await ask<string>(instead, () => prompts.password({ message }))).trim().replace(/^\$(\w+)$/, "$${$1}");
    offered = await listModels(base_url, key());
    if (offered === "refused") throw new RemoraError("model_auth", "The server refused that key. Nothing was changed.");
  }
  const default_model = options.model ?? (await askModel(offered, current.default_model));
  return {
    settings: { backend: "openai", base_url, default_model, ...(saved !== undefined && { api_key: saved }) },
    key: key(),
  };
}

/** `localhost:11434` is `http://localhost:11434/v1`. A name with no port is taken to be on the internet. */
function completeAddress(typed: string): string {
  const text = typed.trim();
  const scheme = /^(?:localhost|[\d.]+|\[.*\]|[^/]*:\d+)(?:\/|$)/.test(text) ? "http" : "https";
  const whole = text.includes("://") ? text : `${scheme}://${text}`;
  if (!URL.canParse(whole) || !/^https?:/i.test(whole)) {
    throw new RemoraError("usage", `"${text}" is not an address. It looks like http://localhost:8000/v1.`);
  }
  const url = new URL(whole);
  url.pathname = url.pathname.replace(/(?:\/chat\/completions)?\/*$/, "") || "/v1";
  return url.href;
}

function keyFrom(saved: string): string {
  const name = /^\$\{(.*)\}$/.exec(saved)?.[1];
  const key = name === undefined ? saved : process.env[name];
  if (key !== undefined) return key.trim();
  // Someone may have given the key itself for the name, so an unusual name is not repeated.
  const which = /^[A-Z_][A-Z\d_]*$/.test(name ?? "") ? name : "of that name";
  throw new RemoraError("usage", `The environment variable ${which} is not set.`);
}

/** A server that lists nothing is no failure yet: the check says what is wrong with it. */
async function listModels(address: string, key: string): Promise<string[] | "refused"> {
  const url = new URL(address);
  url.pathname += "/models";
  try {
    const response = await fetch(url, {
      headers: { authorization: `Bearer ${key}` },
      signal: AbortSignal.timeout(10_000),
    });
    if (response.status === 401) return "refused";
    const list = modelListSchema.safeParse(await response.json().catch(() => undefined)).data;
    return list?.data.map(({ id }) => id).filter((id) => !/embed|whisper|tts|dall-e|moderation/i.test(id)) ?? [];
  } catch (error) {
    if (error instanceof TypeError && !error.cause) return [];
    throw new RemoraError(
      "model_unreachable",
      `Nothing answers at ${url.origin}. Start the server, or give another address.`,
    );
  }
}

function askAddress(current: string): Promise<string> {
  const message = "The server's address (Ollama's is localhost:11434)";
  return ask<string>("", () => prompts.text({ message, placeholder: current, defaultValue: current }));
}

async function askModel(offered: string[], current: string): Promise<string> {
  const [first, second] = offered;
  if (first && !second) return first;
  const instead = `Give --model NAME.${first ? ` The server has: ${offered.slice(0, 20).join(", ")}.` : ""}`;
  const message = "Which of its models?";
  if (!first) return ask<string>(instead, () => prompts.text({ message, placeholder: current, defaultValue: current }));
  const options = offered.toSorted().map((value) => ({ value, label: printable(value) }));
  return ask<string>(instead, () => prompts.select({ message, options, initialValue: current, maxItems: 12 }));
}
