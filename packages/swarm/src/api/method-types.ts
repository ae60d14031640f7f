// These types are published. They stand apart, so that the published ones lead to none of the swarm's insides.
import type { HostMethods, ParsedParamsOf, ResultOf, SwarmStatus } from "@remora/protocol";

/** The host's methods that are the swarm's work. The rest concern the host's process and its sockets. */
export type SwarmMethod = Exclude<keyof HostMethods, "client.hello" | "ping" | "host.stop">;

export type SwarmResult<M extends SwarmMethod> = M extends "swarm.status"
  ? SwarmStatus
  : M extends "swarm.index"
    ? SwarmStatus & Pick<ResultOf<HostMethods[M]>, "skipped_files">
    : ResultOf<HostMethods[M]>;

export type SwarmHandlers = {
  [M in SwarmMethod]: (
    params: ParsedParamsOf<HostMethods[M]>,
    call: { signal?: AbortSignal | undefined },
  ) => Promise<SwarmResult<M>>;
};
