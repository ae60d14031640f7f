// These types are published. They stand apart, so that the published ones lead to none of the swarm's insides.
import type { ClientMethods, ParamsOf, ResultOf } from "@remora/protocol";
import type { Notify } from "../notify.ts";

type Apply = ClientMethods["editor.apply"];

/** The other end of a session. */
export interface Client {
  notify?: Notify;
  /** An editor's way to change its buffers. Needed by a client that sends `buffer.update` and accepts proposals. */
  apply?(params: ParamsOf<Apply>): Promise<ResultOf<Apply>>;
}
