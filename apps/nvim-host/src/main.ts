import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import { errorMessage } from "@remora/protocol";
import { startHost } from "./host.ts";

// With memory to spare, V8 lets garbage grow to several times the live heap. A host sits there all day.
setFlagsFromString("--heap-growing-percent=25");
// This reaches only the worker threads, which would otherwise collect garbage often until their heaps have grown.
setFlagsFromString("--min-semi-space-size=8");
// Each parser thread compiles the same code. Deep inlining costs more CPU there than it saves.
setFlagsFromString("--max-inlined-bytecode-size-cumulative=150");
// Later versions of V8 do both by themselves: they leave alone what is only warm, and they inline within WebAssembly.
if (process.versions.node.startsWith("20.")) {
  setFlagsFromString("--interrupt-budget=500000");
  setFlagsFromString("--experimental-wasm-inlining");
  setFlagsFromString("--wasm-inlining");
}

const options = {
  root: { type: "string", default: "." },
  socket: { type: "string" },
  tcp: { type: "string" },
  "on-demand": { type: "boolean", default: false },
} as const;

try {
  const { root, socket, tcp, "on-demand": onDemand } = parseArgs({ options }).values;
  process.stderr.on("error", () => {});
  const host = await startHost({
    env: process.env,
    folder: root,
    socket,
    port: tcp ? Number(tcp) : undefined,
    onDemand,
  });
  if (host) {
    process.on("SIGINT", host.stop).on("SIGTERM", host.stop).on("SIGHUP", host.stop);
    process.on("uncaughtException", (error) => host.log("error", error.stack ?? error.message));
    await host.stopped;
  }
  process.exit(0);
} catch (error) {
  process.stderr.write(`${errorMessage(error)}\n`);
  process.exit(1);
}
