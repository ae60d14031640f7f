// For Remora's own apps. It is not published, so it can change.
export { connectOrStart } from "./connect.ts";
export { connectToHost, endDisplacedHost, type HostConnection, type HostTarget } from "./host-connection.ts";
export { createLineSplitter } from "./lines.ts";
export { type Listener, listenAlone } from "./listen.ts";
export { askWithin, retireOlderDaemon } from "./status-client.ts";
