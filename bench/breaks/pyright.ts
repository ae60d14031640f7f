// Pyright as a language server, which takes a fraction of the time of a run of its command for each mutation.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { npmTool } from "./cache.ts";
import type { Compiler, CompilerError } from "./language.ts";

interface Message {
  id?: number;
  method?: string;
  error?: { message: string };
  result?: { items: { severity: number; code?: string; message: string; range: { start: { line: number } } }[] };
}

const ERROR = 1;

export async function startPyright(root: string): Promise<Compiler> {
  const program = join(await npmTool("pyright", "1.1.407"), "pyright/langserver.index.js");
  // With nothing on its PATH it finds no Python, so no installed package can change a verdict.
  const server = spawn(process.execPath, [program, "--node-ipc"], {
    env: { PATH: root },
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const send = (message: object) => server.send({ jsonrpc: "2.0", ...message });
  let answered = (_: Message): void => {};
  server.on("message", (message: Message) => {
    if (!message.method) answered(message);
    else if (message.id !== undefined) send({ id: message.id, result: null });
  });
  const exited = once(server, "exit").then((): Message => ({ error: { message: "it exited" } }));
  let id = 0;
  async function request(method: string, params: object): Promise<Message["result"]> {
    const answer = new Promise<Message>((resolve) => {
      answered = resolve;
    });
    send({ id: ++id, method, params });
    const { error, result } = await Promise.race([answer, exited]);
    if (error) throw new Error(`pyright failed at ${method}: ${error.message}`);
    return result;
  }

  const uriOf = (path: string): string => pathToFileURL(join(root, path)).href;
  await request("initialize", {
    processId: process.pid,
    workspaceFolders: [{ uri: uriOf(""), name: "project" }],
    capabilities: { textDocument: { diagnostic: { dynamicRegistration: true } } },
  });
  send({ method: "initialized", params: {} });
  send({ method: "workspace/didChangeConfiguration", params: { settings: {} } });

  const paths = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".py"));
  const sent = new Map<string, string>();
  return {
    async errors() {
      for (const path of paths) {
        const text = readFileSync(join(root, path), "utf8");
        const textDocument = { uri: uriOf(path), languageId: "python", version: id, text };
        if (!sent.has(path)) send({ method: "textDocument/didOpen", params: { textDocument } });
        else if (sent.get(path) !== text) {
          send({ method: "textDocument/didChange", params: { textDocument, contentChanges: [{ text }] } });
        }
        sent.set(path, text);
      }
      const errors: CompilerError[] = [];
      for (const path of paths) {
        const report = await request("textDocument/diagnostic", { textDocument: { uri: uriOf(path) } });
        for (const { severity, code = "", message, range } of report?.items ?? []) {
          if (severity === ERROR) errors.push({ path, line: range.start.line + 1, code, message });
        }
      }
      return errors;
    },
    close: () => server.kill(),
  };
}
