import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "@remora/test-kit/sandbox";
import { callOnce } from "@remora/test-kit/servers";
import { AGENT_STATUS } from "@remora/test-kit/status";
import { TestTmux } from "@remora/test-kit/tmux";
import { until } from "@remora/test-kit/until";
import { expect, it } from "vitest";
import { AGENDA, DATES, onEachNeovim, RECORDER } from "./rig.ts";

const BREAKING = DATES.replace("format_date(moment)", "format_date(moment, zone)");
const CHANGED = BREAKING.replace("%H:%M", "%H.%M");

onEachNeovim(({ edit }) => {
  it("lists breaks first, reverts one change or a new file, and undoes that", async () => {
    const { nvim, project, host } = await edit();
    await nvim.keys(":RemoraChanges<CR>");
    await nvim.sees("Nothing has changed since HEAD.");
    await nvim.keys(":RemoraChanges nowhere<CR>");
    await nvim.sees('"nowhere" is not a revision');

    await host("note.add", { agent_id: "dates.py::format_time", text: "Logs parse this" });
    project.write({ "dates.py": CHANGED, "agenda.py": AGENDA.replace("return 0", "return 1"), "NEWS.md": "Zones\n" });
    await nvim.keys(":split NEWS.md<CR>:RemoraChanges HEAD<CR>");
    await nvim.sees(/def format_date\(moment\): +│ +def format_date\(moment, zone\):/);
    expect((await nvim.text("remora://review")).replace(/(! \S+).*/g, "$1")).toBe(`Broken (2)
  ! agenda.py:6
  ! agenda.py:13
Breaks something
  • modified format_date  dates.py:4  breaks 2
      def format_date(moment) → def format_date(moment, zone)
Has notes
  • modified format_time  dates.py:8
      note: Logs parse this
Other changes
  • added    NEWS.md
  • modified Agenda.size  agenda.py:8
`);
    await nvim.keys("Jr");
    await expect.poll(() => project.read("dates.py")).toBe(BREAKING);
    await nvim.holds(BREAKING, "^dates.py");
    await nvim.keys("r");
    await expect.poll(() => existsSync(join(project.root, "NEWS.md"))).toBe(false);
    await expect.poll(() => nvim.lua("return vim.fn.bufexists('NEWS.md')")).toBe(0);
    await nvim.keys("uu");
    await expect.poll(() => project.read("dates.py")).toBe(CHANGED);
    expect(project.read("NEWS.md")).toBe("Zones\n");
    await nvim.keys("t");
    await nvim.sees("1: Changes since HEAD");
    await nvim.keys("1<CR>");
    await nvim.sees(/^(?!.*Type number).*4 changes/s);
    await nvim.keys("gg2jo");
    await expect.poll(() => nvim.lua("return { vim.fn.expand('%:t'), vim.fn.line('.') }")).toEqual(["agenda.py", 13]);
    await nvim.keys("g<Tab>?");
    await nvim.sees("Revert this change alone");
    await nvim.keys("qq");
    await expect.poll(() => nvim.lua("return { vim.fn.tabpagenr('$'), vim.wo.diff }")).toEqual([1, false]);
    expect(await nvim.messages()).not.toMatch(/E\d+:/);
  });

  it("keeps comments until they are pasted, and then shows only what is new", async () => {
    const { nvim: first, open, box, project } = await edit();
    project.write({ "dates.py": CHANGED, "NEWS.md": "Zones\n" });
    await first.keys(":RemoraChanges<CR>");
    await first.sees("3 changes");
    await first.keys("<C-r>cGive it a default<C-s>");
    await first.sees("Comments (1)");
    await first.keys("JJ<CR>cKeep the colon<Esc><CR>");
    await first.sees("Comments (2)");
    await first.keys("p");
    await first.sees("No terminal agent is running");
    await first.keys("q");

    const tmux = new TestTmux(box, { cwd: project.root });
    const received = join(box.dir, "received");
    writeFiles(box.dir, { recorder: RECORDER });
    tmux.enter("%0", `node ${AGENT_STATUS} wrap --agent claude -- sh ${box.dir}/recorder ${received}`);
    const socket = join(box.home, ".config/agents/agent-status.sock");
    await until(async () => existsSync(received) && (await callOnce(socket, "status")).sessions.length > 0);
    const nvim = await open();
    await nvim.keys(":RemoraChanges<CR>");
    await nvim.sees("1 change ");
    project.write({ "dates.py": `import os\n${CHANGED}` });
    await nvim.keys("sp");
    await nvim.sees("1: claude in dev %0");
    await nvim.keys("1<CR>");
    await expect
      .poll(() => readFileSync(received, "utf8").replaceAll("\r", "\n"))
      .toContain(`1. dates.py:5-6 (format_date)
Give it a default

2. dates.py:10 (format_time)
>     return moment.strftime("%H.%M")
Keep the colon`);
    await nvim.sees("Pasted into claude");
    project.write({ "dates.py": CHANGED });
    await nvim.keys("<C-r>");
    await nvim.sees("Nothing new.");
    expect(await nvim.text("remora://review")).not.toContain("Comments");

    project.write({ "dates.py": CHANGED.replace("zone", "zone=None") });
    await nvim.keys("<C-r>");
    await nvim.sees(/def format_date\(moment, zone\): +│ +def format_date\(moment, zone=None\):/);
    await nvim.sees("1 change ");
    await nvim.keys("H");
    await nvim.sees("3 changes");
  });
});
