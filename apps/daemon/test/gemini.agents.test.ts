import { configureGemini, geminiContent } from "@remora/test-kit/gemini";
import { startModelServer } from "@remora/test-kit/model-server";
import { sandbox } from "@remora/test-kit/vitest";
import { it } from "vitest";
import { INSTALL_TIMEOUT_MS, NEVER, openDesk, replyTo, setScene } from "./desk.ts";
import { EDIT, SHELL_EDIT, writeStory } from "./feedback-story.ts";

it("follows the real Gemini CLI through a session", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const scene = setScene();
  const { box, root } = scene;
  const replies = {
    tool: { calls: [{ name: "run_shell_command", input: { command: "sh tool.sh" } }] },
    slow: { text: [NEVER] },
  };
  const script = ({ body }) => replyTo(body.contents.at(-1), replies);
  const server = await startModelServer(box, script, geminiContent);
  const env = configureGemini(box, server, root);
  const { tmux, sees, shows, leads, approveTool, interrupt } = await openDesk(scene, "gemini", env);

  tmux.enter("%0", "gemini --model gemini-2.5-flash");
  await sees("Type your message");
  await shows("idle");
  await approveTool("exec: sh tool.sh", () => sees("Allow once"));
  await interrupt(() => sees("esc to cancel"));
  tmux.keys("%0", "C-u");
  await leads("/quit", undefined);
});

it("gives feedback to the real Gemini CLI", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const story = await writeStory(sandbox(), (file_path) => [
    { name: "read_file", input: { file_path } },
    { name: "replace", input: { file_path, instruction: "Add a unit", old_string: EDIT.from, new_string: EDIT.to } },
    { name: "run_shell_command", input: { command: SHELL_EDIT } },
  ]);
  const server = await startModelServer(story.box, story.script, geminiContent);
  const desk = await openDesk(story, "gemini", configureGemini(story.box, server, story.root), ["feedback"]);
  desk.tmux.enter("%0", "gemini --model gemini-2.5-flash --approval-mode yolo");
  await desk.sees("Type your message");
  await desk.shows("idle");
  await story.play(desk);
});
