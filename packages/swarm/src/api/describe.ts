import type { Agent, AgentDetail, AgentStatus, Link, Message } from "@remora/protocol";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { labelOf, selectorOf } from "../analysis/model/selector.ts";
import type { Session } from "../buffers/session.ts";
import type { Neighbour } from "../store/edge-table.ts";
import type { Store } from "../store/store.ts";
import { unreadCallers } from "./unseen-users.ts";

const MAX_LINKS = 50;
const CHAT_LENGTH = 10;

/** The agents that are queued or running. Kept in memory only, so that no crash can leave one running. */
export type Busy = (id: string) => AgentStatus | undefined;

/** Agents as the wire has them. */
export function describeAgents(store: Store, busy: Busy, rows: CodeAgent[]): Agent[] {
  const [unread, waiting] = [store.events.allUnread(), store.memory.waiting()];
  return rows.map((row) => describe(row, busy(row.id), waiting.has(row.id), unread.get(row.id) ?? 0));
}

export function describeAgent(store: Store, busy: Busy, row: CodeAgent): Agent {
  return describe(row, busy(row.id), Boolean(store.memory.activity(row.id)?.question), store.events.unread(row.id));
}

export function describeInDetail(store: Store, busy: Busy, session: Session, row: CodeAgent): AgentDetail {
  const activity = store.memory.activity(row.id);
  const inbox = inboxOf(store, session, row);
  const links = linksOf(store, session, row);
  const { declarations, implementations } = store.contracts.relativesOf(row, MAX_LINKS);
  const contracts = [
    ...declarations.map((other) => link("declaration", other)),
    ...implementations.map((other) => link("implementation", other)),
  ];
  const unchecked = unreadCallers(row);
  const connections = new Map<string, string>();
  for (const { id, name, relation, file_path } of [...links, ...contracts]) {
    const isTaken = (connections.get(name) ?? id) !== id || name === "parent";
    connections.set(
      relation === "parent" ? relation : isTaken ? selectorOf({ path: file_path, qualifiedName: name }) : name,
      id,
    );
  }
  return {
    ...describe(row, busy(row.id), Boolean(activity?.question), inbox.filter(({ read }) => !read).length),
    signature: row.signature,
    last_activated: activity?.time ?? null,
    inbox,
    connections: Object.fromEntries(connections),
    links,
    contracts,
    ...(unchecked.length > 0 && { unchecked }),
    notes: store.notesOf(row),
    chat_history: store.memory.recentChat(row.id, CHAT_LENGTH),
    question: activity?.question ?? null,
  };
}

export function inboxOf(store: Store, session: Session, row: CodeAgent): Message[] {
  return [...store.events.inbox(row.id), ...session.problems.of(row)];
}

export function callerLink(caller: Neighbour): Link {
  return link(caller.isTest ? "test" : "caller", caller);
}

function linksOf(store: Store, session: Session, { id, parentId }: CodeAgent): Link[] {
  const others = (ids: (string | null)[]): Neighbour[] =>
    ids.flatMap((other) => {
      const row = other ? session.agent(other) : undefined;
      return row?.orphaned === null ? { ...row, isTest: Number(row.isTest), certain: 1, line: row.nameLine } : [];
    });
  const callers = store.edges.callers(id, MAX_LINKS);
  const known = [
    ...others([parentId]).map((parent) => link("parent", parent)),
    ...callers.map(callerLink),
    ...store.edges.callees(id, MAX_LINKS).map((callee) => link("callee", callee)),
  ];
  const learned = others(store.memory.acquaintances(id).slice(0, MAX_LINKS)).filter(
    (other) => !known.some((each) => each.id === other.id),
  );
  return [...known, ...learned.map((other) => link("learned", other))];
}

function link<Relation extends string>(
  relation: Relation,
  other: Neighbour,
): Omit<Link, "relation"> & { relation: Relation } {
  return {
    id: other.id,
    name: labelOf(other),
    relation,
    certain: other.certain === 1,
    file_path: other.path,
    line: other.line,
  };
}

function describe(row: CodeAgent, busy: AgentStatus | undefined, isWaiting: boolean, unread: number): Agent {
  return {
    id: row.id,
    name: row.name,
    qualified_name: labelOf(row),
    node_type: row.type,
    file_path: row.path,
    start_line: row.startLine,
    end_line: row.endLine,
    start_column: row.startColumn,
    end_column: row.endColumn,
    name_line: row.nameLine,
    parent_id: row.parentId,
    status: row.orphaned !== null ? "ORPHANED" : (busy ?? (isWaiting ? "WAITING" : "DORMANT")),
    unread,
  };
}
