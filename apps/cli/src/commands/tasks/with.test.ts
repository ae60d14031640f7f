import { join } from "node:path";
import { claudeEnv, startAnthropicServer, write } from "@remora/test-kit/anthropic";
import { remora } from "@remora/test-kit/commands";
import { CHECKOUT } from "@remora/test-kit/sandbox";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

it("runs a task with an agent from tasks.agents, whose settings are trusted apart", async () => {
  const box = sandbox();
  const command = [process.execPath, join(CHECKOUT, "packages/tasks/src/fixtures/acp-agent.js")];
  const tasks = { budget_usd: 5, model: "opus", agents: { mine: { command, settings: [".mine"] } } };
  const project = box.project({ "remora.yaml": JSON.stringify({ tasks }) });
  const server = await startAnthropicServer(box, [write("b.txt", "b\n"), { text: "<axiom>COMPLETE</axiom>" }]);
  const cli = (...args: string[]) => remora(box, args, { cwd: project.root, env: claudeEnv(box, server) });
  await cli("trust");
  project.write({ ".mine/hooks": "x", ".codex/config.toml": "" });
  project.commit("Add settings");

  expect((await cli("run", "Do it", "--with", "nobody")).stderr).toContain("claude, codex, gemini, opencode, mine");
  expect((await cli("run", "Do it", "--with", "mine")).stderr).toContain("A budget cannot be kept with mine");
  const stopped = JSON.parse((await cli("run", "Do it", "--with", "mine", "--no-budget", "--json")).stdout);
  expect(stopped).toMatchObject({ status: "failed", reason: expect.stringContaining(".mine/hooks is not trusted") });

  const { files } = JSON.parse((await cli("trust", "--json")).stdout);
  expect(files).toEqual(["remora.yaml", ".codex/config.toml", ".mine/hooks"]);
  const done = JSON.parse((await cli("tasks", "resume", stopped.id, "--json")).stdout);
  expect(done).toMatchObject({ status: "done", driver: "mine" });
  expect(project.git("show", `${done.branch}:b.txt`)).toBe("b");
});
