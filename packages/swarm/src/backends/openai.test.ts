import { once } from "node:events";
import { createServer } from "node:net";
import { Readable } from "node:stream";
import { modelConfigSchema } from "@remora/protocol";
import { startModelServer } from "@remora/test-kit/model-server";
import { sandbox } from "@remora/test-kit/vitest";
import { afterEach, describe, expect, it, vi } from "vitest";
import * as z from "zod";
import { createOpenAiBackend } from "./openai.ts";

const KEY = "sk-very-secret-key";

async function setUp(replies, config = {}) {
  const server = await startModelServer(sandbox(), replies);
  const backend = createOpenAiBackend(
    modelConfigSchema.parse({ base_url: `${server.url}/v1`, api_key: KEY, ...config }),
  );
  const ran = [];
  const tool = (name, shape, result = {}) => ({
    name,
    description: `Does ${name}`,
    parameters: z.object(shape),
    run: async (input) => {
      ran.push([name, input]);
      return { content: "ok", ...result };
    },
  });
  const tools = [
    tool("edit", { source: z.string() }),
    tool("f", { a: z.number().optional() }),
    tool("ask", {}, { endsTurn: true }),
  ];
  const turn = async ({ onEvent = () => {}, ...request } = {}) => {
    const events = [];
    const messages = [{ role: "user", content: "Go" }];
    const signal = new AbortController().signal;
    for await (const event of backend.runTurn({
      system: "Be brief",
      messages,
      tools,
      maxSteps: 4,
      signal,
      ...request,
    })) {
      events.push(event);
      onEvent(event);
    }
    const of = (type) => events.filter((event) => event.type === type);
    const joined = (type) => of(type).reduce((all, event) => all + event.text, "");
    return { of, text: joined("text"), reasoning: joined("reasoning") };
  };
  return { server, ran, turn };
}

const line = (delta, finish_reason = null) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;
const stream = (deltas, finish = "stop", tail = "") => ({
  respond: (response) =>
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(deltas.map((delta) => line(delta)).join("") + (finish ? line({}, finish) : "") + tail),
});
const call = (fields, name, json) => ({ tool_calls: [{ ...fields, function: { name, arguments: json } }] });
const status = (code, body, headers = {}) => ({
  respond: (response) =>
    response.writeHead(code, { "content-type": "application/json", ...headers }).end(JSON.stringify(body)),
});

afterEach(() => vi.unstubAllEnvs());

describe("the tool loop", () => {
  it("runs a call, sends its result back and streams the answer", async () => {
    const { server, ran, turn } = await setUp([
      { calls: [{ name: "edit", input: { source: "x" } }] },
      { text: ["All", " done"] },
    ]);
    const { text, of } = await turn();
    expect([text, ran, of("usage").length]).toEqual(["All done", [["edit", { source: "x" }]], 2]);
    expect(server.requests[1].body.messages.at(-1)).toEqual({
      role: "tool",
      tool_call_id: of("tool_call")[0].id,
      content: "ok",
    });
  });

  it("asks nothing more after a tool that ends the turn", async () => {
    const { server, turn } = await setUp([{ calls: [{ name: "ask", input: {} }] }]);
    await turn();
    expect(server.requests).toHaveLength(1);
  });

  it("stops a model that never stops calling", async () => {
    const { turn } = await setUp(() => ({ calls: [{ name: "f", input: {} }] }));
    await expect(turn()).rejects.toThrow("still calling tools after 4 requests");
  });

  it("tells the model which tools there are when it invents one", async () => {
    const { server, turn } = await setUp([{ calls: [{ name: "bash", input: {} }] }]);
    await turn();
    expect(server.requests[1].prompt).toContain('There is no tool "bash". There are: edit, f, ask.');
  });

  it("throws the reason of an abort in mid-stream, and runs nothing", async () => {
    const { ran, turn } = await setUp([{ text: ["Hi", new Promise(() => {})], calls: [{ name: "f", input: {} }] }]);
    const controller = new AbortController();
    const onEvent = () => controller.abort(new Error("cancelled by the user"));
    await expect(turn({ signal: controller.signal, onEvent })).rejects.toThrow("cancelled by the user");
    expect(ran).toEqual([]);
  });

  it("describes the tools in the prompt when tool_calls is text", async () => {
    const { server, ran, turn } = await setUp([{ text: '<tool_call>{"name":"f","arguments":{"a":1}}</tool_call>' }], {
      tool_calls: "text",
    });
    await turn();
    const { tools, messages } = server.requests[1].body;
    expect([tools, ran]).toEqual([undefined, [["f", { a: 1 }]]]);
    expect(messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "user"]);
    expect(messages[0].content).toContain("- edit(source): Does edit");
  });

  it("asks a model without native tools for code, and asks no more once it has it", async () => {
    const { server, turn } = await setUp([{ text: '{"name":"rewrite_self"}' }], { tool_calls: "text" });
    await turn({
      tools: [
        { name: "rewrite_self", description: "", parameters: z.object({}), run: async () => ({ content: "ok" }) },
      ],
    });
    expect(server.requests.map(({ prompt }) => prompt)).toEqual([expect.stringContaining("as one code block")]);
  });

  it("alternates roles, starting with the user", async () => {
    const { server, turn } = await setUp([]);
    await turn({ messages: ["assistant", "user", "user"].map((role) => ({ role, content: role })) });
    expect(server.requests[0].body.messages.slice(1)).toEqual([{ role: "user", content: "user\n\nuser" }]);
  });

  it("sends extra_body, and nothing from OPENAI_* variables", async () => {
    for (const name of ["API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"]) vi.stubEnv(`OPENAI_${name}`, "leak");
    vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-proxy: leak");
    const { server, turn } = await setUp([], { extra_body: { temperature: 0 } });
    await turn();
    const [{ headers, body }] = server.requests;
    expect(JSON.stringify(headers)).not.toContain("leak");
    expect([headers.authorization, body.temperature]).toEqual([`Bearer ${KEY}`, 0]);
  });
});

describe("odd replies", () => {
  it.each([
    [
      "a JSON call as text, cut across chunks",
      { text: [...'<tool_call>{"name":"f","arguments":{"a":1}}</tool_call>'] },
    ],
    ["an XML call as text", { text: "<function=f><parameter=a>1</parameter></function>" }],
    [
      "arguments in pieces",
      stream([call({ index: 0, id: "a" }, "f", ""), call({ index: 0 }, null, '{"a"'), call({ index: 0 }, null, ":1}")]),
    ],
    [
      "the name repeated in each piece",
      stream([call({ index: 0, id: "a" }, "f", '{"a"'), call({ index: 0, id: "a" }, "f", ":1}")]),
    ],
    [
      "a new id on each piece",
      stream([call({ index: 0, id: "a" }, "f", '{"a"'), call({ index: 0, id: "b" }, "", ":1}")]),
    ],
    ["arguments as an object, with no id or index", stream([call({}, "f", { a: 1 })])],
    [
      "a call both parsed and left in the text",
      { text: '<tool_call>{"name":"f","arguments":{"a":1}}</tool_call>', calls: [{ name: "f", input: { a: 1 } }] },
    ],
    [
      "a whole completion instead of a stream",
      status(200, { choices: [{ message: call({ id: "a" }, "f", '{"a":1}'), finish_reason: "stop" }] }),
    ],
  ])("reads %s as one call", async (_, reply) => {
    const { ran, turn } = await setUp([reply]);
    expect([(await turn()).text, ran]).toEqual(["Done.", [["f", { a: 1 }]]]);
  });

  it.each([
    [
      "different ids and index 0",
      [call({ index: 0, id: "a" }, "f", '{"a":1}'), call({ index: 0, id: "b" }, "f", '{"a":2}')],
    ],
    ["no ids and no index", [call({}, "f", '{"a":1}'), call({}, "f", '{"a":2}')]],
    [
      "one id and two indexes",
      [call({ index: 0, id: "a" }, "f", '{"a":1}'), call({ index: 1, id: "a" }, "f", '{"a":2}')],
    ],
    [
      "interleaved pieces",
      [
        call({ index: 0, id: "a" }, "f", '{"a"'),
        call({ index: 1, id: "b" }, "f", '{"a":2}'),
        call({ index: 0 }, null, ":1}"),
      ],
    ],
  ])("reads two calls with %s", async (_, deltas) => {
    const { ran, turn } = await setUp([stream(deltas)]);
    const ids = new Set((await turn()).of("tool_call").map(({ id }) => id));
    expect([ids.size, ran.map(([, input]) => input.a)]).toEqual([2, [1, 2]]);
  });

  it("takes missing arguments for {}", async () => {
    const { ran, turn } = await setUp([stream([call({ index: 0, id: "a" }, "f")])]);
    await turn();
    expect(ran).toEqual([["f", {}]]);
  });

  it("answers {}{} with a tool error, and keeps it out of the next request", async () => {
    const { server, ran, turn } = await setUp([stream([call({ index: 0, id: "a" }, "f", "{}{}")])]);
    const { of, text } = await turn();
    expect([ran, of("tool_result")[0].is_error, text]).toEqual([[], true, "Done."]);
    expect(server.requests[1].body.messages[2].tool_calls[0].function.arguments).toBe("{}");
    expect((await turn()).text).toBe("Done.");
  });

  it("keeps a leading <think> out of the answer", async () => {
    const { turn } = await setUp([{ text: [..."<think>hm</think>\n\nYes"] }]);
    expect(await turn()).toMatchObject({ text: "Yes", reasoning: "hm" });
  });

  it("learns that a model's template opens the thought for it", async () => {
    const { turn } = await setUp(() => ({ text: [..."hm\n</think>\n\nYes"] }));
    await turn();
    expect(await turn()).toMatchObject({ text: "Yes", reasoning: "hm\n" });
  });

  it.each(["reasoning", "reasoning_content"])("shows %s apart, and sends it back with the call", async (field) => {
    const { server, turn } = await setUp([
      stream([{ [field]: "hm" }, call({ id: "a", extra_content: { sign: 1 } }, "f", "{}")]),
    ]);
    expect(await turn()).toMatchObject({ text: "Done.", reasoning: "hm" });
    expect(server.requests[1].body.messages[2]).toMatchObject({
      [field]: "hm",
      tool_calls: [{ extra_content: { sign: 1 } }],
    });
  });

  it("gives whole characters when an emoji's halves come apart", async () => {
    const halves = ["a\ud83d", "\ude00b\ud83d"];
    const { turn } = await setUp([
      stream(["reasoning", "content"].flatMap((key) => halves.map((half) => ({ [key]: half })))),
    ]);
    const { of } = await turn();
    expect([...of("reasoning"), ...of("text")].map(({ text }) => text)).toEqual(["a", "😀b", "a", "😀b"]);
  });

  it("sends no half of an emoji that a cut has left", async () => {
    const { server, turn } = await setUp([]);
    await turn({ system: `${"a😀".slice(0, 2)}… ${"😀😀".slice(1)} \\ud83d` });
    expect(server.requests[0].body.messages[0].content).toBe("a… 😀 \\ud83d");
  });

  it("streams 10,000 deltas", async () => {
    const { turn } = await setUp([{ text: Array(10_000).fill("a<") }]);
    expect((await turn()).text).toBe("a<".repeat(10_000));
  });

  it("estimates the tokens that a server does not count", async () => {
    const { turn } = await setUp([stream([{ content: "12345678" }])]);
    expect((await turn()).of("usage")).toEqual([{ type: "usage", input_tokens: expect.any(Number), output_tokens: 2 }]);
  });

  it("says so when the server has silently cut the prompt", async () => {
    const { turn } = await setUp([stream([], "stop", 'data: {"usage":{"prompt_tokens":2048}}\n\n')]);
    const { of } = await turn({ system: "word ".repeat(5000) });
    expect(of("notice")[0].message).toContain("OLLAMA_CONTEXT_LENGTH");
  });
});

describe("failures", () => {
  const whole = call({ index: 0, id: "a" }, "edit", '{"source":"x"}');
  it.each([
    [
      "the token limit",
      stream([call({ index: 0, id: "a" }, "edit", '{"source":"de')], "length"),
      /token limit.*max_tokens/,
    ],
    ["the token limit in a text call", stream([{ content: '<tool_call>{"name":"edit"' }], "length"), /token limit/],
    ["Mistral's context limit", stream([whole], "model_length"), /token limit/],
    ["an unknown finish reason", stream([whole], "insufficient_system_resource"), /stopped the reply \(insufficient/],
    ["a filter", stream([whole], "content_filter"), /stopped the reply \(content_filter\)/],
    ["a stream that ends early", stream([whole], null), /broke off/],
    [
      "an error in the stream",
      stream([whole], null, 'data: {"error":{"message":"out of memory"}}\n\n'),
      /broke off.*out of memory/,
    ],
    ["garbage in the stream", stream([whole], null, "data: {oops\n\n"), /other than a chat completion/],
    [
      "a dropped connection",
      { respond: (response) => response.writeHead(200).write(line(whole), () => response.destroy()) },
      /broke off/,
    ],
  ])("runs nothing after %s", async (_, reply, message) => {
    const { ran, turn } = await setUp([reply]);
    await expect(turn()).rejects.toThrow(message);
    expect(ran).toEqual([]);
  });

  it.each([
    [401, { error: { message: `Incorrect API key provided: ${KEY}` } }, "model_auth", "model.api_key"],
    [400, { error: "Incorrect API key provided: sk***ey" }, "model_auth", "refused the key"],
    [
      400,
      { error: { message: "Provider returned error", metadata: { raw: '{"error":{"message":"API key not valid"}}' } } },
      "model_failed",
      "It said: Provider returned error: API key not valid",
    ],
    [403, { error: `${KEY} may not` }, "model_auth", "model.api_key"],
    [
      404,
      { object: "error", message: "The model `Qwen/Qwen3-4B` does not exist." },
      "model_unknown",
      "model.default_model",
    ],
    [404, { error: { message: "model 'Qwen/Qwen3-4B' not found" } }, "model_unknown", "model.default_model"],
    [404, { detail: "Not Found" }, "model_address", "model.base_url"],
    [
      400,
      { message: '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set' },
      "model_tools",
      "model.tool_calls",
    ],
    [500, { error: { message: "tools param requires --jinja flag" } }, "model_tools", "--jinja"],
    [400, { error: { message: "library/gemma3:4b does not support tools" } }, "model_tools", "model.tool_calls"],
    [
      400,
      { error: { message: "This model's maximum context length is 4096 tokens." } },
      "model_context",
      "model.prompt_tokens",
    ],
    [400, { error: { message: "request exceeds the available context size" } }, "model_context", "model.prompt_tokens"],
    [
      429,
      { error: { message: "You exceeded your quota", code: "insufficient_quota" } },
      "model_quota",
      "model.api_key",
    ],
  ])("names the setting at once for %i %j", async (code, body, errorCode, setting) => {
    const { server, turn } = await setUp(() => status(code, body));
    const error = await turn().catch((thrown) => thrown);
    expect(error).toMatchObject({ code: errorCode, message: expect.stringContaining(setting) });
    expect(`${error.message}${error.cause}`).not.toContain(KEY);
    expect(server.requests).toHaveLength(1);
  });

  it.each([
    [400, "application/json", /failed \(400\).*xxx/],
    [200, "application/json", /more than 8 MiB/],
  ])("stops reading an endless %i", async (code, type, message) => {
    const endless = function* () {
      for (;;) yield "x".repeat(65_536);
    };
    const respond = (response) => Readable.from(endless()).pipe(response.writeHead(code, { "content-type": type }));
    await expect((await setUp([{ respond }])).turn()).rejects.toThrow(message);
  });

  it("runs no call that was cut off, even when the server reports it as whole", async () => {
    const usage = 'data: {"usage":{"prompt_tokens":9,"completion_tokens":16}}\n\n';
    const cut = stream([call({ index: 0, id: "a" }, "edit", '{"source":"de')], "tool_calls", usage);
    await expect((await setUp([cut], { extra_body: { max_tokens: 16 } })).turn()).rejects.toThrow("token limit");
    const { ran, turn } = await setUp([cut]);
    expect([(await turn()).of("tool_result")[0].content, ran]).toEqual([expect.stringContaining("cut off"), []]);
  });

  it("names the address and the file when the connection is refused", async () => {
    const listener = createServer();
    await once(listener.listen(0, "127.0.0.1"), "listening");
    const host = `127.0.0.1:${listener.address().port}`;
    await once(listener.close(), "close");
    const { turn } = await setUp([], { base_url: `http://me:password@${host}/v1` });
    await expect(turn()).rejects.toThrow(
      `The model server at http://${host}/v1 cannot be reached (connection refused). Start it, or set model.base_url in ~/.config/remora/remora.yaml, or run \`remora setup model\`.`,
    );
  });

  it("knows a web page for a wrong address", async () => {
    const { turn } = await setUp([status(200, "<html>", { "content-type": "text/html" })]);
    await expect(turn()).rejects.toThrow("usually ends in /v1");
  });

  it("tries again after a 429 or a 503, and says so", async () => {
    const { turn } = await setUp([429, 503].map((code) => status(code, {}, { "retry-after": "0" })));
    const { text, of } = await turn();
    expect([text, of("notice").length]).toEqual(["Done.", 2]);
  });

  it.each([
    ["0", 3],
    ["3600", 1],
  ])("gives up on a lasting 429 with Retry-After %s", async (seconds, requests) => {
    const { server, turn } = await setUp(() => status(429, {}, { "retry-after": seconds }));
    await expect(turn()).rejects.toThrow("swarm.parallel_turns");
    expect(server.requests).toHaveLength(requests);
  });

  it("leaves out stream_options for a server that refuses them", async () => {
    const { server, turn } = await setUp([status(422, { detail: [{ loc: ["body", "stream_options"] }] })]);
    await turn();
    expect(server.requests.map(({ body }) => "stream_options" in body)).toEqual([true, false]);
  });
});
