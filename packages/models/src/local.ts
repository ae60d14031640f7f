import { errorCode, type ModelBackend, RemoraError } from "@remora/protocol";
import { createOpenAiBackend } from "@remora/swarm";
import { WHERE } from "@remora/swarm/internal";
import { type LocalOptions, startLlamaServer } from "./llama-server.ts";

/** One life of the server, from the moment it is asked for. */
interface Run {
  backend: Promise<ModelBackend>;
  stop(): Promise<void>;
}

/** Runs turns on a llama.cpp server that starts with the first of them and stops when idle. It downloads nothing. */
export function createLocalBackend(options: LocalOptions): ModelBackend {
  let run: Run | undefined;
  let turns = 0;
  let idle: NodeJS.Timeout | undefined;

  function start(): Run {
    const controller = new AbortController();
    const starting = startLlamaServer(options, { mayDownload: false, signal: controller.signal });
    const ended = starting.then(({ exited }) => exited).catch(() => {});
    const started: Run = {
      backend: starting.then(({ config }) => createOpenAiBackend(config)),
      async stop() {
        controller.abort(new RemoraError("cancelled", "The local model was stopped while it loaded."));
        await (await starting.catch(() => undefined))?.stop();
      },
    };
    started.backend.catch(() => {});
    void ended.then(() => {
      if (run === started) run = undefined;
    });
    return started;
  }

  async function close(): Promise<void> {
    clearTimeout(idle);
    const stopping = run;
    run = undefined;
    await stopping?.stop();
  }

  return {
    async *runTurn(request) {
      request.signal.throwIfAborted();
      clearTimeout(idle);
      turns++;
      try {
        const isCold = !run;
        run ??= start();
        const { backend } = run;
        if (isCold) yield { type: "notice", message: `Loading ${options.config.local_model.split("/").at(-1)}…` };
        yield* (await unlessAborted(backend, request.signal)).runTurn(request);
      } catch (error) {
        if (errorCode(error) !== "model_unreachable") throw error;
        const advice = `Try again. If memory is short, lower model.local_context_tokens ${WHERE}.`;
        throw new RemoraError("llama_failed", `The local model's server has stopped. ${advice}`);
      } finally {
        if (--turns === 0)
          idle = setTimeout(close, Math.min(options.config.local_idle_seconds * 1000, 2 ** 31 - 1)).unref();
      }
    },
    close,
  };
}

/** Makes sure that the model loads. With `mayDownload`, which takes the user's yes, llama.cpp first fetches it. */
export async function loadLocalModel(options: LocalOptions, { mayDownload }: { mayDownload: boolean }): Promise<void> {
  const server = await startLlamaServer(options, { mayDownload });
  await server.stop();
}

/** A cancelled turn stops waiting, and the server goes on loading for the next. */
function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
