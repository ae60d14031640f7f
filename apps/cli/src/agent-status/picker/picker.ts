import { readFileSync } from "node:fs";
import { join } from "node:path";
import { emitKeypressEvents, type Key } from "node:readline";
import { findProject } from "@remora/config";
import type { LiveAgent, LiveStatus } from "@remora/protocol";
import { byUrgency } from "@remora/registry";
import { agentsOf } from "./client.ts";
import { cellsOf, drawPicker, type Row } from "./pick-view.ts";
import type { Seat } from "./seat.ts";

/** Ages and the preview move on this often. */
const REFRESH_MS = 500;
/** The alternate screen, with no cursor and no wrapping; and back. */
const SCREEN = { enter: "\x1b[?1049h\x1b[?25l\x1b[?7l", leave: "\x1b[?7h\x1b[?25h\x1b[?1049l" };

/** The list on this terminal. The selection stays with its agent when the order changes. */
export class Picker {
  /** Undefined if the user closed it. */
  readonly chosen: Promise<LiveAgent | undefined>;
  readonly #seat: Seat;
  readonly #folders: Map<string, string>;
  #all: Row[] = [];
  #selectedId: string | undefined;
  #filter: string | undefined;
  #isOpen = true;

  constructor(seat: Seat, status: LiveStatus, folders: Map<string, string>) {
    this.#folders = folders;
    this.#seat = seat;
    const { stdin, stdout } = process;
    const timer = setInterval(() => this.#draw(), REFRESH_MS);
    this.chosen = new Promise((resolve) => {
      const finish = (agent?: LiveAgent): void => {
        this.#isOpen = false;
        clearInterval(timer);
        stdin.setRawMode(false).removeAllListeners("keypress").pause();
        stdout.write(SCREEN.leave);
        resolve(agent);
      };
      emitKeypressEvents(stdin);
      stdin.setRawMode(true).on("keypress", (_, key: Key) => this.#press(key, finish));
      // Readline waits half a second to tell Esc from the start of a sequence.
      stdin.on("data", (bytes) => this.#isOpen && bytes.toString() === "\x1b" && finish());
    });
    stdout.write(SCREEN.enter);
    this.show(status);
  }

  show(status: LiveStatus): void {
    const agents = agentsOf(status).filter(({ server }) => (server ?? this.#seat.server) === this.#seat.server);
    this.#all = agents.sort(byUrgency).map((agent) => {
      const folder = agent.cwd ?? this.#folders.get(agent.pane ?? "") ?? null;
      return { agent, folder, branch: branchOf(folder) };
    });
    void this.#draw();
  }

  #view(): { rows: Row[]; selected: number } {
    const words = this.#filter?.toLowerCase().split(" ") ?? [];
    const rows = this.#all.filter((row) => words.every((word) => cellsOf(row).join(" ").toLowerCase().includes(word)));
    return {
      rows,
      selected: Math.max(
        0,
        rows.findIndex(({ agent }) => agent.agent_id === this.#selectedId),
      ),
    };
  }

  #press({ name, ctrl, sequence = "" }: Key, finish: (agent?: LiveAgent) => void): void {
    const { rows, selected } = this.#view();
    const isText = this.#filter !== undefined && /^\P{Cc}+$/u.test(sequence);
    const key = isText ? "text" : `${ctrl ? "C-" : ""}${name ?? sequence}`;
    const move = (by: number): unknown => (this.#selectedId = rows.at((selected + by) % rows.length)?.agent.agent_id);
    if (["return", "enter"].includes(key)) finish(rows[selected]?.agent);
    else if (["q", "C-c", "C-d"].includes(key)) finish();
    else if (/^[1-9]$/.test(key) && rows[Number(key) - 1]) finish(rows[Number(key) - 1]?.agent);
    else if (["down", "j", "C-n", "tab"].includes(key)) move(1);
    else if (["up", "k", "C-p"].includes(key)) move(-1);
    else if (key === "/") this.#filter = "";
    else if (key === "text") this.#filter += sequence;
    else if (key === "backspace") this.#filter = this.#filter ? this.#filter.slice(0, -1) : undefined;
    void this.#draw();
  }

  async #draw(): Promise<void> {
    const selectedAgent = ({ rows, selected } = this.#view()): LiveAgent | undefined => rows[selected]?.agent;
    const agent = selectedAgent();
    this.#selectedId = agent?.agent_id;
    const capture = agent?.server && agent.pane ? this.#seat.tmux.run([["capture-pane", "-ep", "-t", agent.pane]]) : "";
    const preview = await Promise.resolve(capture).catch(() => "");
    if (!this.#isOpen || selectedAgent()?.agent_id !== agent?.agent_id) return;
    const { columns: width, rows: height } = process.stdout;
    const note = agent && !capture ? "Its pane is not known." : "";
    const view = { ...this.#view(), preview: preview || note, filter: this.#filter, width, height };
    const lines = drawPicker({ ...view, inColour: !process.env.NO_COLOR });
    // The last column is erased, since all that does not fit in a line is written there.
    const screen = lines.map((line) => `\x1b[2K${line}\x1b[0m\x1b[${width}G\x1b[K`).join("\r\n");
    process.stdout.write(`\x1b[H${screen}\x1b[J`);
  }
}

function branchOf(folder: string | null): string {
  try {
    const gitDir = folder && findProject(folder).git?.dir;
    const head = gitDir ? readFileSync(join(gitDir, "HEAD"), "utf8").trim() : "";
    return /^ref: refs\/heads\/(.+)/.exec(head)?.[1] ?? head.slice(0, 7);
  } catch {
    return "";
  }
}
