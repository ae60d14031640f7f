import { installAgent } from "@remora/test-kit/agent-programs";
import { claudeEnv, startAnthropicServer } from "@remora/test-kit/anthropic";
import { REMORA, remora } from "@remora/test-kit/commands";
import { sandbox } from "@remora/test-kit/vitest";
import { execa } from "execa";
import { beforeAll, expect, it } from "vitest";

const agent = "dates.py::format_date";
const tool = (name: string, input: object) => ({ calls: [{ name, input }] });
let programs: string;

beforeAll(async () => {
  programs = await installAgent("claude");
}, 600_000);

async function setUp(script) {
  const box = sandbox();
  const project = box.project({
    "dates.py": "def format_date(day):\n    return str(day)\n",
    "report.py": "from dates import format_date\n\n\ndef title(day):\n    return format_date(day)\n",
  });
  const server = await startAnthropicServer(box, script);
  const env = { ...claudeEnv(box, server), PATH: `${programs}:${box.env.PATH}` };
  const claude = (...args: string[]) => execa("claude", args, { cwd: project.root, env, extendEnv: false, input: "" });
  const cli = (...args: string[]) => remora(box, args, { cwd: project.root, env });
  await claude("mcp", "add", "--scope", "user", "remora", "--", process.execPath, REMORA, "mcp");
  const notes = async () => JSON.parse((await cli("show", agent, "--json")).stdout).notes;
  return { box, server, claude, cli, notes };
}

it("tells the real Claude Code which callers its edit broke, and shows the user its note", async () => {
  const { server, claude, notes } = await setUp([
    // Claude Code connects in the background, and this waits for it.
    tool("ToolSearch", { query: "remora", max_results: 10 }),
    tool("mcp__remora__read_agent", { agent }),
    tool("Read", { file_path: "dates.py" }),
    tool("Edit", { file_path: "dates.py", old_string: "format_date(day)", new_string: "format_date(day, zone)" }),
    tool("mcp__remora__list_callers", { agent }),
    tool("mcp__remora__leave_note", { agent, text: "zone is an IANA name" }),
  ]);
  await claude("-p", "Add a zone", "--permission-mode", "acceptEdits", "--allowedTools", "mcp__remora");
  expect(server.requests.at(-1).prompt).toContain("call list_callers");
  expect(server.requests.at(-1).prompt).toContain("NEEDS UPDATING report.py:5 title");
  expect(await notes()).toMatchObject([{ text: "zone is an IANA name", author: "claude-code" }]);
});

it("gives a task the checkout's swarm, although the user has registered the server too", async () => {
  const script = [tool("mcp__remora__leave_note", { agent, text: "from a task" }), { text: "<axiom>COMPLETE</axiom>" }];
  const { box, cli, notes } = await setUp(script);
  box.configure({ tasks: { executable: "claude" } });
  const { id, status } = JSON.parse((await cli("run", "Look", "--json")).stdout);
  expect(status).toBe("done");
  expect(await notes()).toMatchObject([{ text: "from a task", author: `task ${id}` }]);
});
