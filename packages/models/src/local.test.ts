import { execFileSync, spawn, spawnSync } from "node:child_process";
import { modelConfigSchema } from "@remora/protocol";
import { fakeLlama } from "@remora/test-kit/llama";
import { startModelServer } from "@remora/test-kit/model-server";
import { CHECKOUT } from "@remora/test-kit/sandbox";
import { until } from "@remora/test-kit/until";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import * as z from "zod";
import { createLocalBackend, loadLocalModel } from "./local.ts";

async function setUp({ file, ...config } = {}) {
  const box = sandbox();
  const server = await startModelServer(box);
  const llama = fakeLlama(box, server);
  const settings = { backend: "local", local_command: llama.command, local_model: llama.model(file), ...config };
  const options = { config: modelConfigSchema.parse(settings), env: box.env, dataFolder: box.dir };
  const backend = createLocalBackend(options);
  box.defer(() => backend.close());
  const turn = async () => {
    const tools = [{ name: "f", description: "", parameters: z.object({}) }];
    const request = { system: "", messages: [], tools, maxSteps: 1, signal: new AbortController().signal };
    let text = "";
    for await (const event of backend.runTurn(request)) text += event.text ?? "";
    return text;
  };
  return { box, server, llama, options, backend, turn };
}

/** Whether anything but a zombie is left of a process group. */
const isAlive = (group) =>
  new RegExp(`^ *${group} +[^Z ]`, "m").test(execFileSync("ps", ["-A", "-o", "pgid=,stat="], { encoding: "utf8" }));

it("starts one server on loopback for parallel turns, and ends it on close", async () => {
  const { llama, backend, turn } = await setUp();
  expect(llama.starts()).toEqual([]);
  expect(await Promise.all([turn(), turn()])).toEqual(["Done.", "Done."]);
  const [{ pid, args }, ...others] = llama.starts();
  expect([others, args.join(" "), isAlive(pid)]).toEqual([[], expect.stringContaining("--host 127.0.0.1"), true]);
  await backend.close();
  await expect.poll(() => isAlive(pid)).toBe(false);
});

it("stops the server when idle, and starts it again", async () => {
  const { llama, turn } = await setUp({ local_idle_seconds: 0.01 });
  await turn();
  await until(() => !isAlive(llama.starts()[0].pid));
  expect([await turn(), llama.starts().length]).toEqual(["Done.", 2]);
});

it("starts the server again after it has died", async () => {
  const { llama, turn } = await setUp();
  await turn();
  const [{ pid }] = llama.starts();
  process.kill(pid, "SIGKILL");
  // It can be signalled until this process has heard of its end.
  await expect.poll(() => spawnSync("sh", ["-c", `kill -0 ${pid}`]).status).not.toBe(0);
  expect(await turn()).toBe("Done.");
});

it("leaves no server behind when its host is killed", async () => {
  const { box, llama, options } = await setUp();
  const script = `import(${JSON.stringify(new URL("llama-server.ts", import.meta.url))})
    .then(({ startLlamaServer }) => startLlamaServer(${JSON.stringify(options)}, { mayDownload: false }))`;
  const host = spawn(process.execPath, ["--import=tsx", "--conditions=remora-source", "-e", script], {
    cwd: CHECKOUT,
    env: box.env,
  });
  box.defer(() => host.kill("SIGKILL"));
  const { pid } = await until(() => llama.starts()[0]);
  host.kill("SIGKILL");
  await expect.poll(() => isAlive(pid)).toBe(false);
});

it("downloads nothing for a turn, and uses what set-up has downloaded", async () => {
  const { options, turn } = await setUp({ local_model: "owner/model:Q4_K_M" });
  await expect(turn()).rejects.toThrow("not downloaded yet. Run `remora setup model`");
  await loadLocalModel(options, { mayDownload: true });
  expect(await turn()).toBe("Done.");
});

it.each([
  ["them", "plain.gguf"],
  ["its earlier calls", "forgetful.gguf"],
])("describes the tools in the prompt for a model whose template has no place for %s", async (_, file) => {
  const { server, turn } = await setUp({ file });
  await turn();
  expect([server.requests[0].body.tools, server.requests[0].prompt]).toEqual([
    undefined,
    expect.stringContaining("- f()"),
  ]);
});

it.each([
  [{ local_command: "no-such-llama" }, /no-such-llama was not found.*model\.local_command/],
  [{ local_model: "/no/such.gguf" }, /no model at \/no\/such\.gguf.*model\.local_model/],
  [{ file: "broken.gguf" }, /could not load.*invalid magic/],
])("names the cause and the setting for %j", async (config, message) => {
  await expect((await setUp(config)).turn()).rejects.toThrow(message);
});
