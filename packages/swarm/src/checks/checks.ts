import { runShell } from "@remora/guard";
import { type Applied, type Config, errorMessage, parseDuration, RemoraError } from "@remora/protocol";
import type { CheckRun } from "@remora/protocol/internal";
import { groupBy } from "../analysis/identity/likeness.ts";
import type { Problems } from "../buffers/problems.ts";
import type { Checkout } from "../files/checkout.ts";
import type { Indexer } from "../indexing/indexer.ts";
import type { Notify } from "../notify.ts";
import type { Store } from "../store/store.ts";
import { failuresIn } from "./failures.ts";

const SOURCE = "checks";
const READ_OUTPUT = { head: 200_000, tail: 200_000 };
const SHOWN_OUTPUT_CHARACTERS = 12_000;

interface Needs {
  store: Pick<Store, "agents" | "events">;
  checkout: Checkout;
  indexer: Pick<Indexer, "sync">;
  /** Those that every client sees. */
  problems: Problems;
  env: NodeJS.ProcessEnv;
  config(): Config;
  /** Asked before each run, since an accepted edit can itself end the trust. */
  isTrusted(): boolean;
  notify: Notify;
  notice(message: string): void;
  closing: AbortSignal;
}

/** Runs `tasks.checks` on the files as they are saved, and keeps their failures in the inboxes until the next run ends. */
export class Checks {
  readonly #needs: Needs;
  #running: { abort: AbortController; ended: Promise<CheckRun> } | undefined;
  /** The files whose accepted edit is only in a buffer so far. */
  readonly #unsaved = new Set<string>();
  /** The files of the last accept or undo. */
  #edited: string[] = [];
  #last: CheckRun | undefined;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  get isBusy(): boolean {
    return this.#running !== undefined;
  }

  /** A newer run ends an older one, whose caller then gets the newer result. */
  async run(): Promise<CheckRun> {
    const { isTrusted, config, closing } = this.#needs;
    if (!isTrusted())
      throw new RemoraError("untrusted", "Checks run only in a trusted project. Read it, then run `remora trust`.");
    if (config().tasks.checks.length === 0)
      throw new RemoraError("no_checks", "There are no checks. List their commands as tasks.checks in remora.yaml.");
    const abort = new AbortController();
    const earlier = this.#running;
    earlier?.abort.abort();
    const ended = Promise.allSettled([earlier?.ended]).then(() =>
      this.#carryOut(AbortSignal.any([abort.signal, closing])),
    );
    this.#running = { abort, ended };
    for (let current = this.#running; ; current = this.#running) {
      const [result] = await Promise.allSettled([current.ended]);
      if (this.#running && this.#running !== current) continue;
      this.#running = undefined;
      if (result.status === "rejected") throw result.reason;
      return result.value;
    }
  }

  /** After an accept or an undo. An edit that is in a buffer is checked once that is saved. */
  noteApplied({ files }: Applied): void {
    if (files.length === 0) return;
    this.#edited = files.map(({ path }) => path);
    for (const { path, saved } of files) if (!saved) this.#unsaved.add(path);
    if (files.every(({ saved }) => saved)) this.#runIfWanted();
  }

  /** An editor has saved a file. While checks fail, that may be the fix. */
  noteSave(path: string): void {
    const mayBeFix = this.#last?.passed === false && [...this.#edited, ...this.#failingPaths()].includes(path);
    if (this.#unsaved.delete(path) || mayBeFix) this.#runIfWanted();
  }

  async idle(): Promise<void> {
    await Promise.allSettled([this.#running?.ended]);
  }

  #runIfWanted(): void {
    const { config, notice, closing } = this.#needs;
    const { swarm, tasks } = config();
    if (!swarm.check_after_accept || tasks.checks.length === 0) return;
    this.run().catch((error) => closing.aborted || notice(`The checks did not run. ${errorMessage(error)}`));
  }

  async #carryOut(signal: AbortSignal): Promise<CheckRun> {
    const { checkout, indexer, config, env, notify } = this.#needs;
    const { checks, command_timeout: limit } = config().tasks;
    const note = `Stopped after ${limit}, the limit of tasks.command_timeout`;
    const failed: CheckRun["failed"] = [];
    for (const command of checks) {
      const { exitCode, output } = await runShell(command, {
        cwd: checkout.root,
        env: { ...env, PWD: checkout.root },
        signal,
        timeout: { milliseconds: parseDuration(limit), note },
        keep: READ_OUTPUT,
      });
      if (exitCode === 0) continue;
      const places = failuresIn(output, await checkout.files(), (path) => checkout.canonicalIfInside(path));
      failed.push({ command, output: Buffer.from(output.slice(-SHOWN_OUTPUT_CHARACTERS)).toString(), places });
    }
    const run = { passed: failed.length === 0, failed };
    if (!run.passed) await indexer.sync([...new Set(placesOf(run).map(({ path }) => path))]);
    signal.throwIfAborted();
    this.#deliver(run);
    notify("checks.finished", run);
    return run;
  }

  #deliver(run: CheckRun): void {
    const { store, problems, notify } = this.#needs;
    const byPath = groupBy(placesOf(run), ({ path }) => path);
    for (const path of new Set([...this.#failingPaths(), ...byPath.keys()])) {
      for (const agent_id of problems.set(path, SOURCE, byPath.get(path) ?? [], store.agents.liveIn(path)))
        notify("agent.inbox_updated", { agent_id, count: store.events.unread(agent_id) });
    }
    this.#last = run;
  }

  #failingPaths(): string[] {
    return this.#last ? placesOf(this.#last).map(({ path }) => path) : [];
  }
}

function placesOf({ failed }: CheckRun) {
  return failed.flatMap(({ places }) => places);
}
