import { startModelServer } from "@remora/test-kit/model-server";
import { writeFiles } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { INSTALL_TIMEOUT_MS, NEVER, openDesk } from "./desk.ts";

it("follows the real Pi through a session, and through the daemon's death", {
  timeout: INSTALL_TIMEOUT_MS,
}, async () => {
  const box = sandbox();
  const { root } = box.project({ "a.txt": "a" });
  const server = await startModelServer(box, [
    { text: "Hello." },
    { text: ["Thinking", NEVER] },
    { respond: (response) => response.writeHead(400).end('{"error":{"message":"Scripted failure"}}') },
  ]);
  const provider = {
    baseUrl: `${server.url}/v1`,
    api: "openai-completions",
    apiKey: "scripted",
    models: [{ id: "scripted" }],
  };
  writeFiles(box.home, { ".pi/agent/models.json": JSON.stringify({ providers: { scripted: provider } }) });
  const env = { PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1", PI_TELEMETRY: "0" };
  const { tmux, status, say, shows } = await openDesk(box, "pi", { cwd: root, env });

  tmux.enter("%0", "pi --provider scripted --model scripted");
  await shows("idle");
  await say("first prompt");
  await shows("waiting done");
  await say("second prompt");
  await shows("working");

  const { pid } = (await status.call("daemon.info")).result;
  process.kill(pid, "SIGKILL");
  await expect.poll(async () => (await status.call("daemon.info")).result.pid).not.toBe(pid);
  await shows("working");

  tmux.keys("%0", "Escape");
  await shows("idle");
  await say("third prompt");
  await shows("waiting error");
  await say("/new");
  await shows("idle");
  await say("/quit");
  await shows(undefined);
});
