import { statSync } from "node:fs";
import type { Query } from "@anthropic-ai/claude-agent-sdk";
import { parseDuration } from "@remora/protocol";
import { wholeCharacters } from "@remora/protocol/internal";
import { ClaudeError, type ClaudeEvent } from "../events.ts";
import type { ClaudeOptions } from "./options.ts";
import { ClaudeProcess } from "./process.ts";
import { loadSdk, sdkOptions } from "./sdk.ts";
import { Translator } from "./translate.ts";

/** How long an interrupted Claude Code has to report its cost, and after that to save its session. */
const INTERRUPT_MS = 300;
const SAVE_MS = 80;
/** How long it has to leave by itself once its work is done. */
const LINGER_MS = 1000;

/** Runs headless Claude Code on one prompt. However the iteration ends, every process of the run has ended too. */
export async function* runClaude(options: ClaudeOptions): AsyncGenerator<ClaudeEvent> {
  if (options.cwd !== undefined && !statSync(options.cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new ClaudeError("invalid_options", `Claude Code cannot work in ${options.cwd}, which is not a folder.`);
  }
  const claude = new ClaudeProcess();
  const translator = new Translator(options);
  let query: Query | undefined;
  let stopped: ClaudeError | undefined;
  let thrown: unknown;
  const stop = (reason: ClaudeError): void => {
    if (stopped || translator.isOver) return;
    stopped = reason;
    query?.interrupt().catch(() => {});
    claude.endIn(INTERRUPT_MS);
  };
  let resultTimer: NodeJS.Timeout | undefined;
  const watchForResult = (): void => {
    const expire = (): void => stop(new ClaudeError("timeout", "Claude Code did not end its turn, so it was stopped."));
    if (!translator.awaitsResult) clearTimeout(resultTimer);
    resultTimer = translator.awaitsResult
      ? (resultTimer ?? setTimeout(expire, options.lastWord?.patienceMs))
      : undefined;
  };
  const unwatch = watchForStop(options, stop);
  try {
    const sdk = await loadSdk();
    if (stopped) throw stopped;
    const spawnClaudeCodeProcess = claude.spawn;
    query = sdk.query({
      prompt: wholeCharacters(options.prompt),
      options: { ...sdkOptions(sdk, options), spawnClaudeCodeProcess },
    });
    // Not `for await`, whose early exit would wait for the SDK's own slow shutdown.
    for (let next = await query.next(); !next.done; next = await query.next()) {
      const events = [...translator.read(next.value)];
      watchForResult();
      if (translator.hopeless) stop(translator.hopeless);
      if (translator.isOver) claude.endIn(stopped ? SAVE_MS : LINGER_MS);
      else if (!stopped) claude.keep();
      yield* events;
    }
  } catch (error) {
    if (error instanceof ClaudeError) throw error;
    thrown = error;
  } finally {
    unwatch();
    clearTimeout(resultTimer);
    await claude.end();
    query?.close();
  }
  const outcome = stopped ?? translator.outcome ?? claude.failure(thrown);
  if (outcome instanceof ClaudeError) throw outcome;
  yield outcome;
}

/** Calls `stop` at an abort or at the timeout, until the function that it returns is called. */
function watchForStop({ signal, timeout }: ClaudeOptions, stop: (reason: ClaudeError) => void): () => void {
  const duration = typeof timeout === "number" ? `${Math.ceil(timeout)}ms` : timeout;
  const expire = (): void => stop(new ClaudeError("timeout", `Claude Code did not finish within ${duration}.`));
  const cancel = (): void => stop(new ClaudeError("cancelled", "The run was cancelled.", { cause: signal?.reason }));
  const timer = duration === undefined ? undefined : setTimeout(expire, parseDuration(duration));
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  return () => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  };
}
