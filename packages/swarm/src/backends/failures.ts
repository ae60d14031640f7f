import { errorCode, errorMessage, type ModelConfig, RemoraError } from "@remora/protocol";
import { wholeCharacters } from "@remora/protocol/internal";
import { isKeyRefused, TOKEN_LIMIT_ENDING } from "./providers.ts";

export const WHERE = "in ~/.config/remora/remora.yaml";
const OR_SETUP = `${WHERE}, or run \`remora setup model\``;

/** What went wrong with a request, in the server's own terms. */
export interface Failure {
  /** Absent when no response came, or when the stream failed after it. */
  status?: number;
  /** Whether a reply had begun. */
  streaming: boolean;
  said: string;
  /** The proxy that the request may have gone through. */
  proxy?: string | undefined;
}

/** The cause of a failure and the setting that mends it. It never holds the key. */
export function explain({ status, streaming, said, proxy }: Failure, config: ModelConfig): RemoraError {
  const server = `The model server at ${address(config)}`;
  const quote = excerpt(said, config.api_key);
  const fail = (code: string, message: string, quoted = true): RemoraError =>
    new RemoraError(code, quoted && quote ? `${message} It said: ${quote}` : message);

  // No quote here: servers repeat the key, or part of it.
  if (status && isKeyRefused(status, said))
    return fail("model_auth", `${server} refused the key (${status}). Set model.api_key ${OR_SETUP}.`, false);
  if (/context[ _](length|size|window)|max_model_len|(prompt|input) is too long/i.test(said)) {
    const advice = `Lower model.prompt_tokens (now ${config.prompt_tokens}) ${WHERE}, or ${moreContext(config)}.`;
    return fail("model_context", `The conversation does not fit the model's context. ${advice}`);
  }
  if (
    /enable-auto-tool-choice|tool-call-parser|--jinja|not support (tool|function)|support tool use|param\w*: .?tools/i.test(
      said,
    )
  ) {
    const flags = "vLLM needs --enable-auto-tool-choice and --tool-call-parser, and llama.cpp needs --jinja";
    return fail("model_tools", `${server} does not take tools: ${flags}. Or set model.tool_calls to text ${WHERE}.`);
  }
  if (/model.{0,200}(not found|not exist)|(unknown|invalid|no such) model|model_not_found/i.test(said)) {
    const advice = `Set model.default_model ${OR_SETUP}.`;
    return fail("model_unknown", `${server} has no model named "${config.default_model}". ${advice}`);
  }
  if (streaming) return fail("model_stream", `${server} broke off its reply (${quote}). Try again.`, false);
  if (status === undefined && /certificate/i.test(said)) {
    const advice = "If a private CA signed it, set NODE_EXTRA_CA_CERTS to that CA's PEM file.";
    return fail("model_certificate", `${server} has a certificate that is not trusted (${quote}). ${advice}`, false);
  }
  const orProxy = proxy ? ` Or check the proxy at ${proxy}, which NO_PROXY can leave out.` : "";
  if (status === undefined) {
    const advice = `Start it, or set model.base_url ${OR_SETUP}.${orProxy}`;
    return fail("model_unreachable", `${server} cannot be reached (${quote}). ${advice}`, false);
  }
  if (status === 403)
    return fail("model_auth", `${server} refused access (403). Check model.api_key ${OR_SETUP}.${orProxy}`);
  if (status === 402 || /insufficient_quota/.test(said)) {
    return fail("model_quota", `${server} says that the account of model.api_key has no credit left.`);
  }
  if (status === 429) {
    return fail("model_busy", `${server} limits the rate (429). Try later, or lower swarm.parallel_turns ${WHERE}.`);
  }
  if ([200, 404, 405].includes(status)) {
    const advice = `The address usually ends in /v1. Set model.base_url ${OR_SETUP}.`;
    return fail("model_address", `${server} serves no chat completions (${status}). ${advice}`);
  }
  const advice = status < 500 ? `Check the model section ${OR_SETUP}.` : "See its log, or try again.";
  return fail("model_failed", `${server} failed (${status}). ${advice}${orProxy}`);
}

export function cutOff(reason: string, config: ModelConfig): RemoraError {
  if (!TOKEN_LIMIT_ENDING.test(reason)) {
    return new RemoraError("model_cut_off", `The model server stopped the reply (${excerpt(reason, config.api_key)}).`);
  }
  const advice = `Ask for a smaller change, raise max_tokens under model.extra_body ${WHERE}, or ${moreContext(config)}.`;
  return new RemoraError("model_cut_off", `The model's reply was cut off at its token limit. ${advice}`);
}

/** The innermost cause of a network error, such as ECONNREFUSED. */
export function rootCause(error: unknown): string {
  if (error instanceof Error && error.cause) return rootCause(error.cause);
  return errorCode(error) === "ECONNREFUSED" ? "connection refused" : errorMessage(error) || (errorCode(error) ?? "");
}

function moreContext({ backend }: ModelConfig): string {
  return backend === "local" ? "raise model.local_context_tokens" : "give the server a larger context";
}

/** Without the password or the query, which may be secrets. */
function address({ base_url }: ModelConfig): string {
  const { origin, pathname } = new URL(base_url);
  return origin + pathname;
}

function excerpt(said: string, key: string): string {
  const hidden = key.trim().length < 4 ? said : said.replaceAll(key.trim(), "[key]");
  return wholeCharacters(hidden.replace(/\s+/g, " ").trim().slice(0, 300));
}
