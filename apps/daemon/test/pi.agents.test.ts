import { AGENT_PROGRAMS } from "@remora/test-kit/agent-programs";
import { startModelServer } from "@remora/test-kit/model-server";
import { writeFiles } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";
import { BAD_REQUEST, INSTALL_TIMEOUT_MS, NEVER, openDesk, setScene } from "./desk.ts";
import { EDIT, SHELL_EDIT, writeStory } from "./feedback-story.ts";

/** Points it at the scripted server, and returns the variables that it needs. */
function configurePi(box, server) {
  const provider = {
    baseUrl: `${server.url}/v1`,
    api: "openai-completions",
    apiKey: "scripted",
    models: [{ id: "scripted" }],
  };
  writeFiles(box.home, { ".pi/agent/models.json": JSON.stringify({ providers: { scripted: provider } }) });
  return { PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1", PI_TELEMETRY: "0" };
}

it("follows the real Pi through a session, and through the daemon's death", {
  timeout: INSTALL_TIMEOUT_MS,
}, async () => {
  const scene = setScene();
  const { box } = scene;
  const server = await startModelServer(box, [
    { text: "Hello." },
    { text: ["Thinking", NEVER] },
    BAD_REQUEST,
    { calls: [{ name: "bash", input: { command: "true" } }] },
    { text: "Ran it." },
  ]);
  const env = configurePi(box, server);
  const guard = `export default (pi) => pi.on("tool_call", async (_, { ui }) => ({ block: !(await ui.confirm("Run it?", "Sure?")) }));`;
  writeFiles(box.home, { ".pi/agent/extensions/guard.ts": guard });
  const { tmux, status, say, sees, shows, leads, answerInPicker } = await openDesk(scene, "pi", env);

  tmux.enter("%0", "pi --provider scripted --model scripted");
  await shows("idle");
  await leads("first prompt", "waiting done");
  await leads("second prompt", "working");

  const { pid } = await status.call("daemon.info");
  process.kill(pid, "SIGKILL");
  await expect.poll(async () => (await status.call("daemon.info")).pid).not.toBe(pid);
  await shows("working");

  tmux.keys("%0", "Escape");
  await shows("idle");
  await leads("third prompt", "waiting error");

  await say("fourth prompt");
  await sees("Run it?");
  const tellsOfDialogs = !AGENT_PROGRAMS.pi.endsWith("@0.74.2");
  await shows(tellsOfDialogs ? "waiting permission" : "working");
  await (tellsOfDialogs ? answerInPicker("Run it?", "Enter") : say(""));
  await shows("waiting done");

  await leads("/new", "idle");
  await leads("/quit", undefined);
});

it("gives feedback to the real Pi", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const story = await writeStory(sandbox(), (path) => [
    { name: "read", input: { path } },
    { name: "edit", input: { path, edits: [{ oldText: EDIT.from, newText: EDIT.to }] } },
    { name: "bash", input: { command: SHELL_EDIT } },
  ]);
  const server = await startModelServer(story.box, story.script);
  const desk = await openDesk(story, "pi", configurePi(story.box, server), ["feedback"]);
  desk.tmux.enter("%0", "pi --provider scripted --model scripted");
  await desk.shows("idle");
  await story.play(desk);
});
