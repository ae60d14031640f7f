import { modelConfigSchema } from "@remora/protocol";
import { PROVIDER_KEY, PROVIDERS, startProvider, THOUGHT } from "@remora/test-kit/providers";
import { sandbox } from "@remora/test-kit/vitest";
import { describe, expect, it } from "vitest";
import * as z from "zod";
import { createOpenAiBackend } from "./openai.ts";
import { apiPathAt, firstHabits } from "./providers.ts";

const look = (path: string) => ({ name: "look", input: { path } });

async function setUp(name, script, config = {}) {
  const server = await startProvider(sandbox(), name, script);
  const settings = modelConfigSchema.parse({ base_url: server.baseUrl, api_key: PROVIDER_KEY, ...config });
  const backend = createOpenAiBackend(settings, {});
  const looked = [];
  const tool = {
    name: "look",
    description: "Reads a file",
    parameters: z.object({ path: z.string(), line: z.number().optional() }),
    run: async ({ path }) => ({ content: `file ${looked.push(path)}` }),
  };
  const turn = async (tools = [tool]) => {
    const messages = ["user", "assistant", "user"].map((role) => ({ role, content: `Words of the ${role}` }));
    const seen = { text: "", reasoning: "", tokens: 0 };
    const signal = new AbortController().signal;
    for await (const event of backend.runTurn({ system: "Be brief", messages, tools, maxSteps: 4, signal })) {
      if (event.type === "text" || event.type === "reasoning") seen[event.type] += event.text;
      if (event.type === "usage") seen.tokens += event.input_tokens + event.output_tokens;
    }
    return seen;
  };
  return { server, looked, turn };
}

describe.each(Object.keys(PROVIDERS))("%s", (name) => {
  it("takes a follow-up with three steps, and is refused at most once", async () => {
    const { server, looked, turn } = await setUp(name, [{ calls: [look("a"), look("b")] }, { calls: [look("c")] }]);
    expect(await turn()).toEqual({ text: "Done.", reasoning: name === "Gemini" ? "" : THOUGHT.repeat(3), tokens: 75 });
    expect(looked).toEqual(["a", "b", "c"]);
    expect(server.requests.at(-1).prompt).toMatch(/Be brief.*of the assistant.*file 1.*file 2.*file 3/s);
    await turn();
    expect(server.requests).toHaveLength(["OpenAI", "DeepSeek", "Mistral"].includes(name) ? 5 : 4);
  });
});

it.each(Object.keys(PROVIDERS).filter((name) => PROVIDERS[name].badKey))("knows a bad key at %s", async (name) => {
  const { turn } = await setUp(name, [], { api_key: "wrong" });
  await expect(turn()).rejects.toMatchObject({ code: "model_auth" });
});

it.each([
  ["eu.api.openai.com", {}, "/v1", { api: "responses" }],
  ["api.openai.com", { seed: 1 }, "/v1", { api: "chat" }],
  ["api.deepseek.com", {}, "/v1", { needsReasoningField: true }],
  ["api.mistral.ai", {}, "/v1", { takesStreamOptions: false }],
  ["openrouter.ai", {}, "/api/v1", { api: "chat" }],
  ["generativelanguage.googleapis.com", {}, "/v1beta/openai", { api: "chat" }],
])("knows the path and the habits of %s with %j", (host, extraBody, path, habits) => {
  expect([apiPathAt(host), firstHabits(new URL(`https://${host}`), extraBody)]).toMatchObject([path, habits]);
});

describe("the Responses API", () => {
  const events = (...all) => ({
    respond: (response) => response.end(all.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("")),
  });
  const item = { type: "function_call", call_id: "a", name: "look", arguments: '{"path":"a"}' };

  it("gets extra_body under its own names, and is asked to store nothing", async () => {
    const { server, turn } = await setUp("OpenAI", [], { extra_body: { max_tokens: 99, reasoning_effort: "low" } });
    await turn([]);
    expect(server.requests.at(-1).body).toMatchObject({
      max_output_tokens: 99,
      reasoning: { effort: "low" },
      store: false,
    });
  });

  it.each([
    [{ type: "response.incomplete", response: { incomplete_details: { reason: "max_output_tokens" } } }, "token limit"],
    [{ type: "response.failed", response: { error: { message: "It broke" } } }, "It broke"],
    [{ type: "error", message: "Overloaded" }, "Overloaded"],
    [{ type: "response.in_progress" }, "ended early"],
  ])("runs no call of a reply that ends in %j", async (last, message) => {
    const { looked, turn } = await setUp("OpenAI", [events({ type: "response.output_item.done", item }, last)]);
    await expect(turn()).rejects.toThrow(message);
    expect(looked).toEqual([]);
  });
});
