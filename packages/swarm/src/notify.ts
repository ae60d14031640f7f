import type { ClientMethods, ParamsOf } from "@remora/protocol";

/** Tells every client. */
export type Notify = <M extends Exclude<keyof ClientMethods, "editor.apply">>(
  method: M,
  params: ParamsOf<ClientMethods[M]>,
) => void;
