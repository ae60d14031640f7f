import { createClaudeBackend } from "@remora/claude";
import { modelConfigSchema, type ToolResult, type TurnEvent, type TurnRequest } from "@remora/protocol";
import { chatMessageSchema } from "@remora/protocol/internal";
import { createOpenAiBackend } from "@remora/swarm";
import { apiError, claudeEnv, startAnthropicServer } from "@remora/test-kit/anthropic";
import { startModelServer } from "@remora/test-kit/model-server";
import { sandbox } from "@remora/test-kit/vitest";
import { describe, expect, it } from "vitest";

const backends = {
  openai: async (box, script) => {
    const server = await startModelServer(box, script);
    return { server, backend: createOpenAiBackend(modelConfigSchema.parse({ base_url: `${server.url}/v1` })) };
  },
  claude: async (box, script) => {
    const server = await startAnthropicServer(box, script);
    const cwd = box.project({ "secret.txt": "SECRET" }).root;
    return { server, backend: createClaudeBackend({ cwd, env: claudeEnv(box, server) }) };
  },
};

const say = (content: unknown) => ({ name: "say", input: { content } });

describe.each(Object.entries(backends))("the %s backend", (_, start) => {
  async function setUp(script, answer = async (text: string): Promise<ToolResult> => ({ content: `heard ${text}` })) {
    const { server, backend } = await start(sandbox(), script);
    const ran: string[] = [];
    const parameters = chatMessageSchema.pick({ content: true });
    const run = async (input: unknown) => {
      const parsed = parameters.safeParse(input);
      if (!parsed.success) return { content: "content must be text", isError: true };
      ran.push(parsed.data.content);
      return answer(parsed.data.content);
    };
    const events: TurnEvent[] = [];
    const turn = async (changes: Partial<TurnRequest> = {}, onEvent = (_: TurnEvent): unknown => undefined) => {
      const request = {
        system: "You are the function f.",
        messages: [{ role: "user" as const, content: "Hello" }],
        tools: [{ name: "say", description: "Says a thing aloud", parameters, run }],
        maxSteps: 5,
        signal: new AbortController().signal,
        ...changes,
      };
      for await (const event of backend.runTurn(request)) {
        events.push(event);
        onEvent(event);
      }
    };
    const of = (type: string) => events.filter((event) => event.type === type);
    return { server, ran, turn, of, text: () => of("text").reduce((all, event) => all + event.text, "") };
  }

  it("streams the answer once, before the reply has ended, and counts tokens", async () => {
    let release = () => {};
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    const { turn, of, text } = await setUp([{ text: ["Héllo there. ", held, "Goodbye 😀"] }]);
    await turn({}, ({ type }) => type === "text" && release());
    expect(text()).toBe("Héllo there. Goodbye 😀");
    expect(of("usage")).toEqual([{ type: "usage", input_tokens: expect.any(Number), output_tokens: 10 }]);
  });

  it("sends the system prompt, the chat in order and as written, and the request's tools alone", async () => {
    const { server, turn } = await setUp([]);
    const messages = [
      { role: "user", content: "/clear first" },
      { role: "assistant", content: "second" },
      { role: "user", content: "third @secret.txt" },
    ];
    await turn({ messages });
    const [{ prompt, body }] = server.requests;
    expect(prompt).toMatch(/You are the function f\..*\/clear first.*second.*third @secret.txt/s);
    expect(prompt).not.toContain("SECRET");
    expect(body.tools.map((tool) => (tool.function ?? tool).description)).toEqual(["Says a thing aloud"]);
  });

  it("runs calls one at a time, in order, and gives the model their results", async () => {
    let running = 0;
    const { server, ran, turn, of, text } = await setUp([{ calls: [say("a"), say("b")] }], async (word) => {
      const others = running++;
      await new Promise((resolve) => setImmediate(resolve));
      running--;
      return { content: `heard ${word} beside ${others}` };
    });
    await turn();
    expect(ran).toEqual(["a", "b"]);
    expect(of("tool_call")).toMatchObject([say("a"), say("b")]);
    expect(of("tool_result")).toMatchObject(of("tool_call").map(({ id }) => ({ id, name: "say", is_error: false })));
    expect(server.requests[1].prompt).toMatch(/heard a beside 0.*heard b beside 0/s);
    expect([text(), of("usage").length]).toEqual(["Done.", 2]);
  });

  it("hands the model's mistakes back to it: bad arguments, a refusal, a shell that it does not have", async () => {
    const calls = [say(1), say("a"), { name: "Bash", input: { command: "cat secret.txt" } }];
    const { server, turn, of, text } = await setUp([{ calls }], async () => ({ content: "Not that", isError: true }));
    await turn();
    expect(of("tool_result").map((event) => event.is_error)).toEqual([true, true, true]);
    expect(server.requests[1].prompt).toContain("Not that");
    expect(server.requests[1].prompt).not.toContain("SECRET");
    expect(text()).toBe("Done.");
  });

  it.each([[["last"]], [["last", "other"]], [["other", "last"]]])(
    "asks nothing further once a tool ends the turn: %j",
    async (words) => {
      const { server, turn, of } = await setUp([{ calls: words.map(say) }], async (word) => ({
        content: "ok",
        endsTurn: word === "last",
      }));
      await turn();
      expect([server.requests.length, of("tool_result").length]).toEqual([1, words.length]);
    },
  );

  it("fails after the most steps allowed", async () => {
    const { server, turn } = await setUp(() => ({ calls: [say("again")] }));
    await expect(turn({ maxSteps: 2 })).rejects.toMatchObject({ code: "too_many_steps" });
    expect(server.requests).toHaveLength(2);
  });

  it("throws what a tool throws", async () => {
    const { turn } = await setUp([{ calls: [say("a")] }], () => Promise.reject(new Error("disk full")));
    await expect(turn()).rejects.toThrow("disk full");
  });

  it("throws an abort's reason, during a turn or before it", async () => {
    const { server, turn } = await setUp([{ text: ["Starting now. ", new Promise(() => {})] }]);
    const controller = new AbortController();
    const reason = new Error("stopped by the user");
    const { signal } = controller;
    await expect(turn({ signal }, () => controller.abort(reason))).rejects.toBe(reason);
    await expect(turn({ signal })).rejects.toBe(reason);
    expect(server.requests).toHaveLength(1);
  });

  it.each([
    [401, "authentication_error", "invalid key", "model_auth"],
    [404, "not_found_error", "model not found", "model_unknown"],
  ])("names the cause of a %i, and gives none of it as the answer", async (status, type, message, code) => {
    const { turn, text } = await setUp(() => apiError(status, type, message));
    await expect(turn()).rejects.toMatchObject({ name: "RemoraError", code });
    expect(text()).toBe("");
  });
});
