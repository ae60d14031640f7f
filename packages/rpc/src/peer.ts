import type { Socket } from "node:net";
import {
  errorCode,
  errorMessage,
  type Method,
  type MethodTable,
  type ParamsOf,
  type ParsedParamsOf,
  RemoraError,
  type ResultOf,
} from "@remora/protocol";
import {
  type CancellationToken,
  CancellationTokenSource,
  createMessageConnection,
  ErrorCodes,
  ResponseError,
} from "vscode-jsonrpc/node";
import { END_OF_INPUT, Transport } from "./transport.ts";

const APPLICATION_ERROR = -32000;
const REQUEST_CANCELLED = -32800;

export interface CallContext {
  /** Aborts on the caller's `$/cancelRequest`. */
  readonly signal: AbortSignal;
}

export type Handlers<T extends MethodTable> = {
  [M in keyof T]: (params: ParsedParamsOf<T[M]>, context: CallContext) => ResultOf<T[M]> | Promise<ResultOf<T[M]>>;
};

export interface PeerOptions<Local extends MethodTable> {
  /** What this side answers. Params are checked against it before a handler sees them. */
  methods: Local;
  handlers: Partial<Handlers<Local>>;
  /** Sees each call first, and throws a RemoraError to refuse it. */
  admit?: (method: string) => void;
  /** Hears of malformed lines, failed notifications and handlers' bugs. */
  onProblem?: (problem: string) => void;
  /** 16 MiB by default. A client raises it to take a large result. */
  maxLineBytes?: number;
}

/** One end of a connection. `Remote` is what the other end answers. */
export interface Peer<Remote extends MethodTable> {
  /** Fails with a RemoraError: the other end's, or `disconnected`. */
  request<M extends keyof Remote & string>(
    method: M,
    params: ParamsOf<Remote[M]>,
    signal?: AbortSignal,
  ): Promise<ResultOf<Remote[M]>>;
  notify<M extends keyof Remote & string>(method: M, params: ParamsOf<Remote[M]>): void;
  /** Resolves when the other end has stopped sending. Replies still owed to it are written all the same. */
  readonly closed: Promise<void>;
  /** Writes what is queued, then closes. */
  close(): void;
}

export function createPeer<Remote extends MethodTable, Local extends MethodTable = MethodTable>(
  socket: Socket,
  options?: PeerOptions<Local>,
): Peer<Remote> {
  const transport = new Transport(socket, options?.onProblem ?? (() => {}), options?.maxLineBytes);
  const connection = createMessageConnection(transport.reader, transport.writer);
  const waiting = new Set<(error: Error) => void>();
  const disconnected = (): Error => new RemoraError("disconnected", "The connection closed before the answer came");
  let isOpen = true;

  connection.onRequest((method, params, token) => dispatch(options, method, params, token));
  const closed = new Promise<void>((resolve) => connection.onNotification(END_OF_INPUT, () => resolve()));
  void closed.then(async () => {
    isOpen = false;
    for (const reject of waiting) reject(disconnected());
    await transport.drained();
    connection.dispose();
    socket.destroySoon();
  });
  connection.listen();

  return {
    closed,
    close: () => socket.destroySoon(),
    notify(method, params) {
      if (isOpen) void connection.sendNotification(method, params);
    },
    request: (method, params, signal) =>
      new Promise((resolve, reject) => {
        if (!isOpen) throw disconnected();
        signal?.throwIfAborted();
        const cancellation = new CancellationTokenSource();
        const cancel = (): void => cancellation.cancel();
        signal?.addEventListener("abort", cancel);
        waiting.add(reject);
        connection
          .sendRequest<{ value: ResultOf<Remote[typeof method]> }>(method, params, cancellation.token)
          .then(
            (reply) => resolve(reply.value),
            (error) => reject(fromWire(error)),
          )
          .finally(() => {
            waiting.delete(reject);
            signal?.removeEventListener("abort", cancel);
          });
      }),
  };
}

async function dispatch<Local extends MethodTable>(
  options: PeerOptions<Local> | undefined,
  name: string,
  wrapped: object | undefined,
  token: CancellationToken,
): Promise<unknown> {
  try {
    options?.admit?.(name);
    const method = options && Object.hasOwn(options.methods, name) ? options.methods[name] : undefined;
    const handler: unknown = options?.handlers[name];
    if (!method || typeof handler !== "function") {
      return new ResponseError(ErrorCodes.MethodNotFound, `There is no method ${JSON.stringify(name.slice(0, 100))}`);
    }
    const parsed = method.params.safeParse(byName(method, wrapped && "value" in wrapped ? wrapped.value : undefined));
    if (parsed.success) return await handler(parsed.data, { signal: signalOf(token) });
    const problems = parsed.error.issues.slice(0, 5).map((issue) => `${issue.path.join(".")}: ${issue.message}`);
    return new ResponseError(ErrorCodes.InvalidParams, `Wrong params for ${name}. ${problems.join("; ")}`);
  } catch (error) {
    if (error instanceof RemoraError) {
      const code = error.code === "cancelled" ? REQUEST_CANCELLED : APPLICATION_ERROR;
      return new ResponseError(code, error.message, { code: error.code });
    }
    options?.onProblem?.(`${name}: ${error instanceof Error ? error.stack : error}`);
    return new ResponseError(ErrorCodes.InternalError, errorMessage(error));
  }
}

function signalOf(token: CancellationToken): AbortSignal {
  const abort = new AbortController();
  const cancel = (): void => abort.abort(new RemoraError("cancelled", "Cancelled"));
  if (token.isCancellationRequested) cancel();
  else token.onCancellationRequested(cancel);
  return abort.signal;
}

function byName(method: Method, params: unknown): unknown {
  if (!Array.isArray(params)) return params ?? {};
  if (params.length > 0 && !method.positional) return params;
  return Object.fromEntries((method.positional ?? []).map((name, index) => [name, params[index]]));
}

function fromWire(error: unknown): RemoraError {
  if (!(error instanceof ResponseError)) return new RemoraError("rpc_failed", errorMessage(error));
  const standard: Record<number, string> = {
    [ErrorCodes.MethodNotFound]: "method_not_found",
    [ErrorCodes.InvalidParams]: "invalid_params",
  };
  return new RemoraError(errorCode(error.data) ?? standard[error.code] ?? "rpc_failed", error.message);
}
