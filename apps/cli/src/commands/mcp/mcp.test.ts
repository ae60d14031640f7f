import { rmSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { claudeEnv, startAnthropicServer } from "@remora/test-kit/anthropic";
import { REMORA, remora } from "@remora/test-kit/commands";
import { TestNeovim } from "@remora/test-kit/neovim";
import { sandbox } from "@remora/test-kit/vitest";
import { describe, expect, it } from "vitest";

const FILES = {
  "dates.py": "def format_date(day):\n    return str(day)\n",
  "report.py": "from dates import format_date\n\n\ndef title(day):\n    return format_date(day)\n",
  "mail.py": "from dates import format_date\n\n\ndef subject(day):\n    return format_date(day)\n",
  ".gitignore": "secret.py\n",
  "secret.py": "def key():\n    return 'SECRET'\n",
};
const agent = "dates.py::format_date";

function setUp(files = {}) {
  const box = sandbox();
  const project = box.project({ ...FILES, ...files });
  const cli = (args: string[], options = {}) => remora(box, args, { cwd: project.root, ...options });
  return { box, project, cli };
}

async function connect({ box, project }: ReturnType<typeof setUp>) {
  const client = new Client({ name: "test-agent", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [REMORA, "mcp"], cwd: project.root, env: box.env }),
  );
  box.defer(() => client.close());
  const call = async (name: string, input: object) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return (isError ? "ERROR " : "") + content[0].text;
  };
  return { client, call };
}

describe("remora mcp", () => {
  it("tells an agent that has just changed a signature which callers it broke, until it mends them", async () => {
    const context = setUp();
    const { call } = await connect(context);
    const broken = async (selector = agent) =>
      (await call("list_callers", { agent: selector })).match(/NEEDS UPDATING \S+/g)?.sort() ?? [];
    expect(await call("list_callers", { agent })).toMatch(/mail.py:5 subject/);
    expect(await broken()).toEqual([]);
    context.project.write({ "dates.py": "def format_date(day, zone):\n    return str(day)\n" });
    expect(await broken()).toEqual(["NEEDS UPDATING mail.py:5", "NEEDS UPDATING report.py:5"]);
    context.project.write({ "mail.py": FILES["mail.py"].replace("format_date(day)", "format_date(day, 0)") });
    expect(await broken()).toEqual(["NEEDS UPDATING report.py:5"]);
    expect(await broken("dates.py")).toEqual(["NEEDS UPDATING report.py:5"]);
    expect(await call("find_agents", { unread: true })).toContain("report.py::title");
  });

  it("names the callers of a function that has just been removed", async () => {
    const context = setUp();
    const { call } = await connect(context);
    await call("find_agents", {});
    context.project.write({ "dates.py": "class Calendar:\n    pass\n" });
    expect(await call("list_callers", { agent })).toMatch(/NEEDS UPDATING report.py:5/);
  });

  it("shows a method's overrides, as `remora show` does", async () => {
    const context = setUp();
    context.project.write({ "jobs.py": "class A:\n    def run(self): ...\nclass B(A):\n    def run(self): ...\n" });
    const { call } = await connect(context);
    await expect
      .poll(() => call("read_agent", { agent: "jobs.py::A.run" }))
      .toContain("Overridden or implemented by: jobs.py:4 B.run");
    expect((await context.cli(["show", "jobs.py::B.run"])).stdout).toContain("declaration A.run  jobs.py:2");
  });

  it("shares notes and mail with the user, across a restart of the host", async () => {
    const context = setUp();
    const { call } = await connect(context);
    await call("leave_note", { agent: "dates.py:2", text: "Days are in UTC" });
    await call("leave_note", { agent, text: "Days are in UTC" });
    await call("send_mail", { agent: context.project.path("dates.py::format_date"), message: "Add a zone" });
    const shown = JSON.parse((await context.cli(["show", agent, "--json"])).stdout);
    expect(shown).toMatchObject({ unread: 1, notes: [{ text: "Days are in UTC", author: "test-agent" }] });
    await context.cli(["stop"]);
    expect(await call("read_agent", { agent })).toMatch(/Days are in UTC.*Called by: .*title.*return str\(day\)/s);
    expect(await call("read_mail", { agent })).toMatch(/\[unread\].*test-agent: Add a zone/);
  });

  it("goes on with a new host after the data folder was deleted", async () => {
    const context = setUp();
    const { call } = await connect(context);
    await call("find_agents", {});
    rmSync(`${context.box.home}/.local/share/remora`, { recursive: true });
    expect(await call("leave_note", { agent: "dates.py", text: "Days are in UTC" })).not.toContain("ERROR");
    rmSync(`${context.box.home}/.local/share/remora`, { recursive: true });
    expect(await call("find_agents", {})).not.toContain("ERROR");
  });

  it("puts a note in the panel that is open in Neovim", async () => {
    const context = setUp();
    const { call } = await connect(context);
    const nvim = await TestNeovim.start(context.box, { cwd: context.project.root, args: ["dates.py"] });
    await nvim.keys(":RemoraToggle<CR>");
    await nvim.sees("function · DORMANT");
    await call("leave_note", { agent, text: "Days are in UTC" });
    await expect.poll(() => nvim.screen()).toContain("Days are in UTC");
  });

  it("bounds and pages its results", async () => {
    const body = Array.from({ length: 3000 }, (_, index) => `    value_${index} = ${index}\n`).join("");
    const many = Array.from({ length: 45 }, (_, index) => `def small_${index}():\n    return big()\n`).join("\n");
    const { call } = await connect(setUp({ "big.py": `def big():\n${body}\n${many}` }));
    const all = async (name: string, input: object) => {
      const pages: string[] = [];
      for (let offset = 0; !Number.isNaN(offset); offset = Number(pages.at(-1).match(/pass offset: (\d+)/)?.[1])) {
        pages.push(await call(name, { ...input, offset }));
      }
      expect(pages.length).toBeGreaterThan(1);
      expect(Math.max(...pages.map((text) => text.length))).toBeLessThan(20_000);
      return pages.join("\n");
    };
    expect((await all("read_agent", { agent: "big.py::big" })).match(/value_\d+/g)).toHaveLength(3000);
    expect(new Set((await all("find_agents", { query: "small" })).match(/small_\d+/g)).size).toBe(45);
    expect(new Set((await all("list_callers", { agent: "big.py::big" })).match(/small_\d+/g)).size).toBe(45);
  });

  it("answers mistakes with errors, shows no ignored or outside file, and lives on", async () => {
    const context = setUp();
    context.project.write({ "../outside.py": FILES["secret.py"] });
    const { client, call } = await connect(context);
    for (const selector of ["dates.py::nothing", "secret.py::key", "secret.py", "../outside.py", ""]) {
      expect(await call("read_agent", { agent: selector })).toMatch(/^ERROR (?!.*SECRET)/s);
    }
    expect(await call("list_callers", { agent: "dates.py::nothing" })).toMatch(/^ERROR/);
    expect(await call("find_agents", { limit: 101 })).toMatch(/^ERROR/);
    const { tools } = await client.listTools();
    expect(tools.filter((tool) => !tool.annotations.readOnlyHint).map(({ name }) => name)).toEqual([
      "send_mail",
      "leave_note",
    ]);
  });

  it("answers what it was asked, and ends, when its input closes", async () => {
    const { cli } = setUp();
    const request = {
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "find_agents", arguments: { query: "title" } },
    };
    expect(await cli(["mcp"], { input: `${JSON.stringify(request)}\n` })).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("report.py::title"),
    });
  });
});

describe("a task", () => {
  it("starts from its code agent's notes and mail, shares its notes with the checkout, and reports back", async () => {
    const context = setUp();
    const { box, cli } = context;
    const { call } = await connect(context);
    await call("leave_note", { agent, text: "OLD-NOTE" });
    await call("send_mail", { agent, message: "OLD-MAIL" });
    const calls = [
      { name: "mcp__remora__list_callers", input: { agent } },
      { name: "mcp__remora__leave_note", input: { agent: "report.py::title", text: "NEW-NOTE" } },
    ];
    const server = await startAnthropicServer(box, [{ calls }, { text: "MY-SUMMARY <axiom>COMPLETE</axiom>" }]);
    const env = claudeEnv(box, server);
    expect((await cli(["run", "x", "--agent", "dates.py::nothing"], { env })).exitCode).toBe(1);
    const { id, branch } = JSON.parse((await cli(["run", "Handle zones", "--agent", agent, "--json"], { env })).stdout);
    expect(server.requests[0].prompt).toMatch(/Handle zones.*dates.py::format_date.*OLD-NOTE.*OLD-MAIL/s);
    expect(server.requests[1].prompt).toContain("Callers of dates.py::format_date");
    expect(await call("read_agent", { agent: "report.py::title" })).toContain(`task ${id}: NEW-NOTE`);
    expect(await call("read_mail", { agent, limit: 1 })).toMatch(
      new RegExp(`task ${id}: Done.*${branch}.*MY-SUMMARY`, "s"),
    );
  });
});
