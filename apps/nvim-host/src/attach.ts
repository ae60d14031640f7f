// The plugin's way in: finds the project, makes sure that its host runs, and prints where it listens.
// It stands before every cold start, so it is bundled as CommonJS, which Node starts sooner, and it loads no schema
// unless it has a running host to greet.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { findProject, hostSocketPath } from "@remora/config";
import { hostLogPath } from "@remora/config/internal";
import { errorMessage } from "@remora/protocol";
import { connect } from "@remora/rpc";
import { connectOrStart } from "@remora/rpc/internal";

const options = { root: { type: "string" }, socket: { type: "string" }, "no-start": { type: "boolean" } } as const;

async function attach(): Promise<void> {
  const { env } = process;
  const { values } = parseArgs({ options });
  const { root } = findProject(values.root ?? ".");
  const socket = hostSocketPath(env, root, values.socket);
  if (!values["no-start"]) {
    const script = join(__dirname, "host.js");
    const flags = values.socket ? ["--socket", socket] : [];
    const autostart = {
      command: [process.execPath, script, "--on-demand", "--root", root, ...flags] as const,
      env,
      logPath: hostLogPath(env, root),
    };
    const running = await connect(socket);
    (running ?? (await connectOrStart(socket, autostart))).destroy();
    if (running) {
      const { greet } = await import("./greet.ts");
      await greet({ socketPath: socket, autostart, hello: { root }, version: REMORA_VERSION });
    }
  }
  process.stdout.write(`${JSON.stringify({ root, socket })}\n`);
}

attach().catch((error) => {
  process.stderr.write(`${errorMessage(error)}\n`);
  process.exitCode = 1;
});
