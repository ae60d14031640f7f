import { emitKeypressEvents, type Key } from "node:readline";
import { PassThrough } from "node:stream";
import type { LiveAgent, LiveStatus } from "@remora/protocol";
import type { Daemon } from "../client.ts";
import type { Seat } from "../seat.ts";
import { Answering } from "./answering.ts";
import { Background } from "./background.ts";
import { wrapped } from "./request-view.ts";
import { cellsOf, type Row, rowsOf, withRequests } from "./rows.ts";
import { questionOf, TaskAnswer } from "./task-answer.ts";
import { drawPicker } from "./view.ts";

/** Ages, requests and the preview move on this often. */
const REFRESH_MS = 250;
const ESCAPE = 0x1b;
/** The alternate screen, with no cursor, no wrapping and pastes marked; and back. */
const SCREEN = { enter: "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h", leave: "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l" };

/** The list on this terminal. The selection stays with its agent when the order changes. */
export class Picker {
  /** Undefined if the user closed it. */
  readonly chosen: Promise<LiveAgent | undefined>;
  /** Without one, the picker shows no requests. */
  daemon: Daemon | undefined;
  readonly #seat: Seat;
  readonly #folders: Map<string, string>;
  readonly #branches = new Map<string, string>();
  readonly #background = new Background();
  #all: Row[] = [];
  #selectedId: string | undefined;
  #filter: string | undefined;
  /** The selected row as it is on the screen. Only a request that the user has seen can be answered. */
  #drawn: Row | undefined;
  /** It stays until Esc, even when it has ended, so that keys meant for the agent are not taken for the picker's own. */
  #answering: Answering | TaskAnswer | undefined;
  /** Going back to the list loses nothing that was typed for a task. */
  readonly #taskAnswers = new Map<string, TaskAnswer>();
  #draws = { started: 0, shown: 0 };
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
        this.#background.close();
        stdin.setRawMode(false).pause();
        stdout.write(SCREEN.leave);
        resolve(agent);
      };
      // Readline waits to tell Esc from the start of a sequence, and would join it to the next key. So it never gets one.
      const keys = new PassThrough();
      emitKeypressEvents(keys);
      keys.on("keypress", (_, key: Key) => this.#isOpen && this.#press(key, finish));
      stdin.setRawMode(true).on("data", (bytes: Buffer) => {
        if (bytes.some((byte) => byte !== ESCAPE)) keys.write(bytes);
        else for (const _ of bytes) keys.emit("keypress", undefined, { name: "escape" });
      });
    });
    stdout.write(SCREEN.enter);
    this.show(status);
  }

  show(status: LiveStatus): void {
    const selected = this.#all.find(({ agent }) => agent.agent_id === this.#selectedId);
    this.#all = rowsOf(status, this.#seat.server, this.#folders, this.#branches);
    // A task gets a new id in the bar whenever it starts or stops.
    const sameTask =
      selected?.task && this.#all.find((row) => row.agent.agent === "task" && row.folder === selected.folder);
    if (sameTask) this.#selectedId = sameTask.agent.agent_id;
    void this.#draw();
  }

  #view(): { rows: Row[]; selected: number } {
    const words = this.#filter?.toLowerCase().split(" ") ?? [];
    const rows = this.#all.filter((row) => words.every((word) => cellsOf(row).join(" ").toLowerCase().includes(word)));
    const index = rows.findIndex(({ agent }) => agent.agent_id === this.#selectedId);
    return { rows, selected: Math.max(0, index) };
  }

  #press(key: Key, finish: (agent?: LiveAgent) => void): void {
    if (!this.#answering) this.#pressInList(key, finish);
    else if (key.name === "escape" || (key.ctrl && key.name === "c")) this.#answering = undefined;
    else return void this.#answering.press(key).then(() => this.#draw());
    void this.#draw();
  }

  #pressInList({ name, ctrl, sequence = "" }: Key, finish: (agent?: LiveAgent) => void): void {
    const { rows, selected } = this.#view();
    const isText = this.#filter !== undefined && /^\P{Cc}+$/u.test(sequence);
    const key = isText ? "text" : `${ctrl ? "C-" : ""}${name ?? sequence}`;
    const move = (by: number): unknown => (this.#selectedId = rows.at((selected + by) % rows.length)?.agent.agent_id);
    if (["return", "enter"].includes(key)) finish(rows[selected]?.agent);
    else if (["q", "escape", "C-c", "C-d"].includes(key)) finish();
    else if (/^[1-9]$/.test(key) && rows[Number(key) - 1]) finish(rows[Number(key) - 1]?.agent);
    else if (["down", "j", "C-n", "tab"].includes(key)) move(1);
    else if (["up", "k", "C-p"].includes(key)) move(-1);
    else if (["a", "right"].includes(key)) this.#startAnswering();
    else if (key === "/") this.#filter = "";
    else if (key === "text") this.#filter += sequence;
    else if (key === "backspace") this.#filter = this.#filter ? this.#filter.slice(0, -1) : undefined;
  }

  #startAnswering(): void {
    if (!this.#drawn || this.#drawn.agent.agent_id !== this.#selectedId) return;
    const { agent, request, task } = this.#drawn;
    if (task && questionOf(task) !== undefined) {
      const begun = this.#taskAnswers.get(task.id);
      this.#answering = begun?.isFor(task) ? begun : new TaskAnswer(task, agent, () => this.#background.task(task.id));
      this.#taskAnswers.set(task.id, this.#answering);
    } else if (this.daemon && request) this.#answering = new Answering(this.daemon, request);
  }

  async #draw(): Promise<void> {
    if (!this.#isOpen) return;
    const number = ++this.#draws.started;
    this.#all = this.#background.addTo(this.#all);
    const { rows: listed, selected } = this.#view();
    const agent = listed[selected]?.agent;
    this.#selectedId = agent?.agent_id;
    const [rows, preview] = await Promise.all([withRequests(listed, this.daemon), this.#preview(listed[selected])]);
    if (!this.#isOpen || number < this.#draws.shown || this.#selectedId !== agent?.agent_id) return;
    this.#draws.shown = number;
    this.#drawn = rows[selected];
    const answering = this.#answering instanceof Answering ? this.#answering : undefined;
    const taskAnswer = this.#answering instanceof TaskAnswer ? this.#answering : undefined;
    if (answering && answering.request.request_id !== this.#drawn?.request?.request_id) {
      answering.ended ??= "It has moved on.";
    }
    const { columns: width, rows: height } = process.stdout;
    const view = { rows, selected, preview, filter: this.#filter, answering, taskAnswer, width, height };
    const lines = drawPicker({ ...view, inColour: !process.env.NO_COLOR });
    // The last column is erased, since all that does not fit in a line is written there.
    const screen = lines.map((line) => `\x1b[2K${line}\x1b[0m\x1b[${width}G\x1b[K`).join("\r\n");
    process.stdout.write(`\x1b[H${screen}\x1b[J`);
  }

  async #preview(row: Row | undefined): Promise<string> {
    if (!row) return "";
    const { agent, task } = row;
    // The pane that started a detached task shows nothing of it.
    if (task?.detached) return wrapped(`${task.description}\n\n${task.summary}`, process.stdout.columns - 1).join("\n");
    if (!agent.server || !agent.pane) return "Its pane is not known.";
    return this.#seat.tmux.run([["capture-pane", "-ep", "-t", agent.pane]]).catch(() => "");
  }
}
