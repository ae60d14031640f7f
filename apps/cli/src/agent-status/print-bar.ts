import { lstatSync, writeSync } from "node:fs";
import { createConnection } from "node:net";
import { statusSocketPath } from "@remora/config";

const GIVE_UP_MS = 600;

/** Prints the bar, or nothing if no daemon answers in time, and ends the process. It starts nothing and never fails. */
export function printBar({ socket: given, plain }: { socket?: string; plain?: boolean }): void {
  const path = statusSocketPath(process.env, given);
  if (!isOwn(path)) return;
  const socket = createConnection(path);
  const chunks: Buffer[] = [];
  socket.on("error", () => {});
  socket.on("data", (chunk) => {
    chunks.push(chunk);
    if (!chunk.includes("\n")) return;
    try {
      writeSync(1, JSON.parse(Buffer.concat(chunks).toString()).result.text);
    } catch {
      // Whatever went wrong would be drawn in the bar.
    }
    // An orderly end would cost more than the request did.
    process.exit(0);
  });
  socket.write(
    `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "bar", params: { tmux: process.env.TMUX, plain } })}\n`,
  );
  setTimeout(() => socket.destroy(), GIVE_UP_MS).unref();
}

function isOwn(path: string): boolean {
  try {
    return lstatSync(path).uid === process.getuid?.();
  } catch {
    return false;
  }
}
