import { existsSync, renameSync, rmSync } from "node:fs";
import { errorMessage, type Note, RemoraError } from "@remora/protocol";
import type { FileFacts } from "../analysis/impact/snapshot.ts";
import type { CodeAgent } from "../analysis/model/code-agent.ts";
import { NoteFolder } from "../files/note-folder.ts";
import { AgentTable } from "./agent-table.ts";
import { ContractTable } from "./contract-table.ts";
import type { Database } from "./database.ts";
import { EdgeTable } from "./edge-table.ts";
import { EventTable } from "./event-table.ts";
import { FileTable } from "./file-table.ts";
import { createAgentIds } from "./ids.ts";
import { Memory } from "./memory.ts";
import { INDEX_MIGRATIONS, NOTES_MIGRATIONS } from "./migrations.ts";
import { Notes } from "./notes.ts";
import { copyDatabase, inheritDatabase, openDatabase, openMigrated, tryLock } from "./open.ts";
import { PendingTable } from "./pending-table.ts";
import { ProposalTable } from "./proposal-table.ts";
import { SharedNotes } from "./shared-notes.ts";
import { StagedTable } from "./staged-table.ts";
import type { Storage } from "./storage.ts";
import { SuspectTable } from "./suspect-table.ts";

export interface StoreHooks {
  /** Unix seconds. */
  now(): number;
  notice(message: string): void;
  onDamage(): void;
  beforeStoring(): void;
  onInboxChange(agentId: string): void;
  onNotesChange(agentId: string): void;
}

/** `indexed`: the first index is done. `seeded`: it is a copy that has not been compared with this checkout yet. */
type Flag = "indexed" | "seeded";

/** Everything that a swarm keeps on disk. */
export class Store {
  readonly db: Database;
  readonly files: FileTable;
  readonly agents: AgentTable;
  readonly edges: EdgeTable;
  readonly contracts: ContractTable;
  readonly pending: PendingTable;
  readonly suspects: SuspectTable;
  readonly events: EventTable;
  readonly memory: Memory;
  /** The private ones. `notesOf` gives both kinds. */
  readonly notes: Notes;
  readonly sharedNotes: SharedNotes;
  readonly proposals: ProposalTable;
  readonly staged: StagedTable;
  readonly now: () => number;
  readonly newAgentId = createAgentIds();
  readonly #closers: (() => void)[] = [];

  constructor(storage: Storage & { root: string }, { now, notice, onDamage, beforeStoring, ...hooks }: StoreHooks) {
    const { indexPath, notesPath, seedPath, beforeGit } = storage;
    const unlock = tryLock(`${indexPath}.lock`);
    if (!unlock) {
      throw new RemoraError(
        "index_in_use",
        `Another process has ${indexPath} open. \`remora stop\` ends the project's host.`,
      );
    }
    this.#closers.push(unlock);
    try {
      if (beforeGit) {
        inheritDatabase(beforeGit.notesPath, notesPath);
        inheritDatabase(beforeGit.indexPath, indexPath);
      }
      if (seedPath && !existsSync(indexPath) && existsSync(seedPath)) seed(seedPath, indexPath, notice);
      this.db = openDatabase(indexPath, { migrations: INDEX_MIGRATIONS, notice, onDamage, beforeStoring });
      this.#closers.push(() => this.db.close());
      const notesDb = openDatabase(notesPath, { migrations: NOTES_MIGRATIONS, notice, onDamage, beforeStoring });
      this.#closers.push(() => notesDb.close());
      this.now = now;
      this.files = new FileTable(this.db);
      this.agents = new AgentTable(this.db);
      this.edges = new EdgeTable(this.db);
      this.contracts = new ContractTable(this.db, this.files);
      this.pending = new PendingTable(this.db);
      this.suspects = new SuspectTable(this.db);
      this.events = new EventTable(this.db, now, hooks.onInboxChange);
      this.memory = new Memory(this.db, now);
      this.notes = new Notes(notesDb, this.agents, now, hooks.onNotesChange);
      this.sharedNotes = new SharedNotes(new NoteFolder(storage.root), this, hooks.onNotesChange);
      this.proposals = new ProposalTable(this.db, this.events, now);
      this.staged = new StagedTable(this.db);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** All that is stored of a file. Undefined for one that is gone or skipped. */
  factsOf(path: string, agents = this.agents.liveIn(path)): FileFacts | undefined {
    const [outline, references] = [this.files.parsedOutline(path), this.files.parsedReferences(path)];
    if (outline === undefined || references === undefined) return undefined;
    const errorLine = this.files.get(path)?.errorLine ?? null;
    return { path, agents, outline, references, errorLine };
  }

  /** An agent's notes: the shared ones, then the private ones, each oldest first. */
  notesOf(agent: CodeAgent): Note[] {
    return [...this.sharedNotes.of(agent), ...this.notes.of(agent)];
  }

  flag(name: Flag): boolean {
    return this.db.value("SELECT value FROM meta WHERE key = ?", name) === "1";
  }

  setFlag(name: Flag, value: boolean): void {
    if (this.flag(name) !== value) this.db.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", name, value ? "1" : "0");
  }

  close(): void {
    for (const close of this.#closers.splice(0).reverse()) close();
  }
}

/** Takes ids, the graph and chats from another checkout's index, and leaves that checkout's open work behind. */
function seed(from: string, to: string, notice: (message: string) => void): void {
  const draft = `${to}.seed`;
  try {
    for (const suffix of ["-wal", "-shm"]) rmSync(draft + suffix, { force: true });
    copyDatabase(from, draft);
    const copy = openMigrated(draft, INDEX_MIGRATIONS);
    const openWork = [
      "inbox",
      "events",
      "suspects",
      "superseded",
      "unsettled",
      "activity",
      "proposals",
      "changes",
      "staged",
    ];
    for (const table of openWork) {
      copy.run(`DELETE FROM ${table}`);
    }
    copy.run("INSERT OR REPLACE INTO meta VALUES ('seeded', '1')");
    copy.close();
    renameSync(draft, to);
  } catch (error) {
    rmSync(draft, { force: true });
    notice(`The main checkout's index could not be copied (${errorMessage(error)}), so this one starts afresh.`);
  }
}
