export { type AutostartOptions, connect, connectOrStart } from "./connect.ts";
export { connectToHost, type HostConnection, type HostTarget } from "./host-connection.ts";
export { createLineSplitter } from "./lines.ts";
export { type Listener, listenAlone } from "./listen.ts";
export { type CallContext, createPeer, type Handlers, type Peer, type PeerOptions } from "./peer.ts";
export { type ReportOptions, reportStatus, type StatusReporter } from "./report-status.ts";
export { askWithin, retireOlderDaemon } from "./status-client.ts";
