import { readFileSync } from "node:fs";
import { rootCertificates } from "node:tls";
import { errorMessage, type ModelConfig, RemoraError } from "@remora/protocol";
import { type Dispatcher, EnvHttpProxyAgent, fetch } from "undici";
import { WHERE } from "./failures.ts";

const MAX_ERROR_BYTES = 64 * 1024;
const ERROR_BODY_MS = 3000;
/** For a whole answer in JSON, and for one line of a stream. */
const MAX_MESSAGE_BYTES = 8 * 1024 * 1024;
const NEWLINE = 10;
const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** HTTP to one model server: with its key, through the user's proxy, trusting the user's CA, and with bounded reads. */
export class Transport {
  /** The proxy's host and port, if the environment names one for such an address. */
  readonly proxy: string | undefined;
  readonly #headers: Record<string, string>;
  readonly #dispatcher: Dispatcher;

  constructor({ base_url, api_key }: ModelConfig, env: NodeJS.ProcessEnv) {
    const url = new URL(base_url);
    const proxy = proxyFor(url, env);
    const tls = url.protocol === "https:" ? trustedAuthorities(env) : {};
    this.proxy = proxy?.host;
    this.#headers = { "content-type": "application/json", ...authorization(url, api_key.trim()) };
    this.#dispatcher = new EnvHttpProxyAgent({
      httpProxy: proxy?.href ?? "",
      httpsProxy: proxy?.href ?? "",
      noProxy: env.no_proxy || env.NO_PROXY || "",
      // Many proxies open tunnels for HTTPS only.
      proxyTunnel: url.protocol === "https:",
      connect: tls,
      requestTls: tls,
      proxyTls: tls,
    });
  }

  /** It sends only its own headers: the SDK adds some from OPENAI_* variables, which are not meant for this server. */
  readonly fetch = async (address: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    const { body, ok, status, headers } = await fetch(String(address), {
      method: init.method,
      body: typeof init.body === "string" ? init.body : undefined,
      signal: init.signal,
      headers: this.#headers,
      dispatcher: this.#dispatcher,
    });
    const isStream = !/json|html/.test(headers.get("content-type") ?? "");
    const content = body && (ok ? bounded(body, isStream) : await startOf(body));
    return new Response(content, { status, headers: [...headers] });
  };
}

function authorization({ username, password }: URL, key: string): Record<string, string> {
  if (username) {
    const pair = decodeURIComponent(`${username}:${password}`);
    return { authorization: `Basic ${Buffer.from(pair).toString("base64")}` };
  }
  if (/[^ -~]/.test(key)) {
    throw new RemoraError("model_auth", `model.api_key holds a character that no key has. Paste it again ${WHERE}.`);
  }
  return key ? { authorization: `Bearer ${key}` } : {};
}

function proxyFor({ protocol, hostname }: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const lower = `${protocol.slice(0, -1)}_proxy`;
  const name = env[lower] ? lower : lower.toUpperCase();
  const value = env[name]?.trim();
  if (!value || LOOPBACK.test(hostname)) return undefined;
  const address = value.includes("://") ? value : `http://${value}`;
  if (URL.canParse(address) && /^(https?|socks5?):/i.test(address)) return new URL(address);
  // Not quoted, since it may hold a password.
  throw new RemoraError("model_proxy", `${name} is not a proxy's address. It looks like http://proxy.example:3128.`);
}

/** Node reads NODE_EXTRA_CA_CERTS only as it starts, and a host may have been started without it. */
function trustedAuthorities(env: NodeJS.ProcessEnv): { ca?: string[] } {
  const own = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"].flatMap((name) => {
    const path = env[name];
    try {
      return path ? [readFileSync(path, "utf8")] : [];
    } catch (error) {
      throw new RemoraError("model_certificate", `${name} names a file that cannot be read: ${errorMessage(error)}`);
    }
  });
  return own.length > 0 ? { ca: [...rootCertificates, ...own] } : {};
}

async function* bounded(body: AsyncIterable<Uint8Array>, isStream: boolean): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  for await (const chunk of body) {
    bytes = isStream && chunk.includes(NEWLINE) ? 0 : bytes + chunk.length;
    if (bytes > MAX_MESSAGE_BYTES) throw new Error("it sent a message of more than 8 MiB");
    yield chunk;
  }
}

/** As much of an error's body as comes soon. It may never end. */
async function startOf(body: ReadableStream<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  const collect = new WritableStream<Uint8Array>({
    write(chunk, controller) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_ERROR_BYTES) controller.error();
    },
  });
  await body.pipeTo(collect, { signal: AbortSignal.timeout(ERROR_BODY_MS) }).catch(() => {});
  return Buffer.concat(chunks);
}
