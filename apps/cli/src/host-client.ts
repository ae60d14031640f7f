// @remora/client, bound to the host that is installed beside this CLI.
import {
  SwarmLink as AnySwarmLink,
  connectHost as connectAnyHost,
  type HostChoice,
  type HostProgram,
} from "@remora/client";
import { HOST_SCRIPT } from "./apps.ts";

const ownHost = (): HostProgram => ({ script: HOST_SCRIPT, version: REMORA_VERSION, env: process.env });

export function connectHost(choice?: HostChoice): ReturnType<typeof connectAnyHost> {
  return connectAnyHost(ownHost(), choice);
}

export class SwarmLink extends AnySwarmLink {
  constructor(root: string, worktree?: string) {
    super(ownHost(), root, worktree);
  }
}
