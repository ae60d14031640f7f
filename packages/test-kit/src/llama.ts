import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ModelServer } from "./model-server.ts";
import { type Sandbox, writeFiles } from "./sandbox.ts";

export interface FakeLlama {
  command: string;
  /** An empty file that passes for a model. One named `broken.gguf` fails to load, and `plain.gguf` takes no tools. */
  model(name?: string): string;
  starts(): { pid: number; args: string[] }[];
}

/** A stand-in for `llama-server` that takes its arguments, "downloads" into its cache and relays to a scripted model. */
export function fakeLlama(box: Sandbox, server: Pick<ModelServer, "url">): FakeLlama {
  const command = join(box.dir, "llama-server");
  const log = join(box.dir, "llama-starts");
  const script = `#!${process.execPath}
const fs = require("node:fs");
const http = require("node:http");
const args = process.argv.slice(2);
const value = (flag) => (args.includes(flag) ? args[args.indexOf(flag) + 1] : "");
const fail = (message) => { console.error(message); process.exit(1); };
const cached = process.env.LLAMA_CACHE + "/model.gguf";
fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify({ pid: process.pid, args }) + "\\n");
if (value("--hf-repo") && !args.includes("--offline")) fs.writeFileSync(cached, "");
if (value("--hf-repo") && !fs.existsSync(cached)) fail("required file is not available in cache (offline mode)");
if (value("--model").endsWith("broken.gguf")) fail("error loading model: invalid magic");
http.createServer((request, response) => {
  if (request.url === "/health") return response.end("{}");
  if (request.headers.authorization !== "Bearer " + process.env.LLAMA_API_KEY) return response.writeHead(401).end();
  const supports_tools = !value("--model").endsWith("plain.gguf");
  const supports_tool_calls = !value("--model").endsWith("forgetful.gguf");
  if (request.url === "/props") return response.end(JSON.stringify({ chat_template_caps: { supports_tools, supports_tool_calls } }));
  request.pipe(http.request(${JSON.stringify(server.url)} + request.url, { method: "POST" }, (reply) => {
    reply.pipe(response.writeHead(reply.statusCode, reply.headers));
  }));
}).listen(Number(value("--port")), value("--host"));
`;
  writeFiles(box.dir, { "llama-server": script });
  chmodSync(command, 0o755);
  return {
    command,
    model(name = "model.gguf") {
      writeFiles(box.dir, { [name]: "" });
      return join(box.dir, name);
    },
    starts: () =>
      existsSync(log)
        ? readFileSync(log, "utf8")
            .trim()
            .split("\n")
            .map((line) => JSON.parse(line))
        : [],
  };
}
