import * as prompts from "@clack/prompts";
import { errorCode, errorMessage, type ModelConfig, RemoraError } from "@remora/protocol";
import { printable } from "@remora/protocol/internal";
import { apiPathAt, listModels } from "@remora/swarm/internal";
import type { Check } from "./check.ts";
import { ask, hasTerminal } from "./dialog.ts";
import type { ModelOptions } from "./options.ts";
import type { Settings } from "./save.ts";

const NO_KEY = "EMPTY";
const NOT_FOR_CHAT = /embed|whisper|tts|dall-e|moderation/i;

/**
 * A server's address, key and model, once `check` has passed them. The server is asked for whatever it can tell.
 * Many list their models for anyone, so a missing key may show only in the check.
 */
export async function chooseServer(options: ModelOptions, current: ModelConfig, check: Check): Promise<Settings> {
  const base_url = completeAddress(
    options.url ?? (hasTerminal() ? await askAddress(current.base_url) : current.base_url),
  );
  // The key that was saved for one server is never sent to another.
  const isSameServer = new URL(base_url).origin === new URL(current.base_url).origin;
  let model = options.model;

  /** `saved` is the key as it is to be written, and undefined keeps the present one. */
  const tryKey = async (saved: string | undefined): Promise<Settings | undefined> => {
    const api_key = saved === undefined ? current.api_key : keyFrom(saved);
    try {
      const skipsList = options.check === false && model;
      const offered = skipsList ? [] : await listModels({ ...current, base_url, api_key }, process.env);
      model ??= await askModel(
        offered.filter((id) => !NOT_FOR_CHAT.test(id)),
        current.default_model,
      );
      const settings = { backend: "openai" as const, base_url, default_model: model };
      return {
        ...settings,
        ...(saved !== undefined && { api_key: saved }),
        ...(await check({ ...settings, api_key })),
      };
    } catch (error) {
      // A 403 has other causes too, such as the model or the country, so its own words are shown.
      if (errorCode(error) === "model_auth" && !errorMessage(error).includes("(403)")) return undefined;
      throw error;
    }
  };

  const first = options.keyEnv ? `\${${options.keyEnv}}` : isSameServer ? undefined : NO_KEY;
  const settings = (await tryKey(first)) ?? (await tryKey(await askKey()));
  if (!settings) throw new RemoraError("model_auth", "The server refused that key. Nothing was changed.");
  return settings;
}

async function askKey(): Promise<string> {
  const message = "The server wants a key. Paste it, or type $NAME for an environment variable";
  const instead = "The server refused the key. Put the right one in a variable, and give --key-env NAME.";
  return (await ask<string>(instead, () => prompts.password({ message }))).trim().replace(/^\$(\w+)$/, "$${$1}");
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
  url.pathname = url.pathname.replace(/(?:\/chat\/completions|\/responses)?\/*$/, "") || apiPathAt(url.hostname);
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
