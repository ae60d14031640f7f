import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { locateHost } from "@remora/client";
import { findProject } from "@remora/config";
import { hostRecordPath, revokeTrust, trustedFiles, trustProject } from "@remora/config/internal";
import type { HostMethods } from "@remora/protocol";
import { connect, createPeer } from "@remora/rpc";
import { endDisplacedHost } from "@remora/rpc/internal";
import { HOST_SCRIPT } from "../../apps.ts";
import { print, printJson } from "../../output.ts";
import type { CommonOptions } from "./with-host.ts";

/** This process becomes the host, so that a signal sent to it reaches the host and nothing is left behind. */
export async function serve({
  root = ".",
  socket,
  tcp,
}: {
  root?: string;
  socket?: string;
  tcp?: string;
}): Promise<void> {
  const flags = [
    `--root=${root}`,
    ...(socket ? [`--socket=${resolve(socket)}`] : []),
    ...(tcp ? [`--tcp=${tcp}`] : []),
  ];
  process.argv = [process.execPath, HOST_SCRIPT, ...flags];
  await import(pathToFileURL(HOST_SCRIPT).href);
}

export async function stop({ root: folder, json }: CommonOptions): Promise<void> {
  const { root, socketPath } = locateHost(process.env, folder);
  const socket = await connect(socketPath);
  if (socket) {
    const host = createPeer<HostMethods>(socket);
    await host.request("host.stop", {});
    await host.closed;
  }
  const stopped = !!socket || (await endDisplacedHost(hostRecordPath(process.env, findProject(root)), socketPath));
  if (json) printJson({ root, stopped });
  else print(stopped ? `Stopped the host of ${root}.` : `No host is running for ${root}.`);
}

export async function trust({ root = ".", json, revoke }: CommonOptions & { revoke?: boolean }): Promise<void> {
  const project = findProject(root);
  const files = trustedFiles(project);
  if (revoke) revokeTrust(process.env, project);
  else {
    trustProject(process.env, project);
    const { trustOtherAgents } = await import("../tasks/agent-trust.ts");
    files.push(...new Set(trustOtherAgents(project).filter((file) => !files.includes(file))));
  }
  if (json) printJson({ root: project.root, trusted: !revoke, files });
  else if (revoke) print(`${project.root} is no longer trusted.`);
  else if (files.length === 0)
    print(`${project.root} has no settings to trust. Any that are added will need \`remora trust\`.`);
  else print(`These now apply, until they change:\n${files.map((file) => `  ${file}`).join("\n")}`);
}
