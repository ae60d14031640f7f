// Prints the daemon's agents as a bar with counts and without colours.
import { statusSocketPath } from "@remora/config";
import { configSchema, type StatusMethods } from "@remora/protocol";
import { connect, createPeer } from "@remora/rpc";
import { renderBar } from "@remora/tmux";

const socket = await connect(statusSocketPath(process.env));
if (socket) {
  const daemon = createPeer<StatusMethods>(socket);
  const look = configSchema.parse({ status: { counts: true } }).status;
  console.log(renderBar(await daemon.request("status", {}), { ...look, route: "script", plain: true }));
  daemon.close();
}
