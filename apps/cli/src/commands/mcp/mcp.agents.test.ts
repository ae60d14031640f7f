import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { installAgent } from "@remora/test-kit/agent-programs";
import { claudeEnv, startAnthropicServer } from "@remora/test-kit/anthropic";
import { configureCodex, openaiResponses } from "@remora/test-kit/codex";
import { REMORA, remora } from "@remora/test-kit/commands";
import { startModelServer } from "@remora/test-kit/model-server";
import { sandbox } from "@remora/test-kit/vitest";
import { execa } from "execa";
import { beforeAll, expect, it } from "vitest";

const agent = "dates.py::format_date";
const tool = (name: string, input: object) => ({ calls: [{ name, input }] });
let programs: string;
let codex: string;

beforeAll(async () => {
  programs = await installAgent("claude");
  codex = join(await installAgent("codex"), "codex");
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

it("shares one host, its notes and the user's key with the real Codex, which hands a server few variables", async () => {
  const box = sandbox();
  const project = box.project({ "dates.py": "def format_date(day):\n    return str(day)\n" });
  const note = { name: "leave_note", namespace: "mcp__remora", input: { agent, text: "from Codex" } };
  const [server, model] = [
    await startModelServer(box, [{ calls: [note] }], openaiResponses),
    await startModelServer(box),
  ];
  const places = { XDG_DATA_HOME: join(box.dir, "data"), XDG_STATE_HOME: join(box.dir, "state") };
  const env = { ...places, ...configureCodex(box, server, { folder: project.root }), KEY: "the-key" };
  const cli = (...args: string[]) => remora(box, args, { cwd: project.root, env });
  box.configure({ model: { base_url: `${model.url}/v1`, api_key: `\${KEY}` } });
  // As release 0.1.0 wrote it, and with the user's leave to run the tools.
  const command = JSON.stringify(join(places.XDG_DATA_HOME, "remora/bin/remora"));
  const entry = `command = ${command}\nargs = ["mcp"]\nrequired = true\ndefault_tools_approval_mode = "approve"`;
  appendFileSync(join(box.home, ".codex/config.toml"), `[mcp_servers.remora]\n${entry}\n`);
  await cli("setup", "mcp", "--yes");

  await execa(codex, ["exec", "Go"], { cwd: project.root, env: { ...box.env, ...env }, extendEnv: false, input: "" });
  expect(JSON.parse((await cli("show", agent, "--json")).stdout).notes).toMatchObject([{ text: "from Codex" }]);
  await cli("chat", agent, "hi");
  expect(model.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer the-key"]);
});
