import { claudeEnv, skipClaudeDialogs, startAnthropicServer } from "@remora/test-kit/anthropic";
import { TestNeovim } from "@remora/test-kit/neovim";
import { expect, it } from "vitest";
import { INSTALL_TIMEOUT_MS, openDesk, setScene } from "./desk.ts";

it("hands a function from Neovim to the real Claude Code, which waits for Enter", {
  timeout: INSTALL_TIMEOUT_MS,
}, async () => {
  const scene = setScene();
  const { box, root } = scene;
  box.project({ "a.py": 'def greet(name):\n\treturn "é😀 " + name\n\n\ndef main():\n\tgreet("you")\n' });
  const server = await startAnthropicServer(box, []);
  skipClaudeDialogs(box, root);
  const { tmux, sees, shows, leads } = await openDesk(scene, "claude", claudeEnv(box, server));
  tmux.enter("%0", "claude --model claude-sonnet-4-5 --permission-mode default");
  await sees("❯");
  await shows("idle");

  const nvim = await TestNeovim.start(box, { cwd: root, args: ["a.py"] });
  await nvim.keys(":RemoraSend why the prefix?<CR>");
  await nvim.sees("1: claude in dev %0");
  await nvim.keys("1<CR>");
  await sees(/why the prefix\?.*Pasted text/s);
  await shows("idle");

  await leads("", "waiting done");
  const { prompt } = server.requests.find(({ body }) => body.tools?.length);
  expect(prompt).toMatch(/why the prefix\?.*The function greet \(a\.py:1-2\).*return "é😀 " \+ name/s);
});
