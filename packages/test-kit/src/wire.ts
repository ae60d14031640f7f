import { once } from "node:events";
import { createConnection, type NetConnectOpts, type Socket } from "node:net";

type Json = ReturnType<typeof JSON.parse>;

/** A client that shares no code with the product, as a user's script would be. */
export class Wire {
  /** Every line that came, parsed. */
  readonly received: Json[] = [];
  readonly socket: Socket;
  readonly closed: Promise<unknown>;
  readonly #waiting = new Map<string, (reply: Json) => void>();
  #calls = 0;

  private constructor(socket: Socket, keepsLines: boolean) {
    this.socket = socket;
    this.closed = new Promise((resolve) => socket.on("close", resolve));
    let rest = "";
    socket.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = chunk.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      for (const message of lines.map((line) => JSON.parse(line))) {
        if (keepsLines) this.received.push(message);
        this.#waiting.get(message.id)?.(message);
      }
    });
    socket.on("error", () => {});
    socket.on("close", () => {
      for (const answer of this.#waiting.values()) answer({ error: { message: "The connection closed", code: 0 } });
    });
  }

  static async open(address: string | NetConnectOpts, { keepsLines = true } = {}): Promise<Wire> {
    const socket = createConnection(typeof address === "string" ? { path: address } : address);
    await once(socket, "connect");
    return new Wire(socket, keepsLines);
  }

  /** Gives the result, or throws an Error with the reply's `code` and `data`. */
  async call(method: string, params: unknown = {}): Promise<Json> {
    if (this.socket.destroyed) throw Object.assign(new Error("The connection closed"), { code: 0 });
    const id = `call-${++this.#calls}`;
    const answered = new Promise<Json>((resolve) => this.#waiting.set(id, resolve));
    this.send({ jsonrpc: "2.0", id, method, params });
    const { result, error } = await answered;
    this.#waiting.delete(id);
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  send(message: unknown): void {
    this.socket.write(`${JSON.stringify(message)}\n`);
  }
}
