import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { DriverEvent, ToolUse } from "../driver.ts";
import type { AcpAgent } from "./agent.ts";
import { type Described, describeCall, failureOf } from "./tool-call.ts";

/** Turns the pieces that an agent streams in one turn into whole events. */
export class Transcript {
  /** The session's cost so far. */
  usd: number;
  readonly #agent: AcpAgent;
  readonly #cwd: string;
  readonly #emit: (event: DriverEvent) => void;
  readonly #calls = new Map<string, ToolCallUpdate>();
  /** A pending call may still lack its input, so its event waits. */
  readonly #unannounced = new Set<string>();
  #text = "";
  #messageId: string | null | undefined;

  constructor(agent: AcpAgent, cwd: string, usd: number, emit: (event: DriverEvent) => void) {
    this.#agent = agent;
    this.#cwd = cwd;
    this.usd = usd;
    this.#emit = emit;
  }

  get callCount(): number {
    return this.#calls.size;
  }

  get completedCalls(): ToolUse[] {
    return [...this.#calls.values()]
      .filter(({ status }) => status === "completed")
      .map((call) => this.#describe(call))
      .map(({ name, paths, command }) => ({ name, paths, command }));
  }

  read(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        if (update.messageId !== this.#messageId) this.flush();
        this.#messageId = update.messageId;
        if (update.content.type === "text") this.#text += update.content.text;
        break;
      case "tool_call":
      case "tool_call_update": {
        const call = this.#merge(update);
        if ((call.status ?? "pending") !== "pending") this.#announce(call);
        if (update.status === "failed")
          this.#emit({ type: "tool_error", name: this.#describe(call).name, message: failureOf(call) });
        break;
      }
      case "usage_update": {
        if (update.cost?.currency !== "USD") break;
        const total = update.cost.amount;
        // The total carries over from a continued session, unless the agent counts afresh.
        this.#emit({ type: "cost", usd: total >= this.usd ? total - this.usd : total });
        this.usd = total;
        break;
      }
      case "notice":
        this.#emit({ type: "notice", message: [update.title, update.description].filter(Boolean).join(": ") });
        break;
    }
  }

  /** All that is known of the call that the agent asks permission for. */
  asked(update: ToolCallUpdate): Described {
    const call = this.#merge(update);
    this.#announce(call);
    return this.#describe(call);
  }

  /** Ends the block of text that is under way. */
  flush(): void {
    for (const call of this.#calls.values()) this.#announce(call);
    if (this.#text.trim() !== "") this.#emit({ type: "text", text: this.#text });
    this.#text = "";
  }

  #merge(update: ToolCallUpdate): ToolCallUpdate {
    const { toolCallId } = update;
    const known = this.#calls.get(toolCallId);
    if (!known) {
      if (this.#text !== "") this.flush();
      this.#unannounced.add(toolCallId);
    }
    const changes = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const call = { ...known, ...Object.fromEntries(changes), toolCallId };
    this.#calls.set(toolCallId, call);
    return call;
  }

  #announce(call: ToolCallUpdate): void {
    if (!this.#unannounced.delete(call.toolCallId)) return;
    const { name, detail } = this.#describe(call);
    this.#emit({ type: "tool_call", name, detail, bySubagent: false });
  }

  #describe(call: ToolCallUpdate): Described {
    return describeCall(this.#agent.complete?.(call) ?? call, this.#cwd);
  }
}
