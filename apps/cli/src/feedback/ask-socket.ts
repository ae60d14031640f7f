import { lstatSync } from "node:fs";
import { createConnection } from "node:net";

/**
 * One JSON-RPC call, without the library that takes longer to load than the call does.
 * Undefined if nothing of this user's listens there, if it refuses, or if `timeoutMs` passes.
 */
export function askSocket<Result>(
  path: string,
  method: string,
  params: object,
  timeoutMs: number,
): Promise<Result | undefined> {
  return new Promise<Result | undefined>((resolve) => {
    if (lstatSync(path, { throwIfNoEntry: false })?.uid !== process.getuid?.()) return resolve(undefined);
    const socket = createConnection(path).setEncoding("utf8");
    setTimeout(() => socket.destroy(), Math.max(timeoutMs, 0));
    let unread = "";
    socket.on("error", () => {}).on("close", () => resolve(undefined));
    socket.on("data", (chunk) => {
      const lines = `${unread}${chunk}`.split("\n");
      unread = lines.pop() ?? "";
      // A host also sends notifications.
      const answer = lines.map((line) => JSON.parse(line)).find(({ id }) => id === 1);
      if (answer) resolve(answer.result);
    });
    socket.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
  }).catch(() => undefined);
}
