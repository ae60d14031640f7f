import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { AGENDA, DATES, DATES_WITH_ZONE, gate, onEachNeovim, rewrite, WITH_ZONE } from "./rig.ts";

const ANSWER = `## Callers

It is **only** called from \`agenda.py:13\` and (see my app/[id].py:2), as in 2 * n * m.

\`\`\`py
def shown(day):
    return "**On** " + day
\`\`\`

\`\`\`nosyntax
not a language
\`\`\`

\`\`\`ts
const open = \`never closed`;

/** The group that colours the first character of some text in the history. */
const GROUP_OF = `local text = ...
return vim.api.nvim_win_call(vim.fn.bufwinid("remora://chat"), function()
  local row, column = unpack(vim.fn.searchpos("\\\\V" .. text, "nw"))
  return vim.fn.synIDattr(vim.fn.synID(row, column, 1), "name")
end)`;

const WINDOWS = `return vim.tbl_map(function(win) return vim.fn.bufname(vim.fn.winbufnr(win)) end, vim.api.nvim_list_wins())`;

onEachNeovim(({ edit }) => {
  it("makes the input a Markdown buffer once the user comes to write", async () => {
    const { nvim } = await edit({ files: { "dates.py": DATES }, model: [{ text: "Hello there." }] });
    const filetype = () => nvim.lua("return vim.bo[vim.fn.bufnr('remora://message')].filetype");
    await nvim.keys(":RemoraChat hi<CR>");
    await nvim.sees("Hello there.");
    expect(await filetype()).toBe("");
    await nvim.keys(":RemoraChat<CR>more");
    await nvim.sees("more");
    expect(await filetype()).toBe("markdown");
  });

  it("colours Markdown and code with no parser, and jumps to a path:line while the answer stays", async () => {
    const { nvim } = await edit({
      files: { "dates.py": DATES, "agenda.py": AGENDA, "my app/[id].py": "a = 1\nb = 2\n" },
      model: [{ text: ANSWER }, { text: "Back to **prose**." }],
      width: 180,
      setup: "{ chat = { width = 90 } }",
    });
    await nvim.keys(":RemoraChat who calls you?<CR>");
    await nvim.sees("never closed");
    await nvim.sees("It is only called from agenda.py:13 and (see my app/[id].py:2), as in 2 * n * m.");
    await nvim.sees('return "**On** " + day');
    await nvim.keys(":RemoraChat and?<CR>");
    await nvim.sees("Back to prose.");
    const texts = ["Callers", "only", "agenda.py:13", "def shown", "On**", "not a", "const", "prose"];
    expect(await Promise.all(texts.map((text) => nvim.lua(GROUP_OF, text)))).toEqual([
      "RemoraHeading",
      "RemoraBold",
      "RemoraLink",
      "pythonStatement",
      "pythonString",
      "RemoraCode",
      "typescriptVariable",
      "RemoraBold",
    ]);

    await nvim.keys("<C-w>lgg/It is<CR><CR>");
    await nvim.selects("reminder");
    expect(await nvim.cursor()).toEqual([13, 4]);
    await nvim.keys("<C-w>pf[<CR>");
    await expect.poll(() => nvim.lua("return vim.fn.bufname() .. ':' .. vim.fn.line('.')")).toBe("my app/[id].py:2");
    await nvim.sees(/format_date · dates.py +pinned/);
  });

  it("has the whole history, stays pinned or follows, returns to a recent chat, and clears it", async () => {
    const { nvim, host, model } = await edit({ model: () => ({ text: "Noted." }) });
    const said = Array.from({ length: 450 }, (_, at) => ({ role: "user", content: `m${at}`, created_at: at }));
    const state = { format: 1, notes: [], inbox: [], connections: [] };
    await host("swarm.import", { states: [{ ...state, selector: "agenda.py::reminder", chat_history: said }] });
    await nvim.keys(":RemoraChat about dates<CR>8G");
    await nvim.selects("format_time");
    await nvim.keys("<C-w>lipinned<C-s>");
    await expect.poll(nvim.chat).toMatch(/about dates\n\n▌format_date\nNoted.\n\n▌you\npinned\n\n▌format_date\nNoted/);
    await nvim.keys("<C-w>kp");
    await nvim.sees(/format_time · dates.py +follows the cursor\n.*No messages yet/);
    await nvim.keys("p:RemoraChats<CR>");
    await nvim.sees(/1: dates.py::format_date {2}just now {2}pinned\n2: agenda.py::reminder .* m449/);
    await nvim.keys("2<CR>");
    await expect.poll(async () => (await nvim.chat()).match(/m\d+/g)).toEqual(said.map(({ content }) => content));
    await nvim.sees("def reminder(day):");
    await nvim.keys("X");
    await nvim.sees("Delete the whole chat with reminder?");
    await nvim.keys("1<CR>");
    await nvim.sees("No messages yet.");
    await nvim.keys("iafresh<C-s>");
    await nvim.sees("Noted.");
    expect(JSON.stringify(model.requests.at(-1))).not.toContain("m449");

    // From a long chat to a short one that ends in the same line.
    await nvim.keys(`:RemoraChat ${"long ".repeat(400)}<CR>`);
    await nvim.sees(/long.*Noted/s);
    await nvim.keys(":RemoraChats<CR>");
    await nvim.sees("2: dates.py::format_date");
    await nvim.keys("2<CR>");
    await nvim.sees(/│about dates\n/);
  });

  it("leaves a reader in place while it streams, edits a buffer that was closed, and takes that back", async () => {
    const rest = gate();
    const { nvim } = await edit({
      model: [{ text: ["line\n".repeat(60), rest.opened, "The end"] }, rewrite(WITH_ZONE)],
    });
    await nvim.keys(":RemoraChat talk<CR>:e agenda.py | bwipeout dates.py<CR>");
    await expect.poll(nvim.chat).toContain("line");
    await nvim.keys("<C-w>lgg");
    rest.open();
    await expect.poll(nvim.chat).toContain("The end");
    expect(await nvim.cursor()).toEqual([1, 0]);
    await nvim.keys("iadd zones<C-s>");
    await nvim.holds(DATES_WITH_ZONE, "dates.py");
    await nvim.sees("Applied. u takes it back.");
    await nvim.keys("u");
    await nvim.holds(DATES, "dates.py");
  });

  it("keeps the draft through :only, :bwipeout, :q and a kill, and gives the panel its place back", async () => {
    const { nvim, open, box } = await edit();
    await nvim.keys(":RemoraToggle<CR>\\rcone<CR>twö<Esc>");
    await expect.poll(() => nvim.lua(WINDOWS)).toEqual(["dates.py", "remora://chat", "remora://message"]);
    for (const close of [":bwipeout!<CR>", ":q<CR>", "<C-w>h:only<CR>"]) {
      await nvim.keys(close);
      await expect.poll(() => nvim.lua(WINDOWS)).toEqual(["dates.py", "remora://panel"]);
      await nvim.keys("\\rc!<Esc>");
    }
    await expect.poll(nvim.draft).toBe("one\ntwö!!!\n");
    const folder = join(await nvim.lua<string>("return vim.fn.stdpath('state')"), "remora/drafts");
    expect(folder).toContain(box.dir);
    await expect
      .poll(() => nvim.lua("return vim.fn.readfile(vim.fn.glob(... .. '/*.json'))", folder))
      .toEqual([JSON.stringify("one\ntwö!!!")]);
    await nvim.kill();

    const next = await open();
    await next.keys("\\rc");
    await expect.poll(next.draft).toBe("one\ntwö!!!\n");
    await next.keys("<C-s>");
    await next.sees("Done.");
    await expect.poll(() => readdirSync(folder)).toEqual([]);
  });

  it("restores a session with a live panel and no dead window, also from within the chat", async () => {
    const { nvim, launch } = await edit({ width: 200, init: "vim.opt.sessionoptions:append('localoptions')" });
    await nvim.keys("A  # changed<Esc>:w<CR>:RemoraToggle<CR>:RemoraChat hello<CR>");
    await nvim.sees("Done.");
    await nvim.keys(":RemoraTasks<CR>:RemoraChanges HEAD<CR>");
    await nvim.sees("modified format_date");
    await nvim.keys(":mksession! ../session.vim<CR>");
    expect(await nvim.lua(WINDOWS)).toEqual(expect.arrayContaining(["remora://tasks", "remora://review"]));

    const next = await launch({ args: ["-c", "silent source ../session.vim"] });
    await expect.poll(() => next.lua(WINDOWS)).toEqual(["dates.py", "remora://panel"]);
    await next.keys("8G");
    await expect.poll(next.panel).toMatch(/^format_time\n/);
    expect(await next.messages()).not.toMatch(/E\d+/);

    await next.keys("\\rcunsent<Esc>:silent source ../session.vim<CR>");
    await expect.poll(() => next.lua(WINDOWS)).toEqual(["dates.py", "remora://panel"]);
    expect(await next.messages()).not.toMatch(/E\d+/);
    await next.keys("\\rc");
    await expect.poll(next.draft).toBe("unsent\n");
  });
});
