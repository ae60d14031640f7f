import type { AgentState, Note } from "@remora/protocol";
import { versionsOf } from "@remora/protocol/internal";
import { groupBy } from "../analysis/identity/likeness.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { selectorOf } from "../analysis/model/selector.ts";
import type { Store } from "../store/store.ts";
import { importNotes } from "./note-import.ts";

/** One page of the state of every agent that has any, in the order of their selectors. Shared notes travel in git. */
export function exportStates(
  store: Store,
  {
    limit,
    offset,
    chats = true,
    mail = true,
  }: { limit: number; offset: number; chats?: boolean | undefined; mail?: boolean | undefined },
): { states: AgentState[]; total: number } {
  const holders = store.memory.holders({ chats, mail }).flatMap((id) => store.agents.get(id) ?? []);
  const agents = groupBy(holders, selectorOf);
  const notes = groupBy(store.notes.all(), ({ note }) => note.selector);
  const deleted = groupBy(store.notes.deleted(), ({ selector }) => selector);
  const selectors = [...new Set([...agents.keys(), ...notes.keys(), ...deleted.keys()])];
  const chosen = selectors.sort((a, b) => a.localeCompare(b)).slice(offset, offset + limit);
  const states = chosen.map((selector): AgentState => {
    const deleted_notes = deleted.get(selector)?.map(({ versions }) => ({ versions }));
    return {
      format: 1,
      selector,
      notes: (notes.get(selector) ?? []).map(({ note }) => exportedNote(store, note)),
      ...(deleted_notes && { deleted_notes }),
      ...memoryOf(store, agents.get(selector) ?? []),
      ...(!chats && { chat_history: [] }),
      ...(!mail && { inbox: [], connections: [] }),
    };
  });
  return { states, total: selectors.length };
}

/** Merges the notes, and adds the chat, the mail and the connections that each agent does not have yet. */
export function importStates(
  store: Store,
  states: AgentState[],
  restore = false,
): { imported: number; unmatched: string[]; left_deleted?: number } {
  const left_deleted = importNotes(store, states, restore);
  const unmatched: string[] = [];
  let imported = 0;
  for (const state of states) {
    const agent = store.agents.at(state.selector);
    if (!agent) {
      const isOnlyDeletions = state.deleted_notes && [state.notes, state.chat_history, state.inbox].flat().length === 0;
      if (!isOnlyDeletions) unmatched.push(state.selector);
      continue;
    }
    imported++;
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
  return { imported, unmatched, ...(left_deleted > 0 && { left_deleted }) };
}

/** Of the agents at one selector: the live one, and orphans that had its name. */
function memoryOf(store: Store, agents: CodeAgent[]): Pick<AgentState, "chat_history" | "inbox" | "connections"> {
  const ids = [...new Set(agents.map(({ id }) => id))];
  return {
    chat_history: ids.flatMap((id) => store.memory.wholeChat(id)),
    inbox: ids.flatMap((id) => store.events.inbox(id)).map(({ id: _, ...message }) => message),
    connections: ids
      .flatMap((id) => store.memory.acquaintances(id))
      .flatMap((id) => store.agents.get(id) ?? [])
      .map(selectorOf),
  };
}

function exportedNote(store: Store, { id, selector, text, author, updated_at }: Note): AgentState["notes"][number] {
  const note = { text, author, updated_at };
  const versions = store.notes.versions(id);
  return versions.join() === versionsOf(selector, note).join() ? note : { ...note, versions };
}

function missing<T>(wanted: T[], held: T[], keyOf: (item: T) => string): T[] {
  const keys = new Set(held.map(keyOf));
  return wanted.filter((item) => !keys.has(keyOf(item)));
}
