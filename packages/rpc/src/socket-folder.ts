import { lstatSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { RemoraError } from "@remora/protocol";

/** Refuses a socket that another user could have put there. Root's own folders, such as /tmp, are fine. */
export function checkSocketOwner(path: string): void {
  const user = process.getuid?.();
  const folder = statSync(dirname(path), { throwIfNoEntry: false });
  const socket = lstatSync(path, { throwIfNoEntry: false });
  const foreign =
    (folder && folder.uid !== user && folder.uid !== 0 && dirname(path)) || (socket && socket.uid !== user && path);
  if (!foreign) return;
  throw new RemoraError(
    "socket_not_private",
    `${foreign} belongs to another user, so Remora will not use it. Remove it, or choose another socket.`,
  );
}
