import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { type AgentState, hostMethods } from "@remora/protocol";
import { groupBy } from "../analysis/identity/likeness.ts";
import { DamagedDatabase, type UncheckedRow } from "../store/damaged-database.ts";
import { salvageList } from "../store/failures.ts";
import type { Store } from "../store/store.ts";
import { importStates } from "./transfer.ts";

const EMPTY = { format: 1 as const, notes: [], chat_history: [], inbox: [], connections: [] };

/**
 * Imports the notes, chats and messages that can still be read from the set-aside copies of a database, which
 * are damaged or date from before `git init`. The index must be whole, because they find their agents by selector.
 * If it is cut short, the next start does it again.
 */
export function salvage(store: Store, path: string, notice: (message: string) => void): void {
  const list = salvageList(path);
  if (!existsSync(list)) return;
  const copies = (readFileSync(list, "utf8").match(/.+/g) ?? []).map((name) => join(dirname(path), name));
  for (const copy of copies.filter((each) => existsSync(each))) {
    const states = readStates(copy);
    const unmatched = new Set(importStates(store, states).unmatched);
    const placed = states.filter(({ selector }) => !unmatched.has(selector));
    const counts = Object.entries({
      note: states.flatMap((state) => state.notes).length,
      "chat message": placed.flatMap((state) => state.chat_history).length,
      "inbox message": placed.flatMap((state) => state.inbox).length,
    }).flatMap(([noun, count]) => (count === 0 ? [] : `${count} ${noun}${count === 1 ? "" : "s"}`));
    const outcome = counts.length > 0 ? counts.join(", ") : "nothing";
    if (/\.damaged-\d+$/.test(copy)) {
      notice(`Recovered ${outcome} from a damaged database. \`sqlite3 FILE .recover\` may read the rest of ${copy}.`);
    } else if (counts.length > 0) notice(`Took over ${outcome} from the time when this folder was not in git.`);
  }
  rmSync(list, { force: true });
}

/** Undefined for a note that has none stored, or garbled ones. */
function versionsIn({ versions }: UncheckedRow): string[] | undefined {
  return typeof versions === "string" ? versions.match(/\w+/g)?.slice() : undefined;
}

function readStates(path: string): AgentState[] {
  const old = new DamagedDatabase(path);
  const found = [
    ...old.rows("notes").map((note) => ({ selector: note.selector, notes: [{ ...note, versions: versionsIn(note) }] })),
    ...old.rows("chats").map(({ agentId, role, content, time }) => ({
      selector: old.selectorOf(agentId),
      chat_history: [{ role, content, created_at: time }],
    })),
    // Mail with a topic is about saves, and belongs to the graph that is gone.
    ...old
      .rows("inbox")
      .filter(({ topic }) => topic === null)
      .map(({ seq, agentId, read }) => ({
        selector: old.selectorOf(agentId),
        inbox: [{ ...old.message(seq), read: read === 1 }],
      })),
  ];
  old.close();
  // Each row is checked alone, so that a garbled one costs no other.
  const { params } = hostMethods["swarm.import"];
  const valid = found.flatMap((state) => params.safeParse({ states: [{ ...EMPTY, ...state }] }).data?.states ?? []);
  return [...groupBy(valid, (state) => state.selector)].map(([selector, parts]) => ({
    ...EMPTY,
    selector,
    notes: parts.flatMap((part) => part.notes),
    chat_history: parts.flatMap((part) => part.chat_history),
    inbox: parts.flatMap((part) => part.inbox),
  }));
}
