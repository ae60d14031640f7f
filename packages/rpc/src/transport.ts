import { isUtf8 } from "node:buffer";
import type { Socket } from "node:net";
import { errorMessage } from "@remora/protocol";
import { wholeJson } from "@remora/protocol/internal";
import {
  AbstractMessageReader,
  AbstractMessageWriter,
  type DataCallback,
  type Disposable,
  ErrorCodes,
  Message,
  type NotificationMessage,
  type RequestMessage,
  type ResponseMessage,
} from "vscode-jsonrpc/node";
import { createLineSplitter, MAX_LINE_BYTES } from "./lines.ts";

/** Queued behind the last message, so that whatever arrived before the end of input is handled first. */
export const END_OF_INPUT = "$/endOfInput";
const CANCEL = "$/cancelRequest";
/** A client that lets this much pile up has stopped reading, and is dropped. */
const MAX_BACKLOG_BYTES = 4 * MAX_LINE_BYTES;

/** The replies owed for one line. */
interface Exchange {
  isBatch: boolean;
  open: number;
  replies: string[];
}

interface Call {
  /** The caller's id as JSON, or undefined for a notification. */
  id: string | undefined;
  method: string;
  exchange: Exchange;
}

/**
 * NDJSON for vscode-jsonrpc, with the parts of JSON-RPC 2.0 that the library lacks: batches, any legal id and
 * replies to invalid input. Each incoming call or notification reaches the library as a request with a fresh number
 * and its params in `{value}`, and the reply is translated back here.
 */
export class Transport {
  readonly reader = new Reader();
  readonly writer = new Writer((message) => this.#send(message));
  readonly #socket: Socket;
  readonly #onInvalid: (problem: string) => void;
  readonly #calls = new Map<number, Call>();
  #nextId = 1;
  #inputEnded = false;
  #onDrained: (() => void) | undefined;

  constructor(socket: Socket, onInvalid: (problem: string) => void, maxLineBytes = MAX_LINE_BYTES) {
    this.#socket = socket;
    this.#onInvalid = onInvalid;
    const lines = createLineSplitter(
      (line) => this.#readLine(line),
      () => this.#write(this.#refuse(ErrorCodes.InvalidRequest, "The line is over the limit of 16 MiB")),
      maxLineBytes,
    );
    const endInput = (): void => {
      if (this.#inputEnded) return;
      this.#inputEnded = true;
      lines.end();
      this.reader.deliver({ jsonrpc: "2.0", method: END_OF_INPUT });
    };
    socket.on("data", lines.push).on("end", endInput).on("close", endInput);
    // Every error is followed by "close".
    socket.on("error", () => {});
  }

  /** Resolves once every call that came in has been answered. */
  drained(): Promise<void> {
    return new Promise((resolve) => {
      if (this.#calls.size === 0) resolve();
      else this.#onDrained = resolve;
    });
  }

  #readLine(bytes: Buffer): void {
    const line = bytes.toString().trim();
    if (line === "") return;
    let parsed: unknown;
    try {
      if (!isUtf8(bytes)) throw new Error("it is not UTF-8");
      parsed = JSON.parse(line);
    } catch (error) {
      // V8 quotes the input, which may hold a secret.
      const cause = errorMessage(error).replace(/, (\.\.\.)?".*/s, "");
      this.#write(this.#refuse(ErrorCodes.ParseError, `The line is not JSON: ${cause}`));
      return;
    }
    const isBatch = Array.isArray(parsed) && parsed.length > 0;
    const exchange: Exchange = { isBatch, open: 0, replies: [] };
    for (const item of Array.isArray(parsed) && isBatch ? parsed : [parsed]) this.#readItem(item, exchange, line);
    this.#finish(exchange);
  }

  #readItem(item: unknown, exchange: Exchange, line: string): void {
    const { jsonrpc = "2.0", id, method, params, result, error } = isObject(item) ? item : {};
    if (method === undefined && (result !== undefined || error !== undefined)) {
      this.#readResponse(id, result, error);
      return;
    }
    const hasLegalId = id === undefined || id === null || typeof id === "string" || typeof id === "number";
    const callerId = id === undefined || !hasLegalId ? undefined : idAsJson(id, line);
    const hasLegalParams = params === undefined || typeof params === "object";
    if (typeof method !== "string" || jsonrpc !== "2.0" || !hasLegalId || !hasLegalParams) {
      const problem = 'Expected a JSON-RPC 2.0 request, such as {"id": 1, "method": "ping", "params": {}}';
      exchange.replies.push(this.#refuse(ErrorCodes.InvalidRequest, problem, callerId));
      return;
    }
    if (method === CANCEL) {
      this.#cancel(idAsJson(isObject(params) ? params.id : null, line));
      if (callerId !== undefined) exchange.replies.push(`{"jsonrpc":"2.0","id":${callerId},"result":null}`);
      return;
    }
    const ownId = this.#nextId++;
    exchange.open++;
    this.#calls.set(ownId, { id: callerId, method, exchange });
    this.reader.deliver({ jsonrpc: "2.0", id: ownId, method, params: { value: params } });
  }

  #readResponse(id: unknown, result: unknown, error: unknown): void {
    if (typeof id !== "number") return;
    if (!isObject(error)) {
      this.reader.deliver({ jsonrpc: "2.0", id, result: { value: result } });
      return;
    }
    const failure = { code: Number(error.code), message: String(error.message), data: error.data };
    this.reader.deliver({ jsonrpc: "2.0", id, error: failure });
  }

  #cancel(callerId: string): void {
    for (const [id, call] of this.#calls) {
      if (call.id === callerId) this.reader.deliver({ jsonrpc: "2.0", method: CANCEL, params: { id } });
    }
  }

  #send(message: Message): void {
    if (!Message.isResponse(message)) {
      this.#write(wholeJson(message));
      return;
    }
    const call = this.#calls.get(Number(message.id));
    if (!call) return;
    const { error, result } = message;
    if (call.id !== undefined) {
      const outcome = error ? `"error":${wholeJson(error)}` : `"result":${wholeJson(result)}`;
      call.exchange.replies.push(`{"jsonrpc":"2.0","id":${call.id},${outcome}}`);
    } else if (error) {
      this.#onInvalid(`${call.method.slice(0, 100)}: ${error.message}`);
    }
    this.#calls.delete(Number(message.id));
    call.exchange.open--;
    this.#finish(call.exchange);
    if (this.#calls.size === 0) this.#onDrained?.();
  }

  #finish({ isBatch, open, replies }: Exchange): void {
    if (open > 0 || replies.length === 0) return;
    this.#write(isBatch ? `[${replies.join(",")}]` : replies.join(""));
  }

  #refuse(code: number, message: string, id = "null"): string {
    this.#onInvalid(message);
    return `{"jsonrpc":"2.0","id":${id},"error":${JSON.stringify({ code, message })}}`;
  }

  #write(line: string): void {
    if (!this.#socket.writable) return;
    if (this.#socket.writableLength > MAX_BACKLOG_BYTES) this.#socket.destroy();
    else this.#socket.write(`${line}\n`);
  }
}

class Reader extends AbstractMessageReader {
  deliver: (message: RequestMessage | NotificationMessage | ResponseMessage) => void = () => {};

  listen(callback: DataCallback): Disposable {
    this.deliver = callback;
    return { dispose: () => {} };
  }
}

class Writer extends AbstractMessageWriter {
  readonly #send: (message: Message) => void;

  constructor(send: (message: Message) => void) {
    super();
    this.#send = send;
  }

  async write(message: Message): Promise<void> {
    this.#send(message);
  }

  end(): void {}
}

/** A number too long for a double is taken from the line, so that the caller gets back the digits that it sent. */
function idAsJson(id: unknown, line: string): string {
  if (typeof id !== "number" || Number.isSafeInteger(id)) return JSON.stringify(id ?? null);
  const written = [...line.matchAll(/"id"\s*:\s*(-?\d[\d.eE+-]*)/g)].find((match) => Number(match[1]) === id);
  return written?.[1] ?? JSON.stringify(id);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
