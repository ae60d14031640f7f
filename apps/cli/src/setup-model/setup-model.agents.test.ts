import { readFileSync } from "node:fs";
import { join } from "node:path";
import { claudeEnv, startAnthropicServer } from "@remora/test-kit/anthropic";
import { remora } from "@remora/test-kit/commands";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

it("checks the real Claude Code with one tool call", async () => {
  const box = sandbox();
  const server = await startAnthropicServer(box, ({ body }) => ({
    calls: (body.tools ?? []).map(({ name }) => ({ name, input: { text: "ready" } })),
  }));
  const outcome = await remora(box, ["setup", "model", "--backend", "claude", "--model", "haiku"], {
    env: claudeEnv(box, server),
  });
  expect(outcome).toMatchObject({ exitCode: 0 });
  expect(readFileSync(join(box.home, ".config/remora/remora.yaml"), "utf8")).toBe(
    "model:\n  backend: claude\n  claude_model: haiku\n",
  );
});
