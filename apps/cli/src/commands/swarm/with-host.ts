import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { HostChoice } from "@remora/client";
import { connectHost } from "../../host-client.ts";
import { warn } from "../../output.ts";

export interface CommonOptions {
  root?: string;
  json?: boolean;
}

export type Host = Awaited<ReturnType<typeof connectHost>> & {
  /** Warns of what the host may have given notice of already. */
  warnOnce(message: string): void;
};

export async function withHost<T>(
  { root }: CommonOptions,
  work: (host: Host) => Promise<T>,
  handlers: HostChoice["handlers"] = {},
): Promise<T> {
  const warned = new Set<string>();
  function warnOnce(message: string): void {
    if (!warned.has(message)) warn(message);
    warned.add(message);
  }
  const host = await connectHost({
    root,
    handlers: { "host.notice": ({ message }) => warnOnce(message), ...handlers },
  });
  try {
    for (const notice of host.notices) warnOnce(notice);
    return await work(Object.assign(host, { warnOnce }));
  } finally {
    host.close();
  }
}

/** A path is taken from the current folder if it names a file of the project there, and else from the root. */
export function fromHere(host: Host, selector: string): string {
  const path = selector.replace(/::.*|(:\d+)+$/s, "");
  const local = resolve(path);
  const isOwn = local === host.root || local.startsWith(`${host.root}/`);
  return isOwn && existsSync(local) ? (relative(host.root, local) || ".") + selector.slice(path.length) : selector;
}

/** The `agent_id` of a method for which the agent is optional. */
export function maybeAgent(host: Host, selector: string | undefined): { agent_id?: string } {
  return selector ? { agent_id: fromHere(host, selector) } : {};
}

/** A selector as one word of a command that the user is shown. An import's has a space in it. */
export function asWord(selector: string): string {
  return /^[\w./:#-]+$/.test(selector) ? selector : `'${selector.replaceAll("'", `'\\''`)}'`;
}
