import { startModelServer } from "@remora/test-kit/model-server";
import { configureOpenCode } from "@remora/test-kit/opencode";
import { sandbox } from "@remora/test-kit/vitest";
import { it } from "vitest";
import { BAD_REQUEST, INSTALL_TIMEOUT_MS, NEVER, openDesk, replyTo, setScene } from "./desk.ts";
import { EDIT, SHELL_EDIT, writeStory } from "./feedback-story.ts";

it("follows the real OpenCode through a session", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const scene = setScene();
  const { box } = scene;
  const options = ["Red", "Blue"].map((label) => ({ label, description: label }));
  const replies = {
    tool: { calls: [{ name: "bash", input: { command: "sh tool.sh", description: "Wait" } }] },
    ask: {
      calls: [{ name: "question", input: { questions: [{ question: "Which colour?", header: "Pick", options }] } }],
    },
    slow: { text: ["Thinking", NEVER] },
    fail: BAD_REQUEST,
  };
  const server = await startModelServer(box, ({ body }) => replyTo(body.tools ? body.messages.at(-1) : "", replies));
  const env = configureOpenCode(box, server, "ask");
  const { tmux, sees, shows, leads, answerInPicker, approveTool, interrupt } = await openDesk(scene, "opencode", env);

  tmux.enter("%0", "opencode");
  await sees("Ask anything");
  await shows("idle");
  await approveTool("bash: sh tool.sh", () => sees("Allow once"));
  await leads("DO:ask", "waiting question");
  await sees("Blue");
  await answerInPicker("Which colour? (Red / Blue)", "Down", "Enter");
  await shows("waiting done");
  await interrupt(async () => {
    await sees("Thinking");
    tmux.keys("%0", "Escape");
    await sees("again to interrupt");
  });
  await leads("DO:fail", "waiting error");
  await leads("/exit", undefined);
});

it("gives feedback to the real OpenCode, which cannot be held", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const story = await writeStory(sandbox(), (filePath) => [
    { name: "read", input: { filePath } },
    { name: "edit", input: { filePath, oldString: EDIT.from, newString: EDIT.to } },
    { name: "bash", input: { command: SHELL_EDIT, description: "Rename" } },
  ]);
  const server = await startModelServer(story.box, story.script);
  const desk = await openDesk(story, "opencode", configureOpenCode(story.box, server, "allow"), ["feedback"]);
  desk.tmux.enter("%0", "opencode");
  await desk.sees("Ask anything");
  await desk.shows("idle");
  await story.play(desk, { holds: false });
});
