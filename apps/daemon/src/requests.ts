import { randomUUID } from "node:crypto";
import { boundRequest } from "@remora/bridges";
import type { OpenRequest } from "@remora/protocol/internal";
import type { Registry } from "@remora/registry";

/** A dialog that an agent has open. It is another one as soon as it is another object. */
export interface Dialog {
  text?: string;
}

interface Held extends OpenRequest {
  dialogs: Dialog[];
  /** The process that reads the answer. */
  pid: number | undefined;
}

/** What agents ask. It is kept apart from the registry, so that it reaches no bar, alert, log or list. */
export class Requests {
  readonly #held = new Map<string, Held>();
  readonly #readers = new Map<string, number | undefined>();

  constructor(registry: Registry) {
    registry.onChange(({ id, before, after }) => {
      if (!after) this.#readers.delete(id);
      const hasMoved = after?.pane !== before?.pane || after?.server !== before?.server;
      if (after?.reason !== "permission" && after?.reason !== "question") this.#held.delete(id);
      else if (hasMoved) this.renew(id);
    });
  }

  get(agentId: string): Readonly<Held> | undefined {
    return this.#held.get(agentId);
  }

  /** The process that reads an agent's keys, whether it asks something or not. */
  readerOf(agentId: string): number | undefined {
    return this.#readers.get(agentId);
  }

  /** Takes all of an agent's open dialogs. The request keeps its id for as long as they stay the same. */
  set(agent_id: string, dialogs: Dialog[], pid: number | undefined): void {
    this.#readers.set(agent_id, pid);
    const known = this.#held.get(agent_id);
    const isSame = known?.dialogs.length === dialogs.length && known.dialogs.every((one, at) => one === dialogs[at]);
    if (isSame && known.pid === pid) return;
    if (dialogs.length === 0) return void this.#held.delete(agent_id);
    // Events do not tell which of several dialogs is in front.
    const heading = dialogs.length > 1 ? `${dialogs.length} requests; the pane shows which one is open:\n` : "";
    const text = boundRequest(heading + dialogs.map((dialog) => dialog.text ?? "").join("\n"));
    this.#held.set(agent_id, { agent_id, request_id: randomUUID(), text, dialogs, pid });
  }

  /** Gives the request a new id, so that whoever is answering must look at it again. */
  renew(agentId: string): void {
    const known = this.#held.get(agentId);
    if (known) known.request_id = randomUUID();
  }
}
