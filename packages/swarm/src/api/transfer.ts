import type { AgentState } from "@remora/protocol";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { parseSelector, selectorOf } from "../analysis/model/selector.ts";
import type { Store } from "../store/store.ts";

/** One page of the state of every agent that has any, in the order of their selectors. */
export function exportStates(
  store: Store,
  page: { limit: number; offset: number },
): { states: AgentState[]; total: number } {
  const notes = store.notes.all();
  const owners = [...store.memory.holders().map((id) => store.agents.get(id)), ...notes.map(({ owner }) => owner)];
  const agents = new Map(owners.flatMap((agent) => (agent ? [[agent.id, agent]] : [])));
  const strays = notes.filter(({ owner }) => !owner).map(({ note }) => note);
  const entries = [
    ...[...agents.values()].map((agent) => ({ selector: selectorOf(agent), make: () => stateOf(store, agent) })),
    ...[...new Set(strays.map((note) => note.selector))].map((selector) => {
      const own = strays.filter((note) => note.selector === selector).map(bareNote);
      return { selector, make: () => ({ notes: own, chat_history: [], inbox: [], connections: [] }) };
    }),
  ].sort((a, b) => a.selector.localeCompare(b.selector));
  const chosen = entries.slice(page.offset, page.offset + page.limit);
  return { states: chosen.map(({ selector, make }) => ({ format: 1, selector, ...make() })), total: entries.length };
}

/** Adds what each agent does not have yet. Notes that match no agent are kept, as an orphan's would be. */
export function importStates(store: Store, states: AgentState[]): { imported: number; unmatched: string[] } {
  const unmatched: string[] = [];
  for (const state of states) {
    const agent = store.agents.at(state.selector);
    const { path, name: qualifiedName = "" } = parseSelector(state.selector);
    const owner = agent ?? { id: `imported:${state.selector}`, path, qualifiedName };
    for (const note of missing(state.notes, store.notes.of(owner), ({ text }) => text)) store.notes.add(owner, note);
    if (!agent) {
      unmatched.push(state.selector);
      continue;
    }
    store.db.durably(() => {
      const chat = missing(
        state.chat_history,
        store.memory.wholeChat(agent.id),
        (each) => `${each.created_at} ${each.content}`,
      );
      for (const message of chat) store.memory.say(agent.id, message, message.created_at);
      // Mail about saves describes the other clone's files, and nothing here would ever withdraw it.
      const letters = state.inbox.filter(({ content }) => content.type === "message");
      const key = ({ created_at, content }: AgentState["inbox"][number]): string => `${created_at} ${content.message}`;
      for (const { read, created_at, ...mail } of missing(letters, store.events.inbox(agent.id), key)) {
        store.events.deliver(agent.id, mail, { read, seen: read, time: created_at });
      }
      const others = state.connections.flatMap((selector) => store.agents.at(selector) ?? []);
      for (const other of others) store.memory.introduce(agent.id, other.id);
    });
  }
  return { imported: states.length - unmatched.length, unmatched };
}

function stateOf(store: Store, agent: CodeAgent): Omit<AgentState, "format" | "selector"> {
  return {
    notes: store.notes.of(agent).map(bareNote),
    chat_history: store.memory.wholeChat(agent.id),
    inbox: store.events.inbox(agent.id).map(({ id: _, ...message }) => message),
    connections: store.memory
      .acquaintances(agent.id)
      .flatMap((id) => store.agents.get(id) ?? [])
      .map(selectorOf),
  };
}

function bareNote({ text, author, updated_at }: AgentState["notes"][number]): AgentState["notes"][number] {
  return { text, author, updated_at };
}

function missing<T>(wanted: T[], held: T[], keyOf: (item: T) => string): T[] {
  const keys = new Set(held.map(keyOf));
  return wanted.filter((item) => !keys.has(keyOf(item)));
}
