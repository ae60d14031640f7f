import { expect, it } from "vitest";
import { DATES, onEachNeovim, rightOf } from "./rig.ts";

onEachNeovim(({ edit, stage }) => {
  it("gains the callers when a small project's first index ends after it opened", async () => {
    const { launch } = await stage();
    const nvim = await launch({ args: ["+4", "+RemoraToggle", "dates.py"] });
    await expect.poll(nvim.panel).toContain("← reminder");
  });

  it("follows the callers that another program adds and removes", async () => {
    const { nvim, project } = await edit();
    await nvim.keys("\\ra");
    await expect.poll(nvim.panel).toContain("← reminder");
    project.write({ "z.py": "import dates\n\ndef newcomer():\n    dates.format_date(1)\n" });
    await expect.poll(nvim.panel).toContain("← newcomer");
    project.write({ "z.py": "def newcomer():\n    pass\n" });
    await expect.poll(nvim.panel).not.toContain("← newcomer");
  });

  it("names the files that import a file", async () => {
    const { nvim } = await edit({ files: { "dates.py": DATES, "agenda.py": "import dates\n" } });
    await nvim.keys("2G\\ra");
    await expect.poll(nvim.panel).toContain("← import in agenda.py");
  });

  it("lists a method's declarations and overrides after its parent", async () => {
    const classes = ["A", "B(A)", "C(B)"].map((head) => `class ${head}:\n    def run(self):\n        pass\n`);
    const { nvim } = await edit({ files: { "dates.py": classes.join("") } });
    await nvim.keys("6G\\ra");
    await expect.poll(() => rightOf(nvim.screen())).toContain("CONNECTIONS (3)\n↑ B\n△ A.run\n▽ C.run");
  });

  it("shows the agent under the cursor, and jumps along a connection", async () => {
    const { nvim, host } = await edit({ model: [{ text: "It formats a day." }] });
    const agent_id = "dates.py::format_date";
    await host("agent.chat", { agent_id, message: "What do you do?" });
    await host("agent.send", { agent_id, message: "Mind the leap years", from: "claude" });
    await host("note.add", { agent_id, text: "Callers rely on the month's short name, so keep it." });
    await nvim.keys("\\ra");
    await expect
      .poll(() => rightOf(nvim.screen()))
      .toBe(`format_date
dates.py:4-5
function · DORMANT · just now

INBOX (1)
● claude: Mind the leap years

CONNECTIONS (3)
↑ dates.py
← Agenda.title
← reminder

NOTES (1)
• Callers rely on the month's short
  name, so keep it.

CHAT
▌you
What do you do?
▌format_date
It formats a day.`);

    await nvim.keys("<C-w>l/reminder<CR><CR>");
    await nvim.selects("reminder");
    expect(await nvim.cursor()).toEqual([13, 4]);
    await nvim.sees("│agenda.py:12-13");
    await nvim.keys("\\ra");
    await expect.poll(() => nvim.screen()).not.toContain("INBOX");
  });

  it("has keys for help, raw state, inbox, notes and the log", async () => {
    const { nvim, host } = await edit();
    const agent_id = "dates.py::format_date";
    await host("agent.send", { agent_id, message: "First line\nSecond line" });
    await nvim.keys(":RemoraToggle<CR><C-w>l?");
    await nvim.sees("Run a turn on the inbox");
    await nvim.keys("qs");
    await nvim.sees("State of format_date");
    expect(JSON.parse(await nvim.text())).toMatchObject({ name: "format_date", file_path: "dates.py", unread: 1 });
    await nvim.keys("qi");
    await nvim.sees(/● user · just now.*\n.*First line.*\n.*Second line/);
    await nvim.keys("qx");
    await nvim.sees("Cleared 1 message.");
    await nvim.keys("L");
    await nvim.sees("Jujutsu is off.");

    const notes = async () => (await host("note.list", { agent_id })).notes;
    await host("note.add", { agent_id, text: "Kept\n---\nwhole", author: "claude" });
    await host("note.add", { agent_id, text: "Old" });
    await nvim.keys("n");
    await nvim.sees("Notes of format_date");
    await nvim.keys("GccNew<CR>----<CR>Third<Esc>:w<CR>:w<CR>");
    await expect
      .poll(notes)
      .toMatchObject([{ text: "Kept\n---\nwhole", author: "claude" }, { text: "New" }, { text: "Third" }]);
    await nvim.keys("dkq");
    await nvim.sees("NOTES (2)");
    await nvim.keys("q");
    await expect.poll(() => nvim.lua("return vim.fn.winnr('$')")).toBe(1);
  });

  it("shares a note, keeps private text out of its file, and confirms it once it is stale", async () => {
    const { nvim, host, project } = await edit();
    const agent_id = "dates.py::format_date";
    const notes = async () => (await host("note.list", { agent_id })).notes;
    await host("note.add", { agent_id, text: "For all" });
    await nvim.keys(":RemoraToggle<CR><C-w>lS");
    await nvim.sees("shared by test");
    project.write({ "dates.py": project.read("dates.py").replace("    return", "    assert True\n    return") });
    await nvim.sees("stale: y if");
    await nvim.keys("y");
    await expect.poll(notes).toMatchObject([{ text: "For all", shared: true, stale: false }]);

    await nvim.keys("n");
    await nvim.sees("--- shared: format-date-");
    await nvim.keys("djGiFor me<Esc>q");
    await expect.poll(notes).toMatchObject([{ text: "For me", shared: false }]);
    project.write({ ".remora/notes/pulled.md": `---\nabout: ${agent_id}\n---\nPulled\n` });
    await nvim.sees("• Pulled");

    // A pull changes it while it is being edited.
    await nvim.keys("n");
    await nvim.sees("--- shared: pulled");
    project.write({ ".remora/notes/pulled.md": `---\nabout: ${agent_id}\n---\nTheirs\n` });
    await nvim.keys("ggjA and mine<Esc>q");
    await expect
      .poll(async () => (await notes()).map(({ text }) => text))
      .toEqual(["Theirs", "For me", "Pulled and mine"]);
    expect(await nvim.messages()).toContain("Your text is a new private note.");
  });

  it("follows a long reply to its end, with the agent's name above it", async () => {
    const reply = Array.from({ length: 60 }, (_, line) => `line ${line}\n`);
    const { nvim } = await edit({ model: [{ text: reply }] });
    await nvim.keys(":RemoraTrigger<CR>");
    await nvim.sees(/^import time +│format_date\n +│line \d+\n.*│line 59\n/s);
    await nvim.keys("8G");
    await expect.poll(() => rightOf(nvim.screen())).toMatch(/^format_time\ndates.py:8-9\n/);
  });

  it("wraps wide characters in a narrow panel, and shows escape sequences as text", async () => {
    const { nvim, host } = await edit({ setup: "{ sidepanel = { width = 15 } }", height: 40 });
    await host("note.add", { agent_id: "dates.py::format_date", text: "日付を人が読める形に整えます😀 \u001b[31m\0" });
    await nvim.keys(":RemoraToggle<CR>");
    await nvim.sees("NOTES (1)");
    expect(rightOf(nvim.screen()).replace(/[\s>]/g, "")).toContain("日付を人が読める形に整えます😀\\x1b[31m\\x00");
  });

  it("stands on the left, or floats, and never keeps the editor from quitting", async () => {
    const { nvim } = await edit({ setup: "{ sidepanel = { position = 'left', width = 30 } }" });
    await nvim.keys(":RemoraToggle<CR>");
    await nvim.sees(/^format_date {19}│import time/);
    await nvim.keys(":RemoraToggle<CR>:lua require('remora').setup({ sidepanel = { position = 'float' } })<CR>\\ra");
    await nvim.sees(/│format_date {29}│/);
    await nvim.keys("8G");
    await nvim.sees(/│format_time {29}│/);
    await nvim.keys(":lua require('remora').setup()<CR>:tab split<CR>\\ra");
    await expect.poll(() => nvim.lua("return { vim.fn.tabpagenr(), vim.fn.winnr('$') }")).toEqual([2, 2]);
    await nvim.keys(":q<CR>");
    await expect.poll(() => nvim.lua("return vim.fn.tabpagenr('$')")).toBe(1);
  });

  it("lists diagnostics and test failures as mail, with no badge, until they are fixed", async () => {
    const { nvim, model, project } = await edit({ init: "vim.o.makeprg = 'cat failures.txt' vim.o.shellpipe = '>'" });
    const diagnose = (items: string) =>
      nvim.lua(`vim.diagnostic.set(vim.api.nvim_create_namespace("lint"), 0, ${items})`);
    await diagnose("{ { lnum = 4, col = 4, message = 'moment may be None' } }");
    project.write({ "failures.txt": "dates.py:5: AssertionError\n  expected 9 Mar\n" });
    await nvim.keys(":silent make!<CR>:RemoraQuickfix<CR>:RemoraToggle<CR>");
    await nvim.sees("INBOX (2)");
    expect(await nvim.panel()).toMatch(/! .*moment may be None/);
    expect(nvim.screen()).not.toMatch(/\[\d\]/);

    await nvim.keys(":RemoraTrigger<CR>");
    await nvim.sees("Done.");
    expect(model.requests[0].prompt).toContain("moment may be None");
    expect(model.requests[0].prompt).toContain("expected 9 Mar");

    await diagnose("{}");
    await nvim.sees("INBOX (1)");
    project.write({ "failures.txt": "OK\n" });
    await nvim.keys(":silent make!<CR>");
    await nvim.sees("INBOX\n");
  });
});
