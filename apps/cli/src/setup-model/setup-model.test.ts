import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { REMORA, remora } from "@remora/test-kit/commands";
import { fakeLlama } from "@remora/test-kit/llama";
import { startModelServer } from "@remora/test-kit/model-server";
import { PROVIDER_KEY, startProvider } from "@remora/test-kit/providers";
import { TestTmux } from "@remora/test-kit/tmux";
import { until } from "@remora/test-kit/until";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { parse } from "yaml";

const CALL = { calls: [{ name: "remember", input: { text: "ready" } }] };

async function setUp(script = [CALL]) {
  const box = sandbox();
  const server = await startModelServer(box, script);
  const path = join(box.home, ".config/remora/remora.yaml");
  const saved = () => (existsSync(path) ? parse(readFileSync(path, "utf8")).model : undefined);
  const run = (args, env) => remora(box, ["setup", "model", ...args], { env });
  return { box, server, saved, run };
}

it("checks a server with a tool call and its result, and saves the key's variable instead of the key", async () => {
  const { server, saved, run } = await setUp();
  const { exitCode } = await run(["--url", server.url.replace("http://", ""), "--model", "m", "--key-env", "KEY"], {
    KEY: "secret",
  });
  expect([exitCode, server.requests.map(({ headers }) => headers.authorization)]).toEqual([
    0,
    ["Bearer secret", "Bearer secret"],
  ]);
  expect(saved()).toEqual({ backend: "openai", base_url: `${server.url}/v1`, default_model: "m", api_key: `\${KEY}` });
});

it("does not send one server's key to another", async () => {
  const { box, server, saved, run } = await setUp();
  box.configure({ model: { base_url: "https://example.invalid/v1", api_key: "secret" } });
  await run(["--url", server.url, "--model", "m"]);
  expect([server.requests[0].headers.authorization, saved().api_key]).toEqual(["Bearer EMPTY", "EMPTY"]);
});

it("falls back on tools in the prompt for a server that does not take them", async () => {
  const refusal = { respond: (response) => response.writeHead(400).end('{"error":"m does not support tools"}') };
  const { server, saved, run } = await setUp([
    refusal,
    { text: '<tool_call>{"name":"remember","arguments":{"text":"ready"}}' },
  ]);
  await run(["--url", server.url, "--model", "m"]);
  expect(saved().tool_calls).toBe("text");
});

it("saves a model that calls no tool only with --no-check", async () => {
  const { server, saved, run } = await setUp([]);
  const args = ["--url", server.url, "--model", "m"];
  expect([await run(args), saved()]).toMatchObject([
    { exitCode: 1, stderr: expect.stringContaining("--no-check") },
    undefined,
  ]);
  await run([...args, "--no-check"]);
  expect(saved().default_model).toBe("m");
});

it("downloads the local model only after a yes, and only once", async () => {
  const { box, server, saved, run } = await setUp(() => CALL);
  const llama = fakeLlama(box, server);
  const downloads = () => llama.starts().filter(({ args }) => !args.includes("--offline")).length;
  const args = ["--llama-server", llama.command];
  expect([await run(args), downloads(), saved()]).toMatchObject([
    { exitCode: 2, stderr: expect.stringContaining("add --yes") },
    0,
    undefined,
  ]);
  await run([...args, "--yes"]);
  expect([await run(args), downloads(), saved()]).toMatchObject([
    { exitCode: 0 },
    1,
    { backend: "local", local_command: llama.command },
  ]);
});

it.each([
  [[], 2, "Give --backend"],
  [["--url", "ftp://a"], 2, "is not an address"],
  [["--backend", "claude", "--url", "a"], 2, "do not go with"],
  [["--backend", "claude", "--llama-server", "a", "--no-check"], 2, "is for --backend local"],
  [["--model", "missing.gguf"], 1, "There is no file"],
  [["--backend", "local", "--llama-server", "no-such-llama"], 1, "Install llama.cpp"],
])("explains %j and saves nothing", async (args, exitCode, message) => {
  const { saved, run } = await setUp();
  expect([await run(args), saved()]).toMatchObject([{ exitCode, stderr: expect.stringContaining(message) }, undefined]);
});

it("asks its questions in a terminal", async () => {
  const { box, server, saved } = await setUp();
  const tmux = new TestTmux(box);
  const answer = async (question, ...keys) => {
    await until(() => tmux.capture().includes(question));
    tmux.keys("%0", ...keys, "Enter");
  };
  tmux.enter("%0", `node ${REMORA} setup model`);
  await answer("A server", "Down", "Down");
  await answer("The server's address", server.url);
  await answer("Which of its models?", "mine");
  await expect.poll(saved).toMatchObject({ base_url: `${server.url}/v1`, default_model: "mine" });
});

it.each(["OpenRouter", "Gemini"] as const)("asks for the key that %s wants", async (name) => {
  const { box, saved } = await setUp();
  const server = await startProvider(box, name, [CALL]);
  const tmux = new TestTmux(box);
  tmux.enter("%0", `node ${REMORA} setup model --url ${server.baseUrl}`);
  await until(() => tmux.capture().includes("wants a key"));
  tmux.keys("%0", PROVIDER_KEY, "Enter");
  await expect.poll(saved).toMatchObject({ api_key: PROVIDER_KEY, default_model: "mock" });
});

it("saves nothing for a server that refuses the second request", async () => {
  const refusal = { respond: (response) => response.writeHead(400).end('{"error":"a signature is missing"}') };
  const { server, saved, run } = await setUp([CALL, refusal]);
  expect([await run(["--url", server.url, "--model", "m"]), saved()]).toMatchObject([
    { exitCode: 1, stderr: expect.stringContaining("a signature is missing") },
    undefined,
  ]);
});

it("saves nothing and fails when the check is interrupted", async () => {
  const { box, server, saved } = await setUp(() => new Promise(() => {}));
  const tmux = new TestTmux(box);
  tmux.enter("%0", `node ${REMORA} setup model --url ${server.url} --model m; echo status $?`);
  await until(() => server.requests.length > 0);
  tmux.keys("%0", "C-c");
  await expect.poll(() => tmux.capture()).toContain("status 130");
  expect(saved()).toBeUndefined();
});
