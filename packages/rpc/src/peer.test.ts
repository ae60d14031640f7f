import { RemoraError } from "@remora/protocol";
import { sandbox } from "@remora/test-kit/vitest";
import { Wire } from "@remora/test-kit/wire";
import fc from "fast-check";
import { expect, it } from "vitest";
import * as z from "zod";
import { connect, createPeer } from "./index.ts";
import { createLineSplitter, listenAlone } from "./internal.ts";

const methods = {
  echo: { summary: "", params: z.object({ text: z.string() }), positional: ["text"], result: z.string() },
  wait: { summary: "", params: z.object({}), result: z.string() },
  fail: { summary: "", params: z.object({}), result: z.string() },
};
const handlers = {
  echo: async ({ text }) => text,
  wait: (_, { signal }) =>
    new Promise((_, reject) =>
      signal.aborted ? reject(signal.reason) : signal.addEventListener("abort", () => reject(signal.reason)),
    ),
  fail: () => Promise.reject(new RemoraError("no_luck", "Try again tomorrow")),
};

async function server() {
  const box = sandbox();
  const path = `${box.dir}/test.sock`;
  const listener = await listenAlone(path, (socket) => createPeer(socket, { methods, handlers }));
  box.defer(() => listener.close());
  const wire = await Wire.open(path);
  const exchange = async (line) => {
    const count = wire.received.length;
    wire.socket.write(line);
    wire.socket.write("\n");
    await expect.poll(() => wire.received.length).toBe(count + 1);
    return wire.received.at(-1);
  };
  return { path, wire, exchange };
}

it.each([
  ["{not json", { id: null, error: { code: -32700 } }],
  [Buffer.from('{"id":1,"method":"echo","params":["\xff"]}', "latin1"), { error: { code: -32700 } }],
  ["[]", { id: null, error: { code: -32600 } }],
  ["7", { id: null, error: { code: -32600 } }],
  ['{"id":3,"method":5}', { id: 3, error: { code: -32600 } }],
  ['{"id":{},"method":"echo"}', { id: null, error: { code: -32600 } }],
  ['{"id":1,"method":"toString"}', { id: 1, error: { code: -32601 } }],
  ['{"id":1,"method":"echo","params":{"text":1}}', { id: 1, error: { code: -32602 } }],
  ['{"id":1,"method":"fail"}', { error: { code: -32000, message: "Try again tomorrow", data: { code: "no_luck" } } }],
  ['{"id":null,"method":"echo","params":["a\u2028b"]}\r', { jsonrpc: "2.0", id: null, result: "a\u2028b" }],
])("answers %s and lives on", async (line, reply) => {
  const { exchange, wire } = await server();
  expect(await exchange(line)).toMatchObject(reply);
  expect(await wire.call("echo", { text: "still here" })).toBe("still here");
});

it("answers a batch in one line, with ids told apart and notifications left out", async () => {
  const { exchange } = await server();
  const echo = (id, text) => ({ id, method: "echo", params: [text] });
  const replies = await exchange(JSON.stringify([echo(1, "number"), echo("1", "string"), echo(undefined, "quiet"), 5]));
  expect(replies.map(({ id, result, error }) => [id, result ?? error.code])).toEqual([
    [null, -32600],
    [1, "number"],
    ["1", "string"],
  ]);
});

it("gives back an id that is too long for a double", async () => {
  const { wire, exchange } = await server();
  let raw = "";
  wire.socket.on("data", (chunk) => (raw += chunk));
  await exchange('{"id":12345678901234567891,"method":"echo","params":["x"]}');
  expect(raw).toContain('"id":12345678901234567891,');
});

it("takes a large message, and refuses a line over 16 MiB", async () => {
  const { wire, exchange } = await server();
  const text = "é😀".repeat(1_000_000);
  expect((await wire.call("echo", { text })) === text).toBe(true);
  expect((await exchange("x".repeat(17 * 1024 * 1024))).error.message).toContain("16 MiB");
  expect(await wire.call("echo", ["after"])).toBe("after");
});

it("answers a client that has closed its own side", async () => {
  const { wire } = await server();
  wire.socket.end('{"id":1,"method":"echo","params":["last"]}');
  await wire.closed;
  expect(wire.received).toMatchObject([{ result: "last" }]);
});

it("cancels one request while it serves others", async () => {
  const { wire, exchange } = await server();
  wire.send({ id: "slow", method: "wait" });
  expect(await wire.call("echo", ["meanwhile"])).toBe("meanwhile");
  expect(await exchange('{"method":"$/cancelRequest","params":{"id":"slow"}}')).toMatchObject({
    id: "slow",
    error: { code: -32800 },
  });
});

it("gives a peer typed errors, for a failure, a cancel and a closed connection", async () => {
  const socket = await connect((await server()).path);
  const peer = createPeer(socket);
  await expect(peer.request("fail", {})).rejects.toMatchObject({ code: "no_luck" });
  const abort = new AbortController();
  const cancelled = peer.request("wait", {}, abort.signal);
  abort.abort();
  await expect(cancelled).rejects.toMatchObject({ code: "cancelled" });
  const cut = peer.request("wait", {});
  socket.destroy();
  await expect(cut).rejects.toMatchObject({ code: "disconnected" });
});

it("lives through any bytes", async () => {
  const { wire } = await server();
  const request = fc.record(
    {
      id: fc.jsonValue(),
      method: fc.constantFrom("echo", "$/cancelRequest", "__proto__", 1),
      params: fc.jsonValue(),
      error: fc.jsonValue(),
    },
    { requiredKeys: [] },
  );
  const line = fc.oneof(fc.uint8Array(), fc.json(), request.map(JSON.stringify), fc.array(request).map(JSON.stringify));
  const property = fc.asyncProperty(line, async (bytes) => {
    wire.socket.write(Buffer.concat([Buffer.from(bytes), Buffer.from("\n")]));
    expect(await wire.call("echo", ["alive"])).toBe("alive");
  });
  await fc.assert(property, { seed: 11, numRuns: 1500 });
});

it("splits the same lines however the bytes are cut", () => {
  const property = fc.property(fc.array(fc.array(fc.constantFrom(10, 13, 97, 0xe2, 0x80, 0xa8))), (chunks) => {
    const seen = [];
    const splitter = createLineSplitter(
      (line) => seen.push(line.toString("latin1")),
      () => seen.push("over"),
      8,
    );
    for (const chunk of chunks) splitter.push(Buffer.from(chunk));
    splitter.end();
    const lines = Buffer.from(chunks.flat()).toString("latin1").split("\n").filter(Boolean);
    expect(seen).toEqual(lines.map((each) => (each.length > 8 ? "over" : each)));
  });
  fc.assert(property, { seed: 12, numRuns: 2000 });
});
