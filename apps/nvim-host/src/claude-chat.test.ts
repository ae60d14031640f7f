import { claudeEnv, startAnthropicServer } from "@remora/test-kit/anthropic";
import { TestNeovim } from "@remora/test-kit/neovim";
import { sandbox } from "@remora/test-kit/vitest";
import { expect, it } from "vitest";

it("runs a chat in Neovim on Claude Code, with the swarm's tools alone", async () => {
  const before = "def format_date(day):\n    return str(day)\n";
  const source = "def format_date(day):\n    return day.isoformat()";
  const box = sandbox();
  box.configure({ model: { backend: "claude", claude_model: "claude-haiku-4-5" } });
  const project = box.project({ "dates.py": before });
  const server = await startAnthropicServer(box, [
    {
      calls: [
        { name: "mcp__remora__search_text", input: { query: "str(" } },
        { name: "mcp__remora__read_file", input: { path: "dates.py", line: 2 } },
      ],
    },
    { text: "Using ISO.", calls: [{ name: "mcp__remora__rewrite_self", input: { source } }] },
  ]);
  const nvim = await TestNeovim.start(box, { cwd: project.root, args: ["dates.py"], env: claudeEnv(box, server) });
  await nvim.keys(":RemoraToggle<CR>");
  await nvim.sees("function · DORMANT");

  await nvim.keys(":RemoraChat use ISO dates<CR>");
  await nvim.sees("Using ISO.");
  await expect.poll(() => nvim.text("dates.py")).toBe(`${source}\n`);
  expect(project.read("dates.py")).toBe(before);
  const [{ body, prompt }, { raw }] = server.requests;
  for (const result of ["dates.py:2: return str(day)", "2:     return str(day)"]) expect(raw).toContain(result);
  expect(body.model).toBe("claude-haiku-4-5");
  expect(prompt).toContain("use ISO dates");
  expect(body.tools.filter(({ name }) => !name.startsWith("mcp__remora__"))).toEqual([]);
});
