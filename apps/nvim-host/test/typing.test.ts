// The host answers when it is ready, and the user does not wait for it. No key may go anywhere but where it was meant.
import { readdirSync } from "node:fs";
import { until } from "@remora/test-kit/until";
import { expect, it } from "vitest";
import { AGENDA, DATES, DATES_WITH_ZONE, gate, onEachNeovim, rewrite, WITH_ZONE } from "./rig.ts";

/** What the panel would say of the turn, wherever the cursor is. */
const OUTCOME = `local _, project = next(require("remora.host.bridge").projects)
  return vim.inspect(require("remora.view.transcript").of(project)[1].entries)`;

onEachNeovim(({ edit }) => {
  it.each([
    ["an operator", "9G^d", "w", (text) => text.replace('return moment.strftime("%H', 'moment.strftime("%H')],
    ["a Visual selection", "8GVj", "d", (text) => text.replace(/def format_time.*\n.*\n/, "")],
    ["a block insert", "8G0<C-v>jI#", " <Esc>", (text) => text.replace(/(def format_time.*\n)/, "# $1# ")],
    ["an Ex command", ":8,9", "d<CR>", (text) => text.replace(/def format_time.*\n.*\n/, "")],
  ])("lets %s that is under way as the edit arrives act on the lines meant", async (_, before, after, change) => {
    const reply = gate();
    const { nvim } = await edit({ model: [{ ...rewrite(WITH_ZONE), text: ["Working", reply.opened] }] });
    await nvim.keys(":RemoraChat add timezone support<CR>");
    await nvim.sees("Working");
    await nvim.keys(before);
    await until(() => nvim.lua("return vim.fn.mode(1) ~= 'n'"));
    reply.open();
    await expect.poll(() => nvim.lua(OUTCOME)).toMatch(/Applied|The edit waits/);
    await nvim.keys(after);
    await nvim.holds(change(DATES_WITH_ZONE));
  });

  it("reads a changed file again only once the selection in it has been used", async () => {
    const { nvim, project, host } = await edit();
    await nvim.keys("8GVj");
    await nvim.sees("VISUAL LINE");
    project.write({ "dates.py": DATES_WITH_ZONE });
    await host("swarm.index");
    await host("agent.send", { agent_id: "dates.py::format_date", message: "hello" });
    await nvim.sees("[1]");
    await nvim.keys("y");
    await nvim.holds(DATES_WITH_ZONE);
    expect(await nvim.lua("return vim.fn.getreg()")).toBe(DATES.slice(DATES.indexOf("def format_time")));
  });

  it("does not edit under a formatter that waits for its answer as the file is saved", async () => {
    const reply = gate();
    const { nvim, project } = await edit({
      model: [{ ...rewrite(WITH_ZONE), text: ["Working", reply.opened] }],
      init: `vim.api.nvim_create_autocmd("BufWritePre", { callback = function()
        local formatted = vim.list_extend({ "# formatted" }, vim.fn.getline(1, "$"))
        vim.fn.writefile({}, "formatting")
        vim.wait(20000, function()
          local chat = table.concat(vim.fn.getbufline("remora://chat", 1, "$"))
          return chat:find("Applied") or chat:find("The edit waits")
        end, 10)
        vim.api.nvim_buf_set_lines(0, 0, -1, false, formatted)
      end })`,
    });
    await nvim.keys(":RemoraChat add timezone support<CR>");
    await nvim.sees("Working");
    await nvim.keys(":w<CR>");
    await until(() => readdirSync(project.root).includes("formatting"));
    reply.open();
    await nvim.holds(`# formatted\n${DATES_WITH_ZONE}`);
  });

  it.each([
    [":RemoraStatus", "Host     connected"],
    [":RemoraNotes", "Notes of format_date"],
    [":RemoraInbox", "Inbox of format_date"],
    [":RemoraReview", "a accept · x reject"],
    [":RemoraFind format", "1: format_"],
  ])("keeps a late answer to %s away from a user who is typing again", async (command, shown) => {
    const { nvim, host } = await edit({ model: [rewrite(WITH_ZONE)] });
    await host("agent.chat", { agent_id: "dates.py::format_date", message: "add timezone support" });
    const { pid } = await host("swarm.status");
    process.kill(pid, "SIGSTOP");
    try {
      await nvim.keys(`${command}<CR>GA  # before`);
      await nvim.sees("# before");
    } finally {
      process.kill(pid, "SIGCONT");
    }
    // Its badge comes behind the answer.
    await host("agent.send", { agent_id: "dates.py::format_date", message: "hello" });
    await nvim.sees("[1]");
    await nvim.keys(" after<Esc>");
    await nvim.sees(shown);
    await nvim.keys("q");
    await nvim.holds(DATES.replace(/\n$/, "  # before after\n"), "^dates.py");
  });

  it("does not jump to the mail of another file once the user is typing", async () => {
    const { nvim, host } = await edit({ init: `vim.keymap.set("n", "]r", "<Plug>(remora-next-mail)")` });
    await host("agent.send", { agent_id: "agenda.py::reminder", message: "hello" });
    await nvim.keys("]rGA  # before");
    await nvim.sees("# before");
    await host("agent.send", { agent_id: "dates.py::format_date", message: "hello" });
    await nvim.sees("[1]");
    await nvim.keys(" after<Esc>");
    await nvim.holds(DATES.replace(/\n$/, "  # before after\n"));
  });

  it("applies no half of a proposal for a host that went away while the editor waited for a key", async () => {
    const { nvim, host, project } = await edit({
      model: [
        { calls: [{ name: "send_message", input: { to: "agenda.py::reminder", message: "say Due" } }] },
        rewrite(WITH_ZONE),
        { text: "Done." },
        rewrite('def reminder(day):\n    return "Due " + format_date(day)'),
      ],
    });
    await host("agent.chat", { agent_id: "dates.py::format_date", message: "add timezone support" });
    const { pid } = await host("swarm.status");
    await nvim.keys(":RemoraReview<CR>");
    await nvim.sees("1/2 dates.py");
    await nvim.keys("af");
    await until(() => readdirSync(project.root).some((name) => name.startsWith(".remora-")));
    // Answered only after the host has asked the editor to apply its part.
    await host("ping");
    process.kill(pid, "SIGKILL");
    await until(async () => !(await host("ping")));
    await nvim.keys("<Esc>");
    await expect.poll(nvim.messages).toContain("The host went away");
    expect([await nvim.text("^dates.py"), project.read("dates.py"), project.read("agenda.py")]).toEqual([
      DATES,
      DATES,
      AGENDA,
    ]);
  });

  it("tells the host of the first unsaved key at once, so that no other client writes the file", async () => {
    const { nvim, host, project } = await edit({ model: [rewrite(WITH_ZONE)] });
    const { proposal_id } = await host("agent.chat", { agent_id: "dates.py::format_date", message: "add zones" });
    await nvim.keys("GA#");
    await nvim.sees('"%H:%M")#');
    // Answered after whatever the editor has sent so far.
    await nvim.lua(`local _, project = next(require("remora.host.bridge").projects)
      project:request("ping", {}, function() pong = true end)
      vim.wait(20000, function() return pong end, 1)`);
    await host("proposal.accept", { proposal_id });
    expect(project.read("dates.py")).toBe(DATES);
  });

  it("keeps a message that reached no agent for the next input", async () => {
    const { nvim } = await edit();
    await nvim.keys(":e .git/notes.txt<CR>:RemoraChat not now<CR>:RemoraChat no<CR>");
    await expect.poll(nvim.messages).toMatch(/in \.git alone.*in \.git alone/s);
    await nvim.keys(":e dates.py<CR>\\rc");
    await nvim.holds("not now\n\nno\n");
  });
});
