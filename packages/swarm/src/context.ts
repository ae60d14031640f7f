import type { ClientMethods, Config, ParamsOf } from "@remora/protocol";
import type { SourceParser } from "./analysis/syntax/parser.ts";
import type { Checkout } from "./files/checkout.ts";
import type { SessionRecords } from "./store/sessions.ts";
import type { Store } from "./store/store.ts";

export type NotificationName = Exclude<keyof ClientMethods, "editor.apply">;
export type Notify = <M extends NotificationName>(method: M, params: ParamsOf<ClientMethods[M]>) => void;

/** What every part of an open swarm shares. */
export interface Context {
  config: Config;
  env: NodeJS.ProcessEnv;
  store: Store;
  /** What terminal agents have changed here. */
  terminalSessions: SessionRecords;
  checkout: Checkout;
  parser: SourceParser;
  /** Tells every client. */
  notify: Notify;
  notice(message: string): void;
  /** Aborts when the swarm closes. */
  closing: AbortSignal;
}
