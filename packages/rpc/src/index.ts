export { type AutostartOptions, connect } from "./connect.ts";
export { type CallContext, createPeer, type Handlers, type Peer, type PeerOptions } from "./peer.ts";
export { type ReportOptions, reportStatus, type StatusReporter } from "./report-status.ts";
