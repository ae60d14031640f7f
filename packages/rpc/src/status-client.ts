import { errorCode, RemoraError, type StatusMethods } from "@remora/protocol";
import type { Peer } from "./peer.ts";
import { isOlder } from "./versions.ts";

const ANSWER_TIMEOUT_MS = 5000;

/** The same connection, whose requests fail with `daemon_hung` if the status daemon does not answer. */
export function askWithin(peer: Peer<StatusMethods>, socketPath: string): Peer<StatusMethods> {
  const hung = `The daemon on ${socketPath} does not answer. End its process, and the next agent starts a new one.`;
  return {
    ...peer,
    request: (method, params) =>
      new Promise((resolve, reject) => {
        const timer = setTimeout(() => reject(new RemoraError("daemon_hung", hung)), ANSWER_TIMEOUT_MS);
        peer
          .request(method, params)
          .then(resolve, reject)
          .finally(() => clearTimeout(timer));
      }),
  };
}

/** Stops a status daemon that is older than `version`, if that loses no agent. Otherwise `advice` says what to do. */
export async function retireOlderDaemon(
  daemon: Peer<StatusMethods>,
  version: string,
): Promise<{ hasGone: boolean; advice?: string }> {
  const running = await daemon.request("daemon.info", {}).catch((error) => {
    if (errorCode(error) !== "method_not_found") throw error;
    throw new RemoraError(
      "foreign_daemon",
      "Another program has the status socket. Stop it, or set AGENT_STATUS_SOCKET.",
    );
  });
  if (!isOlder(running.version, version)) return { hasGone: false };
  const { stopping } = await daemon.request("daemon.stop", { if_idle: true });
  const advice = `The daemon is version ${running.version}, and has agents. To move to ${version}, run: agent-status stop`;
  if (!stopping) return { hasGone: false, advice };
  await daemon.closed;
  return { hasGone: true };
}
