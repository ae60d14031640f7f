import { RemoraError } from "@remora/protocol";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { selectorOf } from "../analysis/model/selector.ts";
import type { Session } from "../buffers/session.ts";
import type { Notify } from "../notify.ts";
import type { Scheduler } from "../runner/scheduler.ts";
import { summarise } from "../store/event-table.ts";
import type { Store } from "../store/store.ts";
import { describeAgent } from "./describe.ts";
import type { SwarmHandlers } from "./method-types.ts";

const TOPIC_LENGTH = 100;

export function createChatHandlers(
  { store, scheduler, notify }: { store: Store; scheduler: Scheduler; notify: Notify },
  session: Session,
  find: (selector: string) => Promise<CodeAgent>,
): Pick<SwarmHandlers, "chat.list" | "chat.get" | "chat.clear"> {
  const describe = (agent: CodeAgent) => describeAgent(store, scheduler.status, agent);
  return {
    "chat.list": async ({ limit, offset }) => {
      await session.caughtUp();
      // Code that was never saved has an agent only for the editor that holds it.
      const all = store.memory.chats().flatMap(({ agentId, ...chat }) => {
        const agent = session.agent(agentId);
        return agent ? { agent, ...chat } : [];
      });
      const chats = all.slice(offset, offset + limit).map(({ agent, ...chat }) => ({
        ...chat,
        agent: describe(agent),
        topic: summarise(store.memory.lastAsked(agent.id) ?? "", TOPIC_LENGTH),
      }));
      return { chats, total: all.length };
    },
    "chat.get": async ({ agent_id, ...page }) => {
      const agent = await find(agent_id);
      const question = store.memory.activity(agent.id)?.question ?? null;
      return { agent: describe(agent), ...store.memory.chatPage(agent.id, page), question };
    },
    "chat.clear": async ({ agent_id }) => {
      const agent = await find(agent_id);
      if (scheduler.status(agent.id))
        throw new RemoraError("busy", `${selectorOf(agent)} is taking a turn. Cancel it, or wait for its answer.`);
      const cleared = store.memory.clearChat(agent.id);
      notify("chat.cleared", { agent_id: agent.id });
      notify("agent.status_changed", { agent_id: agent.id, status: describe(agent).status });
      return { cleared };
    },
  };
}
