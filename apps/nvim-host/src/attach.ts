// The plugin's way in: finds the project, makes sure that its host runs, and prints where it listens.
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { findProject, hostLogPath, hostSocketPath, loadConfig } from "@remora/config";
import { errorMessage } from "@remora/protocol";
import { connectToHost } from "@remora/rpc";

const options = { root: { type: "string" }, socket: { type: "string" }, "no-start": { type: "boolean" } } as const;

try {
  const { env } = process;
  const { values } = parseArgs({ options });
  const project = findProject(values.root ?? ".");
  const { root } = project;
  const socket = hostSocketPath(env, root, values.socket ?? loadConfig(env, project).config.daemon.socket);
  if (!values["no-start"]) {
    const script = fileURLToPath(new URL("host.js", import.meta.url));
    const command = [process.execPath, script, "--on-demand", "--root", root, "--socket", socket] as const;
    const autostart = { command, env, logPath: hostLogPath(env, root) };
    (await connectToHost({ socketPath: socket, autostart, hello: { root }, version: REMORA_VERSION })).close();
  }
  process.stdout.write(`${JSON.stringify({ root, socket })}\n`);
} catch (error) {
  process.stderr.write(`${errorMessage(error)}\n`);
  process.exitCode = 1;
}
