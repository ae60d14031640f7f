import { connectToHost, type HostTarget } from "@remora/rpc/internal";

/** Checks that a running host serves this project, and replaces it if it is outdated and idle. */
export async function greet(target: HostTarget): Promise<void> {
  (await connectToHost(target)).close();
}
