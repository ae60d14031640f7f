import { expect, it } from "vitest";
import { AGENDA, DATES, DATES_WITH_ZONE, onEachNeovim, rewrite, WITH_ZONE } from "./rig.ts";

/** Plays each caller of `format_date`, which passes the new argument. */
function fixCallers({ prompt, body }) {
  if (body.messages.at(-1).role === "tool") return { text: "Fixed." };
  if (prompt.includes("def week(")) return rewrite('def week(day):\n    return format_date(day, "UTC")');
  return rewrite('def reminder(day):\n    return format_date(day, "UTC")');
}
const REMINDER = "from dates import format_date\n\n\ndef reminder(day):\n    return format_date(day)\n";
const WEEK = REMINDER.replace("reminder", "week");
const fixed = (source: string) => source.replace("format_date(day)", 'format_date(day, "UTC")');

onEachNeovim(({ edit }) => {
  it("shows a diff that a write does not accept, and applies once from two editors", async () => {
    const { nvim, open, host, project } = await edit({ setup: "{ edits = 'review' }", model: [rewrite(WITH_ZONE)] });
    const other = await open({ args: ["agenda.py"] });
    await nvim.keys(":RemoraChat add timezone support<CR>");
    await nvim.sees("waits for :RemoraReview");
    for (const editor of [nvim, other]) {
      await editor.keys(":RemoraReview<CR>");
      await editor.sees(/def format_date\(moment\): +│ +def format_date\(moment, zone=None\):/);
    }
    await nvim.keys(":w<CR>:wall<CR>");
    expect(await nvim.messages()).not.toMatch(/E\d+/);
    expect((await host("proposal.list")).proposals).toHaveLength(1);
    expect(project.read("dates.py")).toBe(DATES);

    await nvim.lua("vim.cmd.normal('aa')");
    await expect.poll(() => nvim.lua("return { vim.fn.tabpagenr('$'), vim.wo.diff }")).toEqual([1, false]);
    await nvim.holds(DATES_WITH_ZONE);
    await other.holds(AGENDA);
    await nvim.keys(":RemoraUndo<CR>");
    await nvim.holds(DATES);
  });

  it("accepts what is left after a drop and an edit, also when the keys are typed ahead", async () => {
    const proposed = DATES_WITH_ZONE.replace("%H:%M", "%H.%M");
    const { nvim, project } = await edit({ setup: "{ edits = 'review' }", model: [rewrite(proposed)] });
    await nvim.keys("2G");
    await nvim.selects("dates.py");
    await nvim.keys(":RemoraChat add timezone support<CR>");
    await nvim.sees("waits for :RemoraReview");
    await nvim.keys(":RemoraReview<CR>");
    await nvim.sees("2 changes");
    await nvim.keys("Rr");
    await nvim.sees("Reject it instead");
    await nvim.keys("ruJe");
    await nvim.sees("Proposed dates.py");
    await nvim.keys(":%s/None/'UTC'/<CR>:wq<CR>");
    await nvim.sees("The proposal has your edit.");
    expect(project.read("dates.py")).toBe(DATES);
    await nvim.keys("Gra");
    await nvim.holds(DATES_WITH_ZONE.replace("None", "'UTC'"), "^dates.py");
  });

  it("rejects with a reason that the agent remembers", async () => {
    const { nvim, model } = await edit({ setup: "{ edits = 'review' }", model: [rewrite(WITH_ZONE)] });
    await nvim.keys(":RemoraChat add timezone support<CR>");
    await nvim.sees("waits for :RemoraReview");
    await nvim.keys(":RemoraReview<CR>");
    await nvim.sees("a accept · x reject");
    await nvim.keys("xuse zoneinfo<CR>");
    await nvim.sees("• Rejected.");
    await nvim.keys(":RemoraChat again<CR>");
    await expect.poll(() => model.requests.at(-1).prompt).toContain("use zoneinfo");
    expect(await nvim.text()).toBe(DATES);
  });

  it("follows a chat's rename into the same proposal with no turn, and empties the quickfix list", async () => {
    const source = DATES.slice(DATES.indexOf("def format_date")).replace("format_date", "show_date");
    const files = { "dates.py": DATES, "week.py": WEEK };
    const { nvim, project, model } = await edit({
      files,
      model: [{ calls: [{ name: "rewrite_self", input: { source } }] }],
    });
    await nvim.keys(":RemoraChat call it show_date<CR>");
    await nvim.sees("2 uses to mend");
    const { length } = model.requests;
    await nvim.keys(":RemoraRipple<CR>");
    await nvim.sees("(2 with no model, 0 turns)");
    await nvim.keys("1<CR>");
    await nvim.sees("waits for :RemoraReview");
    await nvim.keys(":RemoraReview<CR>");
    await nvim.sees("a accept");
    await nvim.keys("a");
    await nvim.sees("1: Save");
    await nvim.keys("1<CR>");
    await expect.poll(() => project.read("dates.py")).toContain("show_date");
    await expect.poll(() => project.read("week.py")).toBe(WEEK.replaceAll("format_date", "show_date"));
    await expect.poll(() => nvim.lua("return #vim.fn.getqflist()")).toBe(0);
    await nvim.sees("(none left in the proposal)");
    expect(model.requests).toHaveLength(length);
  });

  it("lists the callers of a renamed override before it says that all are mended", async () => {
    const files = {
      "dates.py": "class Day:\n    def show(self, zone):\n        return [zone, zone, 1]\n",
      "week.py":
        "from dates import Day\n\n\nclass Week(Day):\n    def show(self, zone):\n        return [zone, 7, 7, 7]\n",
      "use.py": "from week import Week\n\n\ndef use():\n    return Week().show(1)\n",
    };
    const { nvim } = await edit({ files });
    const listed = () => nvim.lua("return vim.fn.map(vim.fn.getqflist(), 'bufname(v:val.bufnr)')");
    await nvim.keys(":2s/show/tell/<CR>:w<CR>:RemoraRipple<CR>");
    await nvim.sees("2: Only list them");
    await nvim.keys("2<CR>");
    await expect.poll(listed).toEqual(["week.py"]);
    await nvim.keys(":edit week.py<CR>:%s/show/tell/<CR>:w<CR>");
    await expect.poll(listed).toEqual(["use.py"]);
    await nvim.keys(":edit use.py<CR>:%s/show/tell/<CR>:w<CR>");
    await nvim.sees("(all mended)");
  });

  it("badges no caller for an optional parameter or for formatting", async () => {
    const { nvim, host } = await edit();
    await nvim.keys("f)i,   zone = None<Esc>:w<CR>:RemoraRipple<CR>");
    await nvim.sees("No caller is affected.");
    expect((await host("swarm.status")).unread).toBe(0);
  });

  it.each([
    ["dates.py", `${DATES}\n\ndef reminder(day):\n    return format_date(day)\n`],
    ["reminder.py", REMINDER],
  ])("gives the badges back in the open %s and in an unopened file when a ripple is undone", async (path, text) => {
    const files = { "dates.py": DATES, "week.py": WEEK, [path]: text };
    const { nvim, project, host } = await edit({ files, model: fixCallers });
    const badged = async () => (await host("swarm.find", { unread: true })).agents.map(({ name }) => name).sort();
    await nvim.keys(`:split ${path}<CR>G<C-w>jf)i, zone<Esc>:w<CR>`);
    await nvim.sees("def reminder(day): [1]");
    await nvim.keys(":RemoraRipple<CR>");
    await nvim.sees("1: Draft their fixes (2 turns)");
    await nvim.keys("1<CR>");
    await nvim.sees("waits for :RemoraReview");
    await nvim.keys(":RemoraReview<CR>");
    await nvim.sees("a accept");
    await nvim.keys("a");
    await nvim.sees("Applied in 2 files");
    await expect.poll(badged).toEqual([]);
    await nvim.keys(":RemoraUndo<CR>");
    await nvim.sees("Undone in 2 files");
    expect(project.read("week.py")).toBe(WEEK);
    await expect.poll(badged).toEqual(["reminder", "week"]);
    await nvim.sees("def reminder(day): [1]");
    await nvim.lua("vim.cmd('tabedit week.py')");
    await nvim.sees("def week(day): [1]");
  });

  it("says which file is not saved when the editor cannot write it, and keeps its edit in the buffer", async () => {
    const files = { "dates.py": DATES, "reminder.py": REMINDER, "week.py": WEEK };
    const { nvim, project, host } = await edit({ files, model: fixCallers });
    await nvim.keys(":split reminder.py<CR>:setlocal readonly<CR><C-w>jf)i, zone<Esc>:w<CR>");
    await nvim.sees("def reminder(day): [1]");
    await host("ripple.run");
    await nvim.keys(":RemoraReview<CR>");
    await nvim.sees("a accept");
    await nvim.keys("a");
    await nvim.sees("unsaved changes in reminder.py");
    expect([project.read("reminder.py"), project.read("week.py")]).toEqual([REMINDER, fixed(WEEK)]);
    await nvim.keys("2<CR>");
    await nvim.holds(fixed(REMINDER), "^reminder.py");
    expect(await nvim.messages()).toContain("reminder.py is not saved");
  });

  it("ripples a new signature through open, unsaved and unopened files", async () => {
    const { nvim, project } = await edit({
      files: { "dates.py": DATES, "reminder.py": REMINDER, "week.py": WEEK },
      model: fixCallers,
    });
    await nvim.keys(":split reminder.py<CR>ggA  # mine<Esc><C-w>jf)i, zone<Esc>:w<CR>");
    await nvim.sees("def reminder(day): [1]");
    await nvim.keys(":RemoraRipple<CR>");
    await nvim.sees("1: Draft their fixes (2 turns)");
    await nvim.keys("1<CR>");
    await nvim.sees("waits for :RemoraReview");
    const listed = await nvim.lua(
      "return vim.fn.map(vim.fn.getqflist(), 'bufname(v:val.bufnr) .. \":\" .. v:val.lnum')",
    );
    expect(listed).toEqual(["reminder.py:5", "week.py:5"]);

    await nvim.keys(":RemoraReview<CR>");
    await nvim.sees(/1\/2 (reminder|week).py/);
    await nvim.keys("<Tab>");
    await nvim.sees(/2\/2 (reminder|week).py/);
    await nvim.keys("R");
    await nvim.sees(/Broken \(1\)\s+! week.py:5/);
    await nvim.keys("u");
    await nvim.sees("2 changes");
    await nvim.keys("a");
    await nvim.sees("unsaved changes in reminder.py");
    expect(project.read("week.py")).toBe(fixed(WEEK));
    expect(project.read("reminder.py")).toBe(REMINDER);
    await nvim.keys("1<CR>");
    await expect.poll(() => project.read("reminder.py")).toBe(fixed(REMINDER).replace("\n", "  # mine\n"));
    await nvim.sees(/def reminder\(day\): +│/);
  });
});
