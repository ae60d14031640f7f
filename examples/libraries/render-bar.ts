// Prints the daemon's agents as a bar with counts and without colours.
import { statusSocketPath } from "@remora/config";
import type { StatusMethods } from "@remora/protocol";
import { connect, createPeer } from "@remora/rpc";
import { renderBar } from "@remora/tmux";

const socket = await connect(statusSocketPath(process.env));
if (socket) {
  const daemon = createPeer<StatusMethods>(socket);
  console.log(renderBar(await daemon.request("status", {}), { route: "script", plain: true, counts: true }));
  daemon.close();
}
