import { Reaper } from "@remora/bridges";
import type { ParsedParamsOf, StatusMethods } from "@remora/protocol";
import type { NewAgent, Registry } from "@remora/registry";
import { serverOf } from "@remora/tmux/internal";

/** For an agent's own session that has neither pane nor process to end it. */
const EXPIRY_MS = 10 * 60_000;

export interface LeaseTerms {
  /** Candidates for the agent's process, nearest first. Left out, the lease keeps the one it has. */
  processes?: number[];
  /** Whether it expires while it has neither pane nor process. */
  expires: boolean;
  /** Ends only when it is unregistered. */
  pinned?: boolean;
}

/** The agents that hold no connection. */
export class Leases {
  readonly #registry: Registry;
  readonly #ids = new Map<string, string>();
  readonly #leases = new Map<string, { key: string; pinned: boolean; hasProcess: boolean }>();
  readonly #reaper = new Reaper((id) => this.lapse(id));

  constructor(registry: Registry) {
    this.#registry = registry;
    registry.onChange(({ id, after }) => {
      const lease = this.#leases.get(id);
      if (after || !lease) return;
      this.#ids.delete(lease.key);
      this.#leases.delete(id);
      this.#reaper.forget(id);
    });
  }

  get size(): number {
    return this.#leases.size;
  }

  /** The `upsert` method. */
  upsert({ key, pid, pinned, tmux, state, ...params }: ParsedParamsOf<StatusMethods["upsert"]>): string {
    const { agent, session, cwd = null, reason = null } = params;
    const pane = params.pane || null;
    const server = serverOf(tmux);
    // Outside tmux, a pane's name may be unique only within its session.
    const identity = key ? [agent, key] : [agent, server, pane, server && pane?.startsWith("%") ? null : session];
    const current = this.#registry.get(this.find(identity) ?? "");
    const status = state || !current ? { state: state ?? "idle", reason } : current;
    const fields = { agent, session, pane, server, cwd, state: status.state, reason: status.reason };
    return this.hold(identity, fields, { processes: pid ? [pid] : undefined, expires: Boolean(key), pinned });
  }

  find(identity: unknown[]): string | undefined {
    return this.#ids.get(JSON.stringify(identity));
  }

  /** Makes the lease with that identity, or changes it. Returns its agent's id. */
  hold(identity: unknown[], fields: NewAgent, { processes, expires, pinned = false }: LeaseTerms): string {
    const current = this.#registry.get(this.find(identity) ?? "");
    const id = current?.agent_id ?? this.#registry.add(fields);
    const lease = this.#leases.get(id) ?? { key: JSON.stringify(identity), pinned, hasProcess: false };
    lease.pinned ||= pinned;
    this.#ids.set(lease.key, id);
    this.#leases.set(id, lease);
    const hasPane = Boolean(fields.server && fields.pane);
    // While it stays in its pane, it keeps the session that tmux named.
    const hasStayed = hasPane && current?.server === fields.server && current?.pane === fields.pane;
    if (current) this.#registry.update(id, hasStayed ? { ...fields, session: current.session } : fields);

    if (processes) lease.hasProcess = processes.length > 0;
    if (processes?.length) this.#reaper.follow(id, processes);
    else if (!lease.hasProcess && expires && !hasPane) this.#reaper.expire(id, EXPIRY_MS);
    else if (!lease.hasProcess) this.#reaper.forget(id);
    return id;
  }

  /** Its pane has closed, its process has died or its time is up. Connected and pinned agents stay. */
  lapse(id: string): void {
    if (this.#leases.get(id)?.pinned === false) this.#registry.remove(id);
  }
}
